"""Times what a round does in bulk: reading a list, making its links, starting a sandbox, and judging a submission."""

import argparse
import secrets
import statistics
import tempfile
import time

from workprint.accounts.principals import OWNER
from workprint.contract.settings import load_settings
from workprint.hiring.invitations import lifecycle, roster
from workprint.sandbox.bubblewrap import run_sandboxed
from workprint.sandbox.limits import SandboxLimits
from workprint.stages import open_installation
from workprint.tasks.judge import run_hidden_tests, run_visible_tests
from workprint.tasks.library import add_task
from workprint.tasks.reading import shipped_names, shipped_task


def report(what, repeats, work, *arguments):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - started)
    print(f"{what:50} {statistics.median(times) * 1000:8.0f} ms")


def invite_list(installation, task_id, data):
    # An address is invited only once, so each repeat has a domain of its own.
    data = data.replace(b"DOMAIN", secrets.token_hex(4).encode())
    new = lifecycle.NewInvitations(task_id, roster.read_roster(data, 60).invitees)
    roster.links_csv(lifecycle.invite(installation.db, OWNER, new, "https://example.com"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--people", type=int, nargs="+", default=[1000, 10_000])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as data, open_installation(load_settings({"WORKPRINT_DATA": data})) as opened:
        report("an empty sandbox", options.repeats, run_sandboxed, opened.settings, ["true"], {}, SandboxLimits())
        for name in shipped_names():
            task = shipped_task(name)
            solved = task.starter | task.solution
            report(f"{name}: Run Tests", options.repeats, run_visible_tests, opened.settings, task, solved)
            hidden = f"{name}: {len(task.hidden)} hidden tests"
            report(hidden, options.repeats, run_hidden_tests, opened.settings, task, solved)
        add_task(opened, OWNER, task)
        for people in options.people:
            rows = "".join(f"Person {number},p{number}@DOMAIN.com,{number % 30}\n" for number in range(people))
            listed = f"name,email,extra minutes\n{rows}".encode()
            report(f"a list of {people:,} to links", options.repeats, invite_list, opened, name, listed)


if __name__ == "__main__":
    main()
