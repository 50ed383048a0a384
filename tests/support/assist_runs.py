"""Runs of imagined assistants, written straight into a journal, for tests of everything that comes after measuring."""

import uuid
from datetime import UTC, datetime

from workprint.assist import calibrating, thresholds
from workprint.assist.assistants.identity import BuiltInChoice
from workprint.assist.assistants.protocol import read_answer
from workprint.assist.configuration import Setup, configure
from workprint.assist.records import (
    CaptureBegan,
    CaptureEnded,
    Exchange,
    Failure,
    Plan,
    ScenarioRecord,
    StepRecord,
    mode_of,
)
from workprint.assist.screens import Action
from workprint.calibration.procedure import digest
from workprint.capture.receipts import CaptureReceipt

SETUP = Setup(assistant=BuiltInChoice("constant"))


def right(step):
    return f"state: {step.state}\naction: {step.action.kind} {step.action.value}"


def times_out(step):
    return Failure("timeout", "It had not finished.")


def plan(seed=1, samples=5):
    return Plan(
        purpose="calibration", started_at=datetime.now(UTC), seed=seed, samples=samples, configuration=configure(SETUP)
    )


def step_record(step, reply, takes_ms=100):
    """The screen changes at 1000 ms and is admitted 10 ms later. `reply` is a text or a Failure."""
    exchange = Exchange(frame=digest(step.screen), request_at=1010)
    if isinstance(reply, Failure):
        exchange.failure = reply
    else:
        exchange.reply, exchange.first_token_at, exchange.final_token_at = reply, 1010 + takes_ms / 2, 1010 + takes_ms
        if (answer := read_answer(reply)).action:
            exchange.received, exchange.action_at = Action(answer.action, answer.value), 1015 + takes_ms
    return StepRecord(state_at=1000, evidence_at=1010, frame=exchange.frame, exchanges=[exchange], strays=[])


def sample(plan, index, answer=right, takes_ms=100, capture=""):
    seed = plan.draw_scenario_seed()
    played, steps = plan.scenario(index, seed), []
    for step in played.steps:
        steps.append(step_record(step, answer(step), takes_ms))
        if steps[-1].exchanges[-1].failure:
            break
    return ScenarioRecord(
        plan=digest(plan),
        capture=capture,
        index=index,
        mode=mode_of(index),
        scenario=digest(played),
        steps=steps,
        seed=seed,
    )


def imagined(answer=right, takes_ms=lambda index: 100, stop_after=None, ending="final"):
    """Stands in for the live measuring. `ending` is the receipt's outcome, or None for a capture that was killed."""

    def measure(journal, should_continue):
        run = str(uuid.uuid4())
        journal.add(CaptureBegan(journal.plan_digest, run, datetime.now(UTC)))
        while should_continue(journal) and not journal.is_complete and (index := len(journal.samples)) != stop_after:
            journal.add(sample(journal.plan, index, answer, takes_ms(index), run))
        if ending:
            journal.add(CaptureEnded(journal.plan_digest, run, _receipt(run, ending), 10))

    return measure


def calibrated(store, folder, setup=SETUP, samples=5, seed=None, **behaviour):
    return calibrating.calibrate(store, folder, setup, samples, seed, imagined(**behaviour))


def reviewed(store, folder, *changes, percentile=50, samples=8, **options):
    report = calibrated(store, folder, **options)
    chosen = thresholds.propose(report.modes, report.configuration.setup.timeout_ms, percentile, samples)
    for change in changes:
        chosen = thresholds.changed(chosen, change)
    return calibrating.approve(folder, report, chosen, "Reviewer")


def frozen(store, folder, *changes, **options):
    reviewed(store, folder, *changes, **options)
    return calibrating.freeze(store, folder)


def _receipt(run, outcome):
    final = outcome == "final"
    return CaptureReceipt(
        final=final,
        outcome=outcome,
        reason=None if final else "gap",
        explanation="",
        production=final,
        run_id=run,
        state="stopped",
        frames=1,
        samples=1,
        evidence_sha256="0" * 64,
        checked={},
        asserted={},
    )
