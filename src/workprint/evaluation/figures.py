"""A measured figure with its interval."""

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

from msgspec import Struct

from workprint.calibration.statistics import rate_interval

T = TypeVar("T")

RESAMPLES = 1000


class Figure(Struct, frozen=True):
    """`low` and `high` bound a 95% interval. `basis` says what was counted, such as "36 people"."""

    name: str
    estimate: float
    low: float
    high: float
    basis: str
    at_least: float | None = None
    at_most: float | None = None
    # A format specification for the numbers.
    style: str = ".1%"

    @property
    def met(self) -> bool:
        too_low = self.at_least is not None and self.estimate < self.at_least
        return not too_low and (self.at_most is None or self.estimate <= self.at_most)


def resampled(units: Sequence[T], statistic: Callable[[Sequence[T]], float]) -> tuple[float, float, float]:
    """A statistic and its percentile bootstrap interval. The units must be independent: people, not characters."""
    rng = random.Random(0)
    values = sorted(statistic(rng.choices(units, k=len(units))) for _ in range(RESAMPLES))
    return statistic(units), values[RESAMPLES // 40], values[-RESAMPLES // 40 - 1]


def pooled(counts: Sequence[tuple[int, int]]) -> tuple[float, float, float]:
    """The share over all units, each given as its part and its whole, with its interval."""
    counted = [count for count in counts if count[1]] or [(0, 1)]
    return resampled(counted, lambda units: sum(part for part, _ in units) / sum(whole for _, whole in units))


def counted(successes: int, trials: int) -> tuple[float, float, float]:
    """The share of independent trials, with its exact interval."""
    rate = rate_interval(successes, trials)
    return rate.estimate, rate.low, rate.high
