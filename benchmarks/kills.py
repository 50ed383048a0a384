"""Runs the crash test of tests/support/kills.py with many kills, on both databases."""

import argparse
import random

from tests.support.kills import run

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200, help="half on SQLite, half on two PostgreSQL nodes")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    for database in ("sqlite", "postgresql"):
        killed, sessions = run(options.kills // 2, database, options.seed)
        print(f"{database}, seed {options.seed}: killed {dict(killed)}; {sessions} sessions, all whole and unchanged")
