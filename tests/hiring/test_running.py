from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from tests.support.hiring import SOLUTION, TASK, invite, join
from tests.support.parts import eventually
from workprint.hiring.running import MAX_CONCURRENT_RUNS

# Stands in for an endless loop, and ends when the test kills it.
SLOW = "import os\nos.execvp('sleep', ['sleep', '200'])\n"


def test_slow_runs_give_way_and_still_get_their_result(own_server):
    server, task = own_server, TASK | {"task.toml": TASK["task.toml"] + "test_seconds = 30\n"}

    def run_tests(admitted, program):
        path, files = f"/api/sessions/{admitted['session_id']}/test-runs", admitted["files"] | {"adder.py": program}
        return server.client(admitted["session_token"]).post(path, json={"files": files}, timeout=120).json()

    def slow_programs():
        found = []
        for process in server.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                found += [process] * (process.name() == "sleep")
        return found

    def end_slow_programs():
        for process in slow_programs():
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        return all(run.done() for run in slow_runs)

    quick, *slow = [join(server, invite(server, task=task)).json() for _ in range(MAX_CONCURRENT_RUNS + 1)]
    with ThreadPoolExecutor(MAX_CONCURRENT_RUNS) as pool:
        slow_runs = [pool.submit(run_tests, admitted, SLOW) for admitted in slow]
        try:
            eventually(lambda: len(slow_programs()) == MAX_CONCURRENT_RUNS)
            assert run_tests(quick, SOLUTION)["exit_code"] == 0
            assert not any(run.done() for run in slow_runs)
        finally:
            eventually(end_slow_programs)
    assert all(run.result()["exit_code"] in (-15, 143) for run in slow_runs)
