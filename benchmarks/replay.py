"""Times the scoring of a session file, and how the replay grows with ten times the events, file size or AI turns.

python -m benchmarks.replay                          constructed sessions, from a fresh seed
python -m benchmarks.replay --data ../shared/data    and the real editing traces
"""

import argparse
import gc
import os
import random
import subprocess
import sys
import sysconfig
import tempfile
import time
import tracemalloc
from datetime import timedelta
from pathlib import Path

import msgspec

from benchmarks.inputs import counts_only, session_file, trace_file
from workprint.analysis.replay import replay
from workprint.analysis.timeline import build_timeline
from workprint.contract.events import Change, Event, Payload
from workprint.contract.records import Record
from workprint.evaluation.datasets import DataSets
from workprint.sessions.stateless import analyse_file
from workprint.synthetic.builder import START


def code(chance, chars):
    """Real Python, from the standard library."""
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))
    chance.shuffle(modules)
    parts, size = [], 0
    for module in modules:
        parts.append(module.read_text(encoding="utf-8").encode("ascii", "ignore").decode())
        size += len(parts[-1])
        if size >= chars:
            break
    return "".join(parts)[:chars]


def session(seed, keys, file_chars, turns):
    """Typing with slips and a jump every few lines. A third of the answers are pasted, a third written to disk."""
    chance = random.Random(seed)
    source = code(chance, keys + file_chars + 900 * turns)
    typed, starter, answers = source[:keys], source[keys : keys + file_chars], source[keys + file_chars :]
    events, length, cursor = [], len(starter), len(starter)

    def emit(event_type, **payload):
        number, ms = len(events) + 1, len(events) * 180
        at = START + timedelta(milliseconds=ms)
        events.append(
            Event(f"e{number}", "s", at, "ide", event_type, number, "file:main.py", Payload(**payload), "a", ms)
        )

    def change(text, source="typing", deleted=0):
        nonlocal length, cursor
        emit("ide.document.changed", changes=[Change(cursor - deleted, deleted, text)], change_source=source)
        length, cursor = length + len(text) - deleted, cursor + len(text) - deleted

    emit("ide.document.opened", text=starter)
    turn = 0
    for character in typed:
        if len(events) >= keys:
            break
        if chance.random() < 0.04:
            change("x")
            change("", deleted=1)
        change(character)
        if character == "\n" and chance.random() < 0.3:
            cursor = chance.randint(0, length)
        while turn < turns * len(events) // keys:
            answer = answers[900 * turn : 900 * turn + 900]
            turn += 1
            emit("ide.ai.prompt", prompt_text=f"How do I do step {turn}?")
            emit("ide.ai.response", response_id=f"r{turn}", response_text=f"Like this:\n```python\n{answer}\n```")
            if turn % 3:
                change(answer[:600].replace("self", "this"), "paste" if turn % 3 == 1 else "disk")
    return Record(events=events)


def cpu(record):
    times = []
    for _ in range(5):
        start = time.process_time()
        replay(build_timeline(record))
        times.append(time.process_time() - start)
    return min(times)


def peak(record):
    tracemalloc.start()
    replay(build_timeline(record))
    size = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return size


def scored(content):
    """CPU time, each the least of three: in a worker until its answer, freeing after that, and the whole command."""
    times = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "session.json")
        file.write_bytes(msgspec.json.encode(content))
        for _ in range(3):
            gc.disable()
            started, answer, answered = time.process_time(), analyse_file(file), time.process_time()
            del answer
            freed, used = time.process_time(), sum(os.times()[2:4])
            gc.enable()
            subprocess.run([sys.executable, "-m", "workprint", "score", file], check=True, capture_output=True)
            times.append((answered - started, freed - answered, sum(os.times()[2:4]) - used))
    return map(min, zip(*times, strict=True))


def files(events, seed, data):
    keys = session_file(events, seed)
    yield "keystrokes, with AI turns", keys
    yield "the same without offsets", counts_only(keys, text=True)
    yield "the same with counts only", counts_only(keys, text=False)
    if data:
        traces = DataSets(data).traces
        yield "real traces", trace_file(traces, events)
        options = {"labelled": True, "by_patch": True, "timed": True, "ai_turns": 10}
        yield "the same with pastes, saves and AI turns", trace_file(traces, events, **options)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--data", type=Path)
    parser.add_argument("--events", type=int, nargs="+", default=[10_000, 100_000])
    options = parser.parse_args()
    print(f"seed {options.seed}; CPU time, the least of several runs")
    for turns in (0, 30):
        print(f"100,000 keystrokes, {turns} AI turns: {cpu(session(options.seed, 100_000, 2_000, turns)):.3f} s")

    usual = {"keys": 10_000, "file_chars": 50_000, "turns": 30}
    record = session(options.seed, **usual)
    seconds, memory = cpu(record), peak(record)
    print(f"usual session {usual}: {seconds:.3f} s, {memory / 1e6:.1f} MB")
    for name in usual:
        record = session(options.seed, **{**usual, name: usual[name] * 10})
        print(f"  ten times the {name}: {cpu(record) / seconds:.1f}x the time, {peak(record) / memory:.1f}x the memory")

    for events in options.events:
        for name, content in files(events, options.seed, options.data):
            answer, freeing, command = scored(content)
            print(f"{events:,} events, {name}: {answer:.3f} s, {freeing:.3f} s to free, the command {command:.2f} s")


if __name__ == "__main__":
    main()
