"""Times each feature of a stored session through the CLI and HTTP, on a small, a usual and a ten-times session."""

import argparse
import gc
import json
import random
import resource
import tempfile
import time
import tracemalloc
from collections import defaultdict
from pathlib import Path

from benchmarks import scoring
from benchmarks.inputs import median_seconds, session_file
from tests.support.limits import past_each_limit
from tests.support.server import serving, workprint
from workprint.analysis.score import analyse
from workprint.contract.reading import read_record
from workprint.synthetic.builder import SessionBuilder

SIZES = (1000, 10_000, 100_000)


def steps(server, folder, count, seed):
    """Each feature by name. Those that a second call would find already done come with one repeat."""
    session_id = server.new_session()["id"]
    content = session_file(count, seed, session_id)
    (file := folder / "session.json").write_text(json.dumps(content))
    batches = [json.dumps({"events": content["events"][start : start + 100]}) for start in range(0, count, 100)]
    path, export, empty = f"/api/sessions/{session_id}", folder / "export.json", folder / session_id

    def get(address):
        return lambda: server.admin.get(address).raise_for_status()

    def post(address, *bodies):
        return lambda: [server.admin.post(address, content=body).raise_for_status() for body in bodies]

    def cli(*arguments, env=server.env):
        return lambda: workprint(*arguments, env=env)

    yield "HTTP ingest, one connection", post("/api/events", *batches), 1
    yield "HTTP submit and score", post(f"{path}/score", b""), 1
    yield "HTTP `/score-session`", post("/score-session", file.read_bytes()), 3
    for part in ("scoring", "events", "export"):
        yield f"HTTP `{part}`", get(f"{path}/{part}"), 3
    for name, part in (("session", ""), ("replay data", "/replay"), ("report", "/report")):
        yield f"page: {name}", get(f"/sessions/{session_id}{part}"), 1
    yield "CLI `score`", cli("score", file), 3
    yield "CLI `report`", cli("report", session_id), 3
    yield "CLI `export`", cli("export", session_id, "--output", export), 3
    yield "CLI `verify`", cli("verify", export), 3
    yield "CLI `import`", cli("import", export, env={"WORKPRINT_DATA": str(empty)}), 1
    yield "CLI `backup`", cli("backup", folder / "backup.zip"), 1
    yield "HTTP erase", lambda: server.admin.delete(path).raise_for_status(), 1


def growth(seed):
    # As in a worker and in `workprint score`.
    gc.disable()
    print("\n| ten times the | time | peak memory |\n|---|---|---|")
    for name, grow, usual in (
        ("events", scoring.keystrokes, 10_000),
        ("file size", scoring.lines, 1000),
        ("AI turns", scoring.turns, 40),
    ):
        costs = []
        for size in (usual, usual * 10):
            grow(builder := SessionBuilder(), random.Random(seed), size)
            data = json.dumps(builder.session_file()).encode()
            seconds = median_seconds(lambda data=data: analyse(read_record(data)))
            tracemalloc.start()
            analyse(read_record(data))
            costs.append((seconds, tracemalloc.get_traced_memory()[1]))
            tracemalloc.stop()
        print(f"| {name} ({usual:,} to {usual * 10:,}) |", *(f"{b / a:.1f}x |" for a, b in zip(*costs, strict=True)))


def refusals(server):
    cap = server.process.memory_info().data + 200 * 2**20
    server.process.rlimit(resource.RLIMIT_DATA, (cap, cap))
    print("\n| past the limit on | refused in |\n|---|---|")
    for name, (path, body, headers, status) in past_each_limit(server.new_session()["id"]).items():
        started = time.perf_counter()
        assert server.admin.post(path, content=body(), headers=headers).status_code == status
        print(f"| {name} | {time.perf_counter() - started:.3f} s |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    seed = parser.parse_args().seed
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch)) as server:
        # The first calls load the workers, which is not any feature's cost.
        for count in (SIZES[0], *SIZES):
            for name, step, repeats in steps(server, Path(scratch), count, seed):
                times[name].append(median_seconds(step, repeats))
        print(f"seed {seed}\n\n| ms |", *(f"{count:,} events |" for count in SIZES), "\n|---|---|---|---|")
        for name, seconds in times.items():
            print(f"| {name} |", *(f"{each * 1000:,.0f} |" for each in seconds[1:]))
        refusals(server)
    growth(seed)
