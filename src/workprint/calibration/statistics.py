"""Intervals that hold at their stated rate for any sample size and any distribution.

`confidence` is two-sided: each end alone is wrong at most (1 - confidence) / 2 of the time. So the ends of a 90%
interval are 95% bounds.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable

from msgspec import Struct

# Enough steps of bisection on [0, 1] to find a rate to twelve decimal places.
_BISECTION_STEPS = 40


class Rate(Struct, frozen=True):
    successes: int
    trials: int
    estimate: float
    low: float
    high: float


class Quantile(Struct, frozen=True):
    """`low` or `high` is None where there are too few samples to put a bound on that side."""

    estimate: float
    low: float | None
    high: float | None


def rate_interval(successes: int, trials: int, confidence: float = 0.95) -> Rate:
    """The exact (Clopper-Pearson) interval for a share of independent trials."""
    if not 0 <= successes <= trials or trials == 0:
        raise ValueError(f"{successes} successes in {trials} trials is not a rate")
    tail = _tail(confidence)
    low = 1 - _highest_rate(trials - successes, trials, tail)
    return Rate(successes, trials, successes / trials, low, _highest_rate(successes, trials, tail))


def quantile_interval(values: Iterable[float], share: float, confidence: float = 0.95) -> Quantile:
    """The nearest-rank quantile below which `share` of the values lie, between two order statistics."""
    ordered = sorted(values)
    count = len(ordered)
    if not ordered or not 0 < share < 1:
        raise ValueError(f"{count} values have no quantile at {share}")
    tail = _tail(confidence)
    above, below = _bounding_index(count, share, tail), _bounding_index(count, 1 - share, tail)
    return Quantile(
        # Rounded first, because 0.07 * 100 is slightly over 7 in floating point.
        estimate=ordered[max(math.ceil(round(share * count, 9)), 1) - 1],
        low=ordered[count - 1 - below] if below < count else None,
        high=ordered[above] if above < count else None,
    )


def samples_needed(share: float, confidence: float = 0.95) -> int:
    """The fewest samples that put an upper bound on this quantile."""
    return math.ceil(math.log(_tail(confidence)) / math.log(share))


def _tail(confidence: float) -> float:
    if not 0 < confidence < 1:
        raise ValueError(f"a confidence lies between 0 and 1, and {confidence} does not")
    return (1 - confidence) / 2


def _bounding_index(count: int, share: float, tail: float) -> int:
    """The lowest sorted index whose value is below the true quantile with a chance of at most `tail`, or `count`."""
    return bisect_left(range(count), True, key=lambda index: _binomial_cdf(index, count, share) >= 1 - tail)


def _highest_rate(successes: int, trials: int, tail: float) -> float:
    if successes == trials:
        return 1.0
    low, high = 0.0, 1.0
    for _ in range(_BISECTION_STEPS):
        middle = (low + high) / 2
        if _binomial_cdf(successes, trials, middle) > tail:
            low = middle
        else:
            high = middle
    return high


def _binomial_cdf(successes: int, trials: int, rate: float) -> float:
    """The binomial distribution function, summed over the tail whose terms shrink, so that the sum ends early."""
    if successes >= trials:
        return 1.0
    if successes > trials * rate:
        return 1 - _lower_tail_sum(trials - successes - 1, trials, 1 - rate)
    return _lower_tail_sum(successes, trials, rate)


def _lower_tail_sum(successes: int, trials: int, rate: float) -> float:
    failures = trials - successes
    ways = math.lgamma(trials + 1) - math.lgamma(successes + 1) - math.lgamma(failures + 1)
    term = math.exp(ways + successes * math.log(rate) + failures * math.log1p(-rate))
    total = 0.0
    while total + term > total:
        total += term
        term *= successes * (1 - rate) / ((trials - successes + 1) * rate)
        successes -= 1
    return total
