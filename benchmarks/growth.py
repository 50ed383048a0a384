"""What scoring costs with ten times the events, the file size or the AI turns, and the other two as they were."""

import argparse
import gc
import json
import multiprocessing
import random
import statistics
import tempfile
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks import scoring
from workprint.sessions.stateless import analyse_file
from workprint.synthetic.builder import SessionBuilder

TURNS = 9
KINDS = (
    ("events", partial(scoring.keystrokes, file_chars=10_000), 10_000),
    ("file size", scoring.lines, 1000),
    ("AI turns", scoring.turns, 40),
)


def seconds(file):
    """Until the answer is ready, as in a worker."""
    gc.disable()
    started, _answer = time.perf_counter(), analyse_file(file)
    return time.perf_counter() - started


def peak_bytes(file):
    tracemalloc.start()
    analyse_file(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main(seed, folder):
    print(f"seed {seed}\n\n| ten times the | time | peak memory |\n|---|---|---|")
    for name, grow, usual in KINDS:
        files = [folder / "usual.json", folder / "large.json"]
        for file, size in zip(files, (usual, usual * 10), strict=True):
            grow(builder := SessionBuilder(), random.Random(seed), size)
            file.write_text(json.dumps(builder.session_file()))
        # In this process the smaller session alone would fit in the memory that building them has left free.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
            turns = [list(worker.map(seconds, files)) for _ in range(TURNS + 1)][1:]
            small, large = worker.map(peak_bytes, files)
        slower = statistics.median(after / before for before, after in turns)
        print(f"| {name}, from {usual:,} | {slower:.1f}x | {large / small:.1f}x |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().seed, Path(scratch))
