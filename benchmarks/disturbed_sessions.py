"""Runs whole sessions while the browser's worker is stopped, the editor reloaded and the server killed at random."""

import argparse
import random
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.disturbed_session import disturbed_session
from tests.support.sites import stand_in_sites


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    outcomes = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        sync_playwright() as playwright,
        stand_in_sites(Path(scratch)) as web,
    ):
        for seed in range(options.seed, options.seed + options.runs):
            (folder := Path(scratch, str(seed))).mkdir()
            outcomes.append(disturbed_session(playwright, web, folder, seed))
            print(f"seed {seed}: {outcomes[-1]}", flush=True)
    for name in ("events", "worker_stops", "reloads", "restarts"):
        print(f"{name.replace('_', ' ')}: {sum(getattr(outcome, name) for outcome in outcomes)}")
    faulty = sum(bool(outcome.faults) for outcome in outcomes)
    print(f"sessions with a gap, or an event lost or doubled: {faulty} of {len(outcomes)}")
    sys.exit(bool(faulty))


if __name__ == "__main__":
    main()
