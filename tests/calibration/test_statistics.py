import functools
import math
import random
from statistics import NormalDist

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workprint.calibration.statistics import quantile_interval, rate_interval, samples_needed

RUNS = 4000


def at_least(rate):
    """A simulated share may fall three standard errors under the true one."""
    return rate - 3 * math.sqrt(rate * (1 - rate) / RUNS)


@pytest.mark.parametrize(
    ("successes", "trials", "low", "high"),
    [(81, 263, 0.2527, 0.3676), (15, 148, 0.0578, 0.1617), (0, 20, 0.0, 0.1684), (1, 29, 0.0009, 0.1776)],
)
def test_rates_match_the_tabulated_exact_intervals(successes, trials, low, high):
    rate = rate_interval(successes, trials)
    assert (rate.low, rate.high) == pytest.approx((low, high), abs=6e-5)


def test_a_million_trials_agree_with_the_normal_approximation():
    assert rate_interval(500_000, 1_000_000).high == pytest.approx(0.5 + 1.96 * 0.0005, abs=1e-6)


@pytest.mark.parametrize("trials", [5, 20, 59, 200])
@pytest.mark.parametrize("true_rate", [0.02, 0.25, 0.5, 0.9, 0.99])
def test_each_end_of_a_rate_interval_covers_at_its_stated_rate(trials, true_rate):
    chance = random.Random(f"{trials} {true_rate}")
    interval = functools.cache(lambda successes: rate_interval(successes, trials, 0.9))
    rates = [interval(sum(chance.random() < true_rate for _ in range(trials))) for _ in range(RUNS)]
    assert sum(rate.low <= true_rate for rate in rates) / RUNS >= at_least(0.95)
    assert sum(rate.high >= true_rate for rate in rates) / RUNS >= at_least(0.95)


LATENCIES = {
    "long tail": lambda u: math.exp(NormalDist().inv_cdf(u)),
    "no variance": lambda u: (1 - u) ** -0.8,
    "time-outs at a cap": lambda u: 30.0 if u > 0.93 else u,
}


@pytest.mark.parametrize("shape", LATENCIES)
@pytest.mark.parametrize(("count", "share"), [(20, 0.5), (59, 0.5), (59, 0.95), (124, 0.95)])
def test_each_end_of_a_quantile_interval_covers_at_its_stated_rate(shape, count, share):
    chance, inverse = random.Random(f"{shape} {count}"), LATENCIES[shape]
    found = [quantile_interval((inverse(chance.random()) for _ in range(count)), share, 0.9) for _ in range(RUNS)]
    assert sum(each.low <= inverse(share) for each in found) / RUNS >= at_least(0.95)
    assert sum(each.high >= inverse(share) for each in found) / RUNS >= at_least(0.95)


def test_the_bounds_are_the_tightest_order_statistics_that_cover():
    def covers(index, count):
        return sum(math.comb(count, k) * 0.95**k * 0.05 ** (count - k) for k in range(index + 1)) >= 0.95

    for count in (59, 92, 93, 124, 400):
        index = quantile_interval(range(count), 0.95, 0.9).high
        assert covers(index, count) and not covers(index - 1, count)


def test_a_95_percent_bound_on_p95_needs_59_samples():
    assert samples_needed(0.95, 0.9) == 59
    assert quantile_interval(range(58), 0.95, 0.9).high is None
    assert quantile_interval(range(59), 0.95, 0.9).high == 58


@given(st.lists(st.floats(0, 1e6), min_size=1, max_size=150), st.sampled_from([0.05, 0.5, 0.95]))
def test_a_quantile_lies_within_its_bounds(values, share):
    found = quantile_interval(values, share)
    assert found.low is None or found.low <= found.estimate
    assert found.high is None or found.high >= found.estimate


@pytest.mark.parametrize(("successes", "trials"), [(0, 0), (-1, 5), (6, 5)])
def test_impossible_counts_are_refused(successes, trials):
    with pytest.raises(ValueError, match="not a rate"):
        rate_interval(successes, trials)
