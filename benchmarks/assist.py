"""Runs the whole qualification procedure live on the built-in assistants, and times the harness's own share.

python -m benchmarks.assist                 the reference, the same one slowed down, and both controls; 6 to 7 minutes
python -m benchmarks.assist --only timing   screen change to request alone; 2 minutes
python -m benchmarks.assist --only coverage how often the intervals hold, by simulation; needs no quiet machine
"""

import argparse
import functools
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import NormalDist

from tests.support.server import workprint
from workprint.assist.configuration import CONFIDENCE, RATES
from workprint.assist.journal import RunJournal
from workprint.assist.oracle import score
from workprint.assist.summary import harness_delays, latency
from workprint.calibration.statistics import quantile_interval, rate_interval

SLOWED_BY_MS = 1500
SIMULATED_RUNS = 20_000


class Installation:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def assist(self, *arguments: object, check: bool = True) -> subprocess.CompletedProcess[str]:
        return workprint("assist", *arguments, env={"WORKPRINT_DATA": str(self.folder / "data")}, check=check)

    def calibrate(self, name: str, samples: int, *options: object) -> dict:
        done = self.assist("calibrate", "--samples", samples, "--output", self.folder / name, "--json", *options)
        return json.loads(done.stdout)

    def qualify(self, name: str, *review_options: object) -> dict:
        self.assist("review", self.folder / name, "--reviewer", "benchmark", *review_options)
        self.assist("freeze", self.folder / name)
        done = self.assist("qualify", "--json", check=False)
        report = json.loads(done.stdout or sys.exit(done.stderr))
        missed = sorted({check["measure"] for check in report["verdict"]["checks"] if not check["passed"]})
        print(f"{name}: {report['outcome']}{', on ' + ', '.join(missed) if missed else ''}")
        return report


def procedure(installation: Installation, samples: int, control_samples: int) -> None:
    installation.calibrate("ocr", samples, "--assistant", "ocr")
    report = installation.qualify("ocr", *(() if samples >= 59 else ("--percentile", 50, "--samples", samples)))
    print_rates(report)
    for mode, summary in report["modes"].items():
        times = (
            f"{name} {it['p50']['estimate']:.0f}/{it['p95']['estimate']:.0f}"
            for name, it in summary["latency_ms"].items()
        )
        print(f"  {mode}, p50/p95 ms: {', '.join(times)}")
    print_timing(installation.folder / "ocr", installation.folder / "data/assist/attempts/1")

    same_thresholds = ("--like", installation.folder / "ocr")
    installation.calibrate("slowed", 1, "--assistant", "ocr", "--delay-ms", SLOWED_BY_MS)
    installation.qualify("slowed", *same_thresholds)
    for control in ("constant", "blind"):
        # A hopeless attempt stops early, so the rates are taken from the calibration.
        report = installation.calibrate(control, control_samples, "--assistant", control)
        installation.qualify(control, *same_thresholds)
        print_rates(report)


def print_rates(report: dict) -> None:
    modes = report["modes"].values()
    for name in RATES:
        successes, trials = (sum(mode["rates"][name][part] for mode in modes) for part in ("successes", "trials"))
        rate, chance = rate_interval(successes, trials), sum(mode["chance"][name] for mode in modes) / len(modes)
        print(f"  {name}: {successes} of {trials}, 95% interval {rate.low:.0%} to {rate.high:.0%}; chance {chance:.0%}")


def print_timing(*folders: Path) -> None:
    journals = [RunJournal(folder) for folder in folders]
    delays = harness_delays([score(each.plan, sample) for each in journals for sample in each.samples])
    found = latency(delays)
    print(
        f"screen change to request, continuous mode, {len(delays)} changes: p50 {found.p50.estimate} ms, "
        f"p95 {found.p95.estimate} ms (95% bound {found.p95.high}), slowest {max(delays)} ms"
    )


def coverage() -> None:
    """The lowest share of runs, over every case, in which a 95% bound was on the right side of the truth."""
    chance, rate_of = random.Random(1), functools.cache(rate_interval)
    held = []
    for trials in (5, 20, 59, 200):
        for truth in (0.25, 0.5, 0.9, 0.99):
            counts = (sum(chance.random() < truth for _ in range(trials)) for _ in range(SIMULATED_RUNS))
            rates = [rate_of(count, trials, CONFIDENCE) for count in counts]
            held += [sum(rate.low <= truth for rate in rates), sum(rate.high >= truth for rate in rates)]
    print(f"rates: each bound held in at least {min(held) / SIMULATED_RUNS:.1%} of {SIMULATED_RUNS} runs")
    held = []
    for count, share in ((5, 0.5), (20, 0.5), (59, 0.5), (59, 0.95), (124, 0.95)):
        # Order statistics ignore the distribution's shape, so one stands for all.
        truth = NormalDist().inv_cdf(share)
        draws = ([chance.gauss() for _ in range(count)] for _ in range(SIMULATED_RUNS))
        found = [quantile_interval(values, share, CONFIDENCE) for values in draws]
        held += [sum(each.low <= truth for each in found), sum(each.high >= truth for each in found)]
    print(f"p50 and p95: each bound held in at least {min(held) / SIMULATED_RUNS:.1%} of {SIMULATED_RUNS} runs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--samples", type=int, default=59, help="in each mode, for the reference; at least 5")
    parser.add_argument("--control-samples", type=int, default=30, help="in each mode, for each control")
    parser.add_argument("--only", choices=["timing", "coverage"])
    parser.add_argument("--keep", type=Path, help="a new folder to leave the runs and their reports in")
    options = parser.parse_args()
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        installation = Installation(options.keep or Path(scratch))
        if options.only == "coverage":
            coverage()
        elif options.only == "timing":
            installation.calibrate("ocr", options.samples, "--assistant", "ocr")
            print_timing(installation.folder / "ocr")
        else:
            procedure(installation, options.samples, options.control_samples)
    print(f"took {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main()
