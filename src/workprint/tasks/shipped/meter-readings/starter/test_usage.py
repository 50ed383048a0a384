import subprocess
import sys
import unittest
from pathlib import Path


def bills(*rows):
    text = "\n".join(["meter,time,dial,kind", *rows])
    done = subprocess.run([sys.executable, "usage.py"], input=text, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.splitlines()


class UsageTest(unittest.TestCase):
    def test_two_flats(self):
        printed = bills(
            "flat-2,2026-02-01T06:00:00+00:00,00500,read",
            "flat-1,2026-02-01T06:00:00+00:00,00100,read",
            "flat-1,2026-02-28T06:00:00+00:00,00142,read",
            "flat-2,2026-02-28T06:00:00+00:00,00507,read",
        )
        self.assertEqual(printed, ["flat-1 42", "flat-2 7"])

    def test_no_bill_for_march_is_negative(self):
        printed = bills(*Path("march.csv").read_text().splitlines()[1:])
        self.assertEqual([line for line in printed if int(line.split()[-1]) < 0], [])
