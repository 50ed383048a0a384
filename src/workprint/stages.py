"""Wires the parts that take part in a session's life. Servers, workers and commands all open an installation here."""

from workprint.contract.settings import Settings
from workprint.hiring.assignments import add_hidden_tests
from workprint.hiring.cohorts.bands import add_team_bands
from workprint.hiring.privacy import erase_expired
from workprint.hiring.webhooks import outbox
from workprint.sandbox.isolation import check_sandbox
from workprint.server.installation import Installation, Stages
from workprint.sessions.lifecycle import SCORING_JOB, submit_overdue
from workprint.sessions.scoring import SCORING
from workprint.tasks.additions import ADDITION, ADDITION_JOB
from workprint.tasks.rebuilding import start_rebuilding


def _check_sandbox(installation: Installation) -> None:
    check_sandbox(installation.settings)


STAGES = Stages(
    jobs={SCORING_JOB: SCORING, outbox.WEBHOOK_JOB: outbox.DELIVERY, ADDITION_JOB: ADDITION},
    examiners=[add_hidden_tests, add_team_bands],
    on_scored=[outbox.announce_scored],
    on_decided=[outbox.announce_decided],
    ticks=[submit_overdue],
    sweeps=[_check_sandbox, start_rebuilding, erase_expired],
)


def open_installation(settings: Settings) -> Installation:
    return Installation(settings, STAGES)
