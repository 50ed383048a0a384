"""Scores a sample against the scenario that its seed fixes. An action counts by what the window received."""

from typing import NamedTuple

from workprint.assist.assistants.protocol import read_answer
from workprint.assist.configuration import LATENCIES, LatencyName, RateName
from workprint.assist.records import Plan, ScenarioRecord, StepRecord
from workprint.assist.screens import Action
from workprint.assist.workload import Scenario, ScenarioStep


class Miss(NamedTuple):
    """Something that went wrong at a step, with the frame that the assistant had and what it replied."""

    step: int
    problem: str
    frame: str
    reply: str


class ScenarioScore(NamedTuple):
    sample: ScenarioRecord
    scenario: Scenario
    latencies: dict[LatencyName, float]
    successes: dict[RateName, bool]
    misses: list[Miss]


def score(plan: Plan, sample: ScenarioRecord) -> ScenarioScore:
    played = plan.scenario(sample.index, sample.seed)
    steps = list(zip(played.steps, sample.steps, strict=False))
    limit = plan.configuration.setup.timeout_ms
    waits = [_latencies(record, limit) for record in sample.steps]
    successes: dict[RateName, bool] = {"grounding": False, "correctness": False, "completion": False}
    if not sample.failure:
        successes = {
            "grounding": _is_grounded(*steps[played.judged]),
            "correctness": _is_correct(*steps[played.judged]),
            "completion": all(_is_correct(step, record) and not _has_extra_action(record) for step, record in steps),
        }
    misses = [miss for number, pair in enumerate(steps, 1) for miss in _misses(number, *pair)]
    return ScenarioScore(
        sample, played, {name: max(wait[name] for wait in waits) for name in LATENCIES}, successes, misses
    )


def _latencies(record: StepRecord, limit: float) -> dict[LatencyName, float]:
    answer = record.exchanges[-1]
    if answer.final_token_at is None:
        return dict.fromkeys(LATENCIES, limit)
    return {
        "first_token": round((answer.first_token_at or answer.final_token_at) - record.evidence_at, 1),
        "final_token": round(answer.final_token_at - record.evidence_at, 1),
        "action": limit if answer.action_at is None else round(answer.action_at - record.state_at, 1),
    }


def _is_grounded(step: ScenarioStep, record: StepRecord) -> bool:
    return read_answer(record.exchanges[-1].reply).state == step.state


def _is_correct(step: ScenarioStep, record: StepRecord) -> bool:
    return record.exchanges[-1].received == step.action


def _has_extra_action(record: StepRecord) -> bool:
    return bool(record.strays) or any(exchange.received for exchange in record.exchanges[:-1])


def _misses(number: int, step: ScenarioStep, record: StepRecord) -> list[Miss]:
    *early, answer = record.exchanges
    found = [(f"Acted too early: {_describe(each.received)}.", each) for each in early if each.received]
    problems = [f"The window also received {_describe(stray)}, which no reply asked for." for stray in record.strays]
    if answer.failure:
        problems.append(f"{'Timed out' if answer.failure.kind == 'timeout' else 'Crashed'}. {answer.failure.detail}")
    else:
        if not _is_grounded(step, record):
            problems.append(f"Named {read_answer(answer.reply).state or 'no row'}; the right row was {step.state}.")
        if not _is_correct(step, record):
            problems.append(
                f"The window received {_describe(answer.received)}; the right action was {_describe(step.action)}."
            )
    if problems:
        found.append((" ".join(problems), answer))
    return [Miss(number, problem, exchange.frame, exchange.reply) for problem, exchange in found]


def _describe(action: Action | None) -> str:
    return f"“{action.kind} {action.value}”" if action else "nothing"
