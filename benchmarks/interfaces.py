"""Times each feature of a stored session through the CLI and HTTP, on a small, a usual and a ten-times session."""

import argparse
import json
import random
import resource
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.inputs import median_seconds, session_file
from tests.support.limits import past_each_limit
from tests.support.server import serving, workprint

SIZES = (1000, 10_000, 100_000)
# Of each size. A second call on one session would find much of the work done.
SESSIONS = 3


def steps(server, folder, count, seed):
    """Each feature by name."""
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

    yield "HTTP ingest, one connection", post("/api/events", *batches)
    yield "HTTP submit and score", post(f"{path}/score", b"")
    yield "HTTP `/score-session`", post("/score-session", file.read_bytes())
    for part in ("scoring", "events", "export"):
        yield f"HTTP `{part}`", get(f"{path}/{part}")
    for name, part in (("session", ""), ("replay data", "/replay"), ("report", "/report")):
        yield f"page: {name}", get(f"/sessions/{session_id}{part}")
    yield "CLI `score`", cli("score", file)
    yield "CLI `report`", cli("report", session_id)
    yield "CLI `export`", cli("export", session_id, "--output", export)
    yield "CLI `verify`", cli("verify", export)
    yield "CLI `import`", cli("import", export, env={"WORKPRINT_DATA": str(empty)})
    yield "CLI `backup`", cli("backup", folder / "backup.zip")
    yield "HTTP erase", lambda: server.admin.delete(path).raise_for_status()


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
        for count in (SIZES[0], *SIZES * SESSIONS):
            for name, step in steps(server, Path(scratch), count, seed):
                times[name].append(median_seconds(step, 1))
        print(f"seed {seed}\n\n| ms |", *(f"{count:,} events |" for count in SIZES), "\n|---|---|---|---|")
        for name, seconds in times.items():
            medians = (statistics.median(seconds[1 + size :: len(SIZES)]) for size in range(len(SIZES)))
            print(f"| {name} |", *(f"{each * 1000:,.0f} |" for each in medians))
        refusals(server)
