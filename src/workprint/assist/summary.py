"""Each mode's latencies and rates, with their intervals."""

import math
from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct

from workprint.assist.configuration import CONFIDENCE, LATENCIES, MODES, RATES, LatencyName, Mode, RateName
from workprint.assist.oracle import ScenarioScore
from workprint.assist.workload import CHANCE, FAMILIES
from workprint.calibration.statistics import Quantile, Rate, quantile_interval, rate_interval, samples_needed


class Latency(Struct, frozen=True):
    p50: Quantile
    p95: Quantile


class CompletionCount(Struct, frozen=True):
    completed: int
    samples: int


class ModeSummary(Struct, frozen=True, kw_only=True):
    """`chance` is the best that an assistant could expect on these scenarios without seeing them."""

    samples: int
    too_few: str | None
    latency_ms: dict[LatencyName, Latency]
    rates: dict[RateName, Rate]
    chance: dict[RateName, float]
    timeouts: int
    crashes: int
    families: dict[str, CompletionCount]


def by_mode(scores: Sequence[ScenarioScore]) -> dict[Mode, list[ScenarioScore]]:
    return {mode: [each for each in scores if each.sample.mode == mode] for mode in MODES}


def summarise(scores: Sequence[ScenarioScore]) -> dict[Mode, ModeSummary]:
    return {mode: _summary(its) for mode, its in by_mode(scores).items() if its}


def harness_delays(scores: Sequence[ScenarioScore]) -> list[float]:
    """Milliseconds from each screen change in continuous mode to its request, where the assistant was not busy."""
    delays = []
    for each in by_mode(scores)["continuous"]:
        for step in each.sample.steps:
            *earlier, answer = step.exchanges
            idle = all((before.action_at or before.final_token_at or math.inf) <= step.state_at for before in earlier)
            if idle and answer.frame == step.frame:
                delays.append(round(answer.request_at - step.state_at, 1))
    return delays


def latency(values: Sequence[float]) -> Latency:
    return Latency(quantile_interval(values, 0.5, CONFIDENCE), quantile_interval(values, 0.95, CONFIDENCE))


def _summary(scores: list[ScenarioScore]) -> ModeSummary:
    count, needed = len(scores), samples_needed(0.95, CONFIDENCE)
    failures = [each.sample.failure.kind for each in scores if each.sample.failure]
    scenarios = [each.scenario for each in scores]
    completions = {
        family: [each.successes["completion"] for each in scores if each.scenario.family == family]
        for family in FAMILIES
    }
    return ModeSummary(
        samples=count,
        too_few=f"Too few samples: a 95% bound on p95 needs {needed} in each mode." if count < needed else None,
        latency_ms={name: latency([each.latencies[name] for each in scores]) for name in LATENCIES},
        rates={name: rate_interval(sum(each.successes[name] for each in scores), count, CONFIDENCE) for name in RATES},
        chance={
            "grounding": CHANCE,
            "correctness": round(fmean(each.steps[each.judged].chance for each in scenarios), 4),
            "completion": round(fmean(math.prod(step.chance for step in each.steps) for each in scenarios), 4),
        },
        timeouts=failures.count("timeout"),
        crashes=failures.count("crash"),
        families={family: CompletionCount(sum(done), len(done)) for family, done in completions.items() if done},
    )
