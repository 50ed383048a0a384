import csv, sys
dials = {}
for row in sorted(csv.DictReader(sys.stdin), key=lambda row: row["time"]):
    dials.setdefault(row["meter"], []).append(int(row["dial"]))
for meter, values in sorted(dials.items()):
    print(meter, (values[-1] - values[0]) % 100_000)
