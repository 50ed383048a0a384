"""Times scoring, apart from decoding and replay, as each kind of input grows tenfold.

python -m benchmarks.scoring [--events N] [--turns N] [--lines N] [--runs N]
"""

import argparse
import random
import string
import time

from workprint.analysis.facts import SessionFacts
from workprint.analysis.score import result_of
from workprint.analysis.story import build_story
from workprint.synthetic.builder import SessionBuilder
from workprint.synthetic.scripts.steps import fenced
from workprint.synthetic.task import TASK_PROMPT

# The builder copies a file at each edit, so a long session is spread over files of this size.
FILE_CHARS = 50_000


def function(chance):
    name, first, second = ("".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(3))
    return (
        f"def {name}({first}):\n    {second} = [item * {chance.randrange(99)} for item in {first}]\n"
        f"    if not {second}:\n        return None\n    return max({second})\n\n"
    )


def keystrokes(session, chance, events, file_chars=FILE_CHARS):
    typed = 0
    while typed < events:
        code = function(chance)
        typed += len(code)
        session.opens(f"part{typed // file_chars}.py").types(code).waits(5).saves()


def turns(session, chance, count):
    for turn in range(count):
        code = function(chance)
        session.opens(f"part{turn // 300}.py").asks(
            f"Write {code[4:20]} so that it gives the max", fenced(code, "Here:")
        )
        session.pastes(code).asks(f"Why does {code[4:20]} need max?", "For the largest item.").types("pass\n").saves()


def lines(session, chance, count):
    code = "".join(function(chance) for _ in range(count // 6))
    session.asks("Write it all", fenced(code, "Here:")).pastes(code).types(function(chance)).saves().tests()


def runs(session, chance, count):
    for run in range(count):
        session.opens(f"part{run // 300}.py").edits(function(chance)[:30] + "\n").saves()
        session.tests(run % 3 == 2, f"FAILED test_{run} - AssertionError\n" * 20)


def seconds(record, step):
    """The least CPU time of three, each on a fresh replay."""
    times = []
    for _ in range(3):
        facts = SessionFacts.of(record)
        start = time.process_time()
        step(facts)
        times.append(time.process_time() - start)
    return min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    kinds = {"events": (keystrokes, 100_000), "turns": (turns, 1000), "lines": (lines, 30_000), "runs": (runs, 3000)}
    for name, (_, size) in kinds.items():
        parser.add_argument(f"--{name}", type=int, default=size, help="the larger size; 0 leaves it out")
    for name, size in vars(parser.parse_args()).items():
        taken = []
        for amount in (size // 10, size) if size else ():
            session = SessionBuilder(problem_statement=TASK_PROMPT)
            kinds[name][0](session, random.Random(), amount)
            record = session.record()
            taken.append(seconds(record, result_of))
            growth = f" ({taken[1] / taken[0]:.1f}x)" if len(taken) > 1 else ""
            print(f"{amount:>9,} {name:<7} score {taken[-1]:.4f} s{growth}, story {seconds(record, build_story):.4f} s")


if __name__ == "__main__":
    main()
