"""Wires the parts that take part in a session's life. Servers, workers and commands all open an installation here."""

from workprint.contract.settings import Settings
from workprint.sessions.installation import Installation, Stages
from workprint.sessions.lifecycle import SCORING_JOB
from workprint.sessions.scoring import SCORING

STAGES = Stages(
    jobs={SCORING_JOB: SCORING},
    examiners=[],
    on_scored=[],
    sweeps=[],
)


def open_installation(settings: Settings) -> Installation:
    return Installation(settings, STAGES)
