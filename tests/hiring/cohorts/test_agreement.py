import random
from statistics import NormalDist

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workprint.contract.results import Bands
from workprint.hiring.cohorts.agreement import HIGH_APPROVED, approval_by_band, concordance, suggest
from workprint.hiring.cohorts.bands import Cuts
from workprint.hiring.cohorts.outcomes import DecisionOutcome

SCORES = st.lists(st.integers(0, 1000).map(lambda tenths: tenths / 10), min_size=1, max_size=40)


def outcomes(approved, rejected):
    return [DecisionOutcome("", score, True) for score in approved] + [
        DecisionOutcome("", score, False) for score in rejected
    ]


@given(SCORES, SCORES)
def test_concordance_is_the_share_of_pairs_in_the_right_order(approved, rejected):
    pairs = [(yes > no) + (yes == no) / 2 for yes in approved for no in rejected]
    found = concordance(outcomes(approved, rejected))
    assert found.estimate == pytest.approx(sum(pairs) / len(pairs))
    assert 0 <= found.low <= round(found.estimate, 4) <= found.high <= 1


@pytest.mark.parametrize(("true", "approved", "rejected"), [(0.5, 10, 10), (0.8, 5, 15), (0.95, 30, 10)])
def test_its_interval_holds_the_true_value_as_often_as_it_says(true, approved, rejected):
    chance, gap = random.Random(1), NormalDist().inv_cdf(true) * 2**0.5
    trials = [
        concordance(outcomes([chance.gauss(gap) for _ in range(approved)], [chance.gauss() for _ in range(rejected)]))
        for _ in range(1000)
    ]
    assert 0.93 <= sum(found.low <= true <= found.high for found in trials) / len(trials) < 0.995


def test_perfect_agreement_on_a_few_sessions_proves_nothing():
    assert not concordance(outcomes([80, 90], [10, 20])).beats_chance
    assert concordance(outcomes([80], [])) is None


def test_a_score_on_a_cut_is_in_the_band_above():
    rates = approval_by_band(outcomes([70, 69.9], [40]), Bands())
    assert (rates["high"].trials, rates["medium"].successes, rates["medium"].trials, rates["low"]) == (1, 1, 2, None)


def test_the_suggestion_leaves_the_doubtful_scores_in_the_middle():
    approved, rejected = [40, 45, 50, 55, *range(75, 85)], [*range(20, 28), 52, 60, 65]
    assert suggest(outcomes(approved, rejected)) == Bands(75, 28)


def test_nothing_is_suggested_from_too_few_decisions_or_from_chance():
    assert suggest(outcomes(range(80, 89), range(10, 20))) is None
    assert suggest(outcomes(range(0, 100, 4), range(2, 70, 3))) is None


@given(SCORES, SCORES)
def test_a_suggestion_can_be_frozen_and_its_high_band_was_nearly_all_approved(approved, rejected):
    known = outcomes([*approved, *[100] * 9], [*rejected, *[0] * 9])
    if bands := suggest(known):
        assert Cuts(bands.high, bands.medium).medium >= 1
        assert approval_by_band(known, bands)["high"].estimate >= HIGH_APPROVED
