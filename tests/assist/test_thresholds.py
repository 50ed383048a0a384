import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.assist_runs import plan, right, sample, times_out
from workprint.assist.configuration import MODES
from workprint.assist.oracle import score
from workprint.assist.summary import summarise
from workprint.assist.thresholds import changed, check_thresholds, passing_modes, propose, validate_thresholds
from workprint.contract.errors import BadInput

PLAN, LIMIT = plan(), 30_000
PERFECT = [score(PLAN, sample(PLAN, index)) for index in range(59 * 3)]
PROPOSAL = propose(summarise(PERFECT), LIMIT, 95, None)


def failures(thresholds, scores):
    return {(check.mode, check.measure) for check in check_thresholds(thresholds, scores) if not check.passed}


def test_the_proposal_leaves_room_for_a_second_run():
    assert (PROPOSAL.samples, PROPOSAL.modes["periodic"].latency_ms["final_token"]) == (59, 200)
    assert PROPOSAL.modes["periodic"].rates["completion"] == 0.85
    assert passing_modes(check_thresholds(PROPOSAL, PERFECT)) == list(MODES)


def test_even_a_useless_assistant_gets_a_sound_proposal_that_it_fails():
    scores = [score(PLAN, sample(PLAN, index, times_out)) for index in range(59 * 3)]
    proposal = propose(summarise(scores), LIMIT, 95, None)
    validate_thresholds(proposal, LIMIT)
    assert len(failures(proposal, scores)) == 18


def test_a_rate_passes_on_its_bound_not_its_estimate():
    scores = [score(PLAN, sample(PLAN, 0, lambda step: right(step).replace(step.state, "none"))), *PERFECT[1:]]
    assert failures(changed(PROPOSAL, "grounding=95%"), scores) == {("on-demand", "grounding")}


def test_a_latency_passes_on_its_bound_not_its_estimate():
    scores = [score(PLAN, sample(PLAN, 0, takes_ms=190)), *PERFECT[1:]]
    assert summarise(scores)["on-demand"].latency_ms["final_token"].p95.estimate == 100
    assert failures(changed(PROPOSAL, "final_token=150"), scores) == {("on-demand", "final_token")}


def test_an_assistant_just_short_of_a_threshold_passes_at_most_one_time_in_twenty():
    chance, thresholds = random.Random(1), changed(PROPOSAL, "completion=0.85")
    hit, miss = PERFECT[0], score(PLAN, sample(PLAN, 0, lambda _: "action: type 1"))
    runs = [[hit if chance.random() < 0.849 else miss for _ in range(59)] for _ in range(300)]
    assert sum(("on-demand", "completion") not in failures(thresholds, run) for run in runs) <= 0.05 * 300 + 3 * 3.8


@given(st.lists(st.booleans(), min_size=8, max_size=8), st.integers(0, 8))
def test_what_fails_partway_still_fails_at_the_end(good, partway):
    thresholds = propose(summarise(PERFECT), LIMIT, 50, 8)
    scores = [PERFECT[0] if each else score(PLAN, sample(PLAN, 0, times_out)) for each in good]
    assert failures(thresholds, scores[:partway]) <= failures(thresholds, scores)


def test_a_change_reaches_one_mode_or_all():
    one = changed(changed(PROPOSAL, "periodic.action = 900 ms"), "grounding=90%")
    assert [one.modes[mode].latency_ms["action"] for mode in MODES] == [250, 900, 250]
    assert {one.modes[mode].rates["grounding"] for mode in MODES} == {0.9}


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ("speed=3", "not a threshold"),
        ("hourly.action=3", "not a threshold"),
        ("action=fast", "not a number"),
        ("action=nan", "above 0"),
        ("action=30000", "under the time limit"),
        ("grounding=0.25", "above chance"),
        ("grounding=90", "no more than 59 samples can show"),
        ("completion=99%", "raise --samples"),
    ],
)
def test_unsound_thresholds_are_refused(change, complaint):
    with pytest.raises(BadInput, match=complaint):
        validate_thresholds(changed(PROPOSAL, change), LIMIT)


def test_p95_cannot_be_frozen_for_fewer_than_59_samples():
    with pytest.raises(BadInput, match="from 59"):
        validate_thresholds(propose(summarise(PERFECT), LIMIT, 95, 58), LIMIT)
