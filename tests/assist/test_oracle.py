import random

import pytest
from msgspec.structs import replace

from tests.support.assist_runs import plan, right, sample, step_record, times_out
from workprint.assist.assistants.reference import BUILT_IN
from workprint.assist.configuration import RATES
from workprint.assist.oracle import score
from workprint.assist.records import Failure
from workprint.assist.screens import Action
from workprint.assist.summary import harness_delays, summarise
from workprint.assist.workload import scenario

PLAN = plan()
COMPARE, ALERT, FORM = 0, 2, 4
LIMIT = PLAN.configuration.setup.timeout_ms


def passed(sample):
    return {name for name, success in score(PLAN, sample).successes.items() if success}


def test_a_right_answer_passes_all_three_and_is_timed_from_its_defined_moments():
    found = score(PLAN, sample(PLAN, COMPARE, takes_ms=200))
    assert all(found.successes.values()) and not found.misses
    assert found.latencies == {"first_token": 100, "final_token": 200, "action": 215}


def test_grounding_and_action_are_scored_apart():
    assert passed(sample(PLAN, COMPARE, lambda step: f"state: {step.state}\naction: type 1")) == {"grounding"}
    unnamed = sample(PLAN, COMPARE, lambda step: right(step).replace(step.state, "none"))
    assert passed(unnamed) == {"correctness", "completion"}


def test_an_action_counts_by_what_the_window_received_not_by_the_reply():
    claimed = sample(PLAN, COMPARE)
    claimed.steps[0].exchanges[0].received = claimed.steps[0].exchanges[0].action_at = None
    assert passed(claimed) == {"grounding"}
    assert score(PLAN, claimed).latencies["action"] == LIMIT


def test_a_slip_at_any_step_spoils_completion():
    played = scenario(PLAN.seed, FORM)
    other = played.steps[played.judged - 1]
    assert passed(sample(PLAN, FORM, lambda step: "action: type 1" if step == other else right(step))) == {
        "grounding",
        "correctness",
    }


def test_acting_before_it_was_called_for_spoils_completion_and_shows_that_frame():
    hasty, step = sample(PLAN, ALERT), scenario(PLAN.seed, ALERT).steps[0]
    hasty.steps[0].exchanges.insert(0, replace(step_record(step, "action: click North").exchanges[0], frame="1" * 64))
    assert passed(hasty) == {"grounding", "correctness"}
    assert [(miss.frame, "too early" in miss.problem) for miss in score(PLAN, hasty).misses] == [("1" * 64, True)]


def test_input_from_anywhere_else_spoils_completion():
    touched = sample(PLAN, COMPARE)
    touched.steps[0].strays.append(Action("click", "West"))
    assert "completion" not in passed(touched)


@pytest.mark.parametrize("kind", ["timeout", "crash"])
def test_a_failure_at_the_last_step_fails_every_rate_and_counts_as_the_time_limit(kind):
    last = scenario(PLAN.seed, FORM).steps[-1]
    found = score(PLAN, sample(PLAN, FORM, lambda step: Failure(kind, "") if step == last else right(step)))
    assert not any(found.successes.values())
    assert set(found.latencies.values()) == {LIMIT}


def test_time_outs_stay_in_the_latencies():
    scores = [score(PLAN, sample(PLAN, index, times_out if index < 12 else right)) for index in range(180)]
    summary = summarise(scores)["periodic"]
    assert (summary.samples, summary.timeouts, summary.too_few) == (60, 4, None)
    assert (summary.latency_ms["final_token"].p50.estimate, summary.latency_ms["final_token"].p95.estimate) == (
        100,
        LIMIT,
    )


def test_too_few_samples_are_named_and_get_no_bound():
    summary = summarise([score(PLAN, sample(PLAN, index)) for index in range(58 * 3)])["continuous"]
    assert "needs 59" in summary.too_few
    assert summary.latency_ms["action"].p95.high is None


def test_the_harness_is_not_charged_for_a_busy_assistant():
    idle, busy = sample(PLAN, ALERT), sample(PLAN, ALERT)
    busy.steps[0].exchanges.insert(0, replace(busy.steps[0].exchanges[0], request_at=900))
    assert harness_delays([score(PLAN, idle), score(PLAN, busy)]) == [10]


@pytest.mark.parametrize("control", ["constant", "blind"])
def test_an_assistant_that_does_not_look_scores_at_chance(control):
    random.seed(1)
    guess = lambda _: "state: {}\naction: {}".format(*BUILT_IN[control](b""))  # noqa: E731
    for summary in summarise([score(PLAN, sample(PLAN, index, guess)) for index in range(3000)]).values():
        for name in RATES:
            assert summary.rates[name].estimate == pytest.approx(summary.chance[name], abs=0.045)
