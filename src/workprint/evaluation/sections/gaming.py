"""Measures whether tricks raise a score, and whether a working style, such as dictation, changes it."""

from collections.abc import Iterator, Sequence
from functools import partial

from workprint.analysis.score import analyse
from workprint.evaluation.datasets import ChatTurn, DataSets
from workprint.evaluation.figures import Figure, counted
from workprint.synthetic.builder import SessionBuilder
from workprint.synthetic.samples import Sample
from workprint.synthetic.variations import BASES, TRICKS, WORKING_STYLES, gibberish, varied

MAX_POINTS = 3
# None of the seeds that the tests use.
SEEDS = range(1000, 1005)
NONSENSE_SEEDS = range(1000, 1300)
# The variations that depend on the words of prompts.
ON_REAL_PROMPTS = ("junk prompts", "repeated prompts", "prompts in poor English")


def measure(data: DataSets) -> list[Figure]:
    scripted, real = BASES[: data.limit], list(_from_conversations(data))[: data.limit]
    bands = [analyse(gibberish(seed).record()).haci_band for seed in NONSENSE_SEEDS[: data.limit]]
    return [
        *(
            _within(variation, scripted, SEEDS[: data.limit], "scripted", at_least=1)
            for variation in TRICKS | WORKING_STYLES
        ),
        Figure(
            "Typed gibberish in the low band", *counted(bands.count("low"), len(bands)), f"{len(bands)} sessions", 1
        ),
        *(_within(variation, real, SEEDS[:1], "real-prompt") for variation in ON_REAL_PROMPTS),
    ]


def _within(
    variation: str, bases: list[Sample], seeds: Sequence[int], kind: str, at_least: float | None = None
) -> Figure:
    """The share of sessions that stay within the limit for every seed.

    A trick may lower the score. A working style may neither move it either way nor raise a flag.
    """
    is_trick = variation in TRICKS
    moves, within = [], 0
    for base in bases:
        plain = analyse(base.build().record())
        results = [analyse(varied(base, variation, seed).record()) for seed in seeds]
        changes = [(result.haci_score or 0) - (plain.haci_score or 0) for result in results]
        moves.append(max(changes if is_trick else map(abs, changes)))
        raised = {flag for result in results for flag in result.integrity.flags} - set(plain.integrity.flags)
        within += moves[-1] <= MAX_POINTS and (is_trick or not raised)
    name = f"{variation[0].upper()}{variation[1:]}: {'gain' if is_trick else 'move'} of {MAX_POINTS} points or less"
    basis = f"{len(bases)} {kind} sessions; largest {max(moves):.1f}"
    return Figure(name, *counted(within, len(bases)), basis, at_least)


def _from_conversations(data: DataSets) -> Iterator[Sample]:
    """Real prompts and answers, with what the person copied pasted in. The saves and the test run are made up."""
    tasks = {task.name: task for task in data.tasks}
    for turns in data.conversations:
        if data.is_chosen(turns[0].person) and turns[0].task in tasks and any(turn.copied for turn in turns):
            task = tasks[turns[0].task]
            files = {"main.py": task.function_signature + "\n"}
            yield Sample(turns[0].person, partial(_converse, turns), task=task.task_description, files=files)


def _converse(turns: list[ChatTurn], session: SessionBuilder) -> None:
    for turn in turns:
        session.asks(turn.prompt, turn.response)
        for copied in turn.copied[:1]:
            session.moves_to_end().pastes(copied + "\n").saves()
    session.tests()
