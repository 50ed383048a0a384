"""The report's tables as text, with the modes side by side. The page and the terminal show the same ones."""

import math
from typing import NamedTuple

from workprint.assist.configuration import LATENCIES, MODES, RATES, LatencyName, RateName
from workprint.assist.report.figures import AssistantReport, Verdict
from workprint.assist.thresholds import Check, Thresholds
from workprint.calibration.statistics import Quantile, Rate

TITLES: dict[LatencyName | RateName, str] = {
    "first_token": "First token",
    "final_token": "Final token",
    "action": "Confirmed action",
    "grounding": "State grounding",
    "correctness": "Action correctness",
    "completion": "Task completion",
}


class Table(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[str]]


def measurements(report: AssistantReport) -> Table:
    modes = report.modes.values()
    rows = [[TITLES[name], *(_rate(each.rates[name]) for each in modes)] for name in RATES]
    for name in LATENCIES:
        rows.append([f"{TITLES[name]} p50", *(_quantile(each.latency_ms[name].p50) for each in modes)])
        rows.append([f"{TITLES[name]} p95", *(_quantile(each.latency_ms[name].p95) for each in modes)])
    rows.append(["Time-outs, crashes", *(f"{each.timeouts}, {each.crashes}" for each in modes)])
    rows.append(["Samples", *(str(each.samples) for each in modes)])
    return Table("Measured, with 95% bounds; times in ms", ["Measure", *report.modes], rows)


def families(report: AssistantReport) -> Table:
    modes = report.modes.values()
    rows = []
    for family in dict.fromkeys(family for each in modes for family in each.families):
        tallies = (each.families.get(family) for each in modes)
        rows.append([family, *(f"{tally.completed} of {tally.samples}" if tally else "none run" for tally in tallies)])
    rows.append(["A blind guess would complete", *(f"{each.chance['completion']:.0%}" for each in modes)])
    return Table("Tasks completed, by family", ["Family", *report.modes], rows)


def limits(thresholds: Thresholds) -> Table:
    """The thresholds as a table. Its rows have the names that `review --set` accepts."""
    modes = [thresholds.modes[mode] for mode in MODES]
    rows = [[name, *(f"at least {_percent(each.rates[name])}" for each in modes)] for name in RATES]
    rows += [[name, *(f"at most {each.latency_ms[name]:.0f} ms" for each in modes)] for name in LATENCIES]
    title = f"Thresholds for {thresholds.samples} samples a mode, with latencies at p{thresholds.percentile}"
    return Table(title, ["Measure", *MODES], rows)


def checks(verdict: Verdict) -> Table:
    percentile = verdict.frozen.review.thresholds.thresholds.percentile
    rows = [
        [
            TITLES[name] + (f" p{percentile}" if name in LATENCIES else ""),
            *(_check(check, verdict.stopped_early) for check in verdict.checks if check.measure == name),
        ]
        for name in (*RATES, *LATENCIES)
    ]
    return Table(f"Bounds against version {verdict.frozen.version} of the thresholds", ["Measure", *MODES], rows)


def _check(check: Check, stopped_early: bool) -> str:
    if check.passed and stopped_early:
        return "undecided"
    if check.measure in RATES:
        sums = f"{_percent(check.bound)} {'≥' if check.passed else '<'} {_percent(check.threshold)}"
    else:
        sums = f"{check.bound:.0f} {'≤' if check.passed else '>'} {check.threshold:.0f}"
    return f"{'pass' if check.passed else 'FAIL'} {sums}"


def _rate(rate: Rate) -> str:
    return f"{rate.estimate:.0%} ({math.floor(rate.low * 100)} to {math.ceil(rate.high * 100)})"


def _quantile(found: Quantile) -> str:
    low, high = ("?" if bound is None else f"{bound:.0f}" for bound in (found.low, found.high))
    return f"{found.estimate:.0f} ({low} to {high})"


def _percent(share: float) -> str:
    return f"{round(share * 100, 1):g}%"
