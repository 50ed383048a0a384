import csv
import sys


def usage(rows):
    """Units used, by meter."""
    dials = {}
    for row in sorted(rows, key=lambda row: row["time"]):
        dials.setdefault(row["meter"], []).append(int(row["dial"]))
    return {meter: values[-1] - values[0] for meter, values in dials.items()}


if __name__ == "__main__":
    for meter, units in sorted(usage(csv.DictReader(sys.stdin)).items()):
        print(meter, units)
