"""Builds the figures of a run's report, which are saved as report.json."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from workprint.assist.assistants.identity import label
from workprint.assist.configuration import MODES, Configuration, Mode
from workprint.assist.journal import RunJournal
from workprint.assist.oracle import score
from workprint.assist.store import Attempt, Criteria
from workprint.assist.summary import Latency, ModeSummary, harness_delays, latency, summarise
from workprint.assist.thresholds import Check
from workprint.assist.workload import sequence_digest
from workprint.calibration.procedure import AwareDatetime, FrozenThresholds, digest
from workprint.capture.receipts import CaptureReceipt

REPORT_FILE = "report.json"


class Capture(Struct, frozen=True):
    """One uninterrupted period of screen capture. It has no receipt if it was cut off."""

    run_id: str
    receipt: CaptureReceipt | None
    cpu_percent: float | None
    sandboxed: bool | UnsetType = UNSET


class Verdict(Struct, frozen=True):
    """The outcome of an attempt. If it stopped early, each check assumes that the remaining samples were perfect."""

    attempt: int
    passing_modes: list[Mode]
    stopped_early: bool
    checks: list[Check]
    frozen: FrozenThresholds[Criteria]
    other_attempts: list[Attempt]


class AssistantReport(Struct, frozen=True, kw_only=True):
    """`qualifying` is true only for an attempt that met every threshold in every mode."""

    format: Literal[1] = 1
    qualifying: bool
    outcome: Literal["calibration", "qualified", "failed"]
    assistant: str
    system: str
    started_at: AwareDatetime
    # None if each scenario had its own seed. Those seeds are in the journal.
    seed: int | None
    samples: int
    modes: dict[Mode, ModeSummary]
    harness_ms: Latency | None
    evidence_final: bool
    sequence_digest: str
    data_digest: str
    configuration: Configuration
    captures: list[Capture]
    verdict: Verdict | None

    @property
    def headline(self) -> str:
        if self.verdict is None:
            return "Calibration: not a qualifying run"
        if self.qualifying:
            return "Qualified in all three modes"
        passing = " and ".join(self.verdict.passing_modes)
        return f"Not qualified: met the thresholds in {passing} only" if passing else "Not qualified in any mode"

    @property
    def cautions(self) -> list[str]:
        found = list({summary.too_few: None for summary in self.modes.values() if summary.too_few and not self.verdict})
        if not self.evidence_final:
            found.append("A capture was cut off. Each frame was verified, but the evidence as a whole is not final.")
        if any(capture.sandboxed is False for capture in self.captures):
            found.append("The program ran without a sandbox, so it could reach the harness and these records.")
        if self.verdict and self.verdict.stopped_early:
            found.append(
                "Stopped early, once no mode could pass. Each failing bound counts the rest of the run as perfect."
            )
        return found


def calibration_report(journal: RunJournal) -> AssistantReport:
    return _report(journal, "calibration", None)


def qualification_report(journal: RunJournal, verdict: Verdict) -> AssistantReport:
    return _report(journal, "qualified" if len(verdict.passing_modes) == len(MODES) else "failed", verdict)


def _report(
    journal: RunJournal, outcome: Literal["calibration", "qualified", "failed"], verdict: Verdict | None
) -> AssistantReport:
    plan = journal.plan
    scores = [score(plan, sample) for sample in journal.samples]
    delays = harness_delays(scores)
    return AssistantReport(
        qualifying=outcome == "qualified",
        outcome=outcome,
        assistant=label(plan.configuration.setup.assistant),
        system=plan.configuration.system.name,
        started_at=plan.started_at,
        seed=plan.seed,
        samples=plan.samples,
        modes=summarise(scores),
        harness_ms=latency(delays) if delays else None,
        evidence_final=journal.evidence_is_final,
        sequence_digest=digest([each.scenario for each in scores])
        if plan.seed is None
        else sequence_digest(plan.seed, plan.scenarios),
        data_digest=journal.data_digest,
        configuration=plan.configuration,
        captures=[
            Capture(run_id, ended.receipt, ended.cpu_percent, ended.sandboxed) if ended else Capture(run_id, None, None)
            for run_id, ended in journal.captures.items()
        ],
        verdict=verdict,
    )
