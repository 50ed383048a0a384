"""Proposes thresholds, edits them, and checks the confidence bounds of a run against them."""

import math
from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Struct

from workprint.assist.configuration import CONFIDENCE, LATENCIES, MODES, RATES, LatencyName, Mode, RateName
from workprint.assist.oracle import ScenarioScore
from workprint.assist.records import MAX_SAMPLES
from workprint.assist.summary import ModeSummary, by_mode
from workprint.assist.workload import CHANCE
from workprint.calibration.statistics import quantile_interval, rate_interval, samples_needed
from workprint.contract.errors import BadInput

# Proposed latency thresholds are this multiple of the measured bound. With 59 samples the bound on p95 is the slowest
# sample, which can differ by this factor between two healthy runs.
LATENCY_HEADROOM = 2
LATENCY_STEP_MS = 50
RATE_STEPS = 20
# However badly an assistant calibrates, no proposal lets it qualify by guessing.
MIN_PROPOSED_RATE = 2 * CHANCE

Percentile = Literal[50, 95]


class ModeThresholds(Struct, frozen=True, forbid_unknown_fields=True):
    latency_ms: dict[LatencyName, float]
    rates: dict[RateName, float]


class Thresholds(Struct, frozen=True, forbid_unknown_fields=True):
    """The number of samples is frozen too, so that a run cannot be stopped at a lucky moment."""

    percentile: Percentile
    samples: int
    modes: dict[Mode, ModeThresholds]


class Check(Struct, frozen=True):
    mode: Mode
    measure: LatencyName | RateName
    bound: float
    threshold: float
    passed: bool


def propose(modes: dict[Mode, ModeSummary], timeout_ms: int, percentile: Percentile, samples: int | None) -> Thresholds:
    """Thresholds that the calibrated assistant is likely to meet again. A person says if they are good enough."""
    count = samples or max(samples_needed(0.95, CONFIDENCE), *(summary.samples for summary in modes.values()))
    proposal = {}
    for mode, summary in modes.items():
        limits = ModeThresholds({}, {})
        for name, latency in summary.latency_ms.items():
            found = latency.p50 if percentile == 50 else latency.p95
            steps = math.ceil(LATENCY_HEADROOM * (found.high or latency.p95.estimate) / LATENCY_STEP_MS)
            limits.latency_ms[name] = min(max(steps, 1) * LATENCY_STEP_MS, timeout_ms * 0.9)
        for rate_name, rate in summary.rates.items():
            # The bound that a qualifying run would reach if the true rate were at the low end of this interval.
            reached = rate_interval(math.floor(rate.low * count), count, CONFIDENCE).low
            limits.rates[rate_name] = max(math.floor(reached * RATE_STEPS) / RATE_STEPS, MIN_PROPOSED_RATE)
        proposal[mode] = limits
    return Thresholds(percentile, count, proposal)


def changed(thresholds: Thresholds, change: str) -> Thresholds:
    """Applies `periodic.action=900`, or `grounding=90%` to every mode."""
    name, _, text = (part.strip() for part in change.partition("="))
    mode, _, measure = name.rpartition(".")
    if mode not in ("", *MODES) or measure not in (*LATENCIES, *RATES):
        raise BadInput(
            f"{name!r} is not a threshold. Write MEASURE=VALUE or MODE.MEASURE=VALUE, with one of "
            f"{', '.join([*LATENCIES, *RATES])}, and one of {', '.join(MODES)}."
        )
    try:
        value = float(text[:-1]) / 100 if text.endswith("%") and measure in RATES else float(text.removesuffix("ms"))
    except ValueError:
        raise BadInput(
            f"{text!r} is not a number. Give milliseconds for a latency, and 0.9 or 90% for a rate."
        ) from None
    plain = msgspec.to_builtins(thresholds)
    for each in [mode] if mode else MODES:
        plain["modes"][each]["rates" if measure in RATES else "latency_ms"][measure] = value
    return msgspec.convert(plain, Thresholds)


def validate_thresholds(thresholds: Thresholds, timeout_ms: int) -> None:
    """Refuses thresholds that nothing could meet, or that a guess or a time-out would."""
    count, needed = thresholds.samples, samples_needed(thresholds.percentile / 100, CONFIDENCE)
    if not needed <= count <= MAX_SAMPLES:
        raise BadInput(f"A 95% bound on p{thresholds.percentile} needs from {needed} to {MAX_SAMPLES} samples a mode.")
    best = rate_interval(count, count, CONFIDENCE).low
    for mode in MODES:
        limits = thresholds.modes.get(mode, ModeThresholds({}, {}))
        for name in LATENCIES:
            if not 0 < limits.latency_ms.get(name, 0) < timeout_ms:
                raise BadInput(f"{mode}.{name} must be above 0 and under the time limit, which is {timeout_ms} ms.")
        for rate in RATES:
            if not CHANCE < limits.rates.get(rate, 0) <= best:
                raise BadInput(
                    f"{mode}.{rate} must be above chance, {CHANCE:.0%}, and no more than {count} samples can show, "
                    f"{math.floor(best * 1000) / 1000:.1%}. For a higher rate, raise --samples."
                )


def check_thresholds(thresholds: Thresholds, scores: Sequence[ScenarioScore]) -> list[Check]:
    """Checks scores against the thresholds.

    Samples not yet run count as perfect, so a check that fails part-way through a run cannot pass later.
    """
    checks = []
    for mode, its in by_mode(scores).items():
        limits, to_come = thresholds.modes[mode], thresholds.samples - len(its)
        for name, most in limits.latency_ms.items():
            values = [each.latencies[name] for each in its] + [0.0] * to_come
            high = quantile_interval(values, thresholds.percentile / 100, CONFIDENCE).high
            assert high is not None
            checks.append(Check(mode, name, high, most, high <= most))
        for rate, least in limits.rates.items():
            successes = sum(each.successes[rate] for each in its) + to_come
            low = rate_interval(successes, thresholds.samples, CONFIDENCE).low
            checks.append(Check(mode, rate, low, least, low >= least))
    return checks


def passing_modes(checks: Sequence[Check]) -> list[Mode]:
    return [mode for mode in MODES if all(check.passed for check in checks if check.mode == mode)]
