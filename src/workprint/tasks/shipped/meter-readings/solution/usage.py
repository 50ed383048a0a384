import csv
import sys
from datetime import datetime
from itertools import pairwise

DIAL_SIZE = 100_000


def usage(rows):
    """Units used, by meter."""
    meters = {}
    for row in rows:
        readings = meters.setdefault(row["meter"].strip().lower(), {})
        if row["kind"] != "estimate":
            readings[datetime.fromisoformat(row["time"])] = (int(row["dial"]), row["kind"])
    return {meter: _used([readings[time] for time in sorted(readings)]) for meter, readings in meters.items()}


def _used(readings):
    return sum((dial - last) % DIAL_SIZE for (last, _), (dial, kind) in pairwise(readings) if kind != "installed")


if __name__ == "__main__":
    for meter, units in sorted(usage(csv.DictReader(sys.stdin)).items()):
        print(meter, units)
