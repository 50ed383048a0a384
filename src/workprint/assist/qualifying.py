"""The last step: runs fresh scenarios and checks them against thresholds that were frozen beforehand."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from workprint.assist.assistants.identity import ProgramChoice, label
from workprint.assist.calibrating import Measure, read_review
from workprint.assist.configuration import MODES, configure, differences
from workprint.assist.journal import RunJournal, lock_folder
from workprint.assist.oracle import ScenarioScore, score
from workprint.assist.records import Plan
from workprint.assist.report.figures import AssistantReport, Verdict, qualification_report
from workprint.assist.report.page import write_report
from workprint.assist.store import Attempt, Criteria, QualificationStore
from workprint.assist.thresholds import Check, Thresholds, check_thresholds, passing_modes
from workprint.calibration.procedure import FrozenThresholds, verify
from workprint.capture.local import own_key
from workprint.contract.errors import Conflict, NotFound, WorkprintError
from workprint.sandbox.hiding import hiding_prefix

_NOT_FINAL = "its screen evidence is not final"


def qualify(store: QualificationStore, calibration: Path | None, seed: int | None, measure: Measure) -> AssistantReport:
    """Runs an attempt against the newest thresholds, or the newest that came from `calibration`.

    An unfinished attempt is always carried on first, so that one which is going badly cannot be quietly dropped.
    """
    key = own_key(store.data)
    with lock_folder(store.folder / "attempts"):
        earlier = store.attempts()
        attempt = Attempt(number=len(earlier) + 1)
        try:
            frozen = _thresholds_for(store, calibration)
            attempt = replace(attempt, assistant=frozen.review.basis.subject, version=frozen.version)
            begun = next(
                (each for each in earlier if (each.version, each.outcome) == (frozen.version, "unfinished")), None
            )
            criteria = verify(frozen, key.public, (begun or attempt).began_at)
            _require_same_configuration(criteria)
            if begun and seed not in (None, begun.seed):
                raise Conflict(f"Attempt {begun.number} is unfinished. Carry on with it by leaving out --seed.")
            if seed is not None and not begun:
                _require_usable_seed(store, criteria, seed)
            attempt = begun or replace(attempt, seed=seed)
        except WorkprintError as refusal:
            store.append(replace(attempt, outcome="refused", reason=str(refusal)))
            raise
        store.append(measuring := replace(attempt, reason="", paused_at=None))
        journal = _reopen(store, begun) if begun else _begin(store, attempt, criteria)
        return _run(store, measuring, journal, frozen, measure)


def _thresholds_for(store: QualificationStore, calibration: Path | None) -> FrozenThresholds[Criteria]:
    versions = store.versions()
    if calibration:
        basis = read_review(calibration).basis
        versions = [frozen for frozen in versions if frozen.review.basis == basis]
    if not versions:
        source = f" from {calibration}" if calibration else ""
        raise NotFound(
            f"No thresholds have been frozen{source}, and none ship as defaults. "
            "Run workprint assist calibrate, then review, then freeze."
        )
    return versions[-1]


def _require_same_configuration(criteria: Criteria) -> None:
    if changed := differences(criteria.configuration, configure(criteria.configuration.setup)):
        assistant = label(criteria.configuration.setup.assistant)
        raise Conflict(
            f"The configuration has changed since {assistant} was calibrated: {', '.join(changed)}. "
            "Put it back, or calibrate, review and freeze again."
        )


def _require_usable_seed(store: QualificationStore, criteria: Criteria, seed: int) -> None:
    if isinstance(criteria.configuration.setup.assistant, ProgramChoice) and not hiding_prefix([store.data]):
        raise Conflict("This machine has no sandbox, so the program could read a seed that you give. Leave out --seed.")
    if seed == criteria.calibration_seed or seed in store.calibration_seeds():
        raise Conflict(f"Seed {seed} was used for a calibration. Leave out --seed to draw a fresh one.")
    if attempt := store.attempt_with(seed):
        raise Conflict(f"Seed {seed} was used by attempt {attempt.number}. Leave out --seed to draw a fresh one.")


class _ThresholdChecker:
    """Checks a growing run against the thresholds, caching scores so that each sample is scored only once."""

    def __init__(self, thresholds: Thresholds) -> None:
        self._thresholds = thresholds
        self._scores: list[ScenarioScore] = []

    def checks(self, journal: RunJournal) -> list[Check]:
        self._scores += [score(journal.plan, sample) for sample in journal.samples[len(self._scores) :]]
        return check_thresholds(self._thresholds, self._scores)

    def can_still_pass(self, journal: RunJournal) -> bool:
        return bool(passing_modes(self.checks(journal)))


def _run(
    store: QualificationStore,
    attempt: Attempt,
    journal: RunJournal,
    frozen: FrozenThresholds[Criteria],
    measure: Measure,
) -> AssistantReport:
    criteria = frozen.review.thresholds
    checker = _ThresholdChecker(criteria.thresholds)
    problem = ""
    try:
        measure(journal, checker.can_still_pass)
    except WorkprintError as fault:
        problem = str(fault)
    if not journal.evidence_is_final:
        raise _void(store, attempt, _NOT_FINAL, problem)
    if not journal.is_complete and checker.can_still_pass(journal):
        reason = f"Attempt {attempt.number} stopped after {len(journal.samples)} of {journal.plan.scenarios} scenarios."
        reason = f"{problem} {reason}".strip()
        store.append(replace(attempt, reason=reason, paused_at=journal.data_digest))
        raise WorkprintError(f"{reason} Run qualify again to carry on.")
    try:
        _require_same_configuration(criteria)
    except WorkprintError:
        raise _void(store, attempt, "the configuration changed while it ran") from None
    checks = checker.checks(journal)
    passing = passing_modes(checks)
    others = [each for each in store.attempts() if each.number != attempt.number]
    verdict = Verdict(attempt.number, passing, not journal.is_complete, checks, frozen, others)
    report = qualification_report(journal, verdict)
    write_report(journal, report)
    missed = ", ".join(mode for mode in MODES if mode not in passing)
    store.append(
        replace(attempt, outcome="failed" if missed else "qualified", reason=missed and f"Missed in {missed}.")
    )
    return report


def _begin(store: QualificationStore, attempt: Attempt, criteria: Criteria) -> RunJournal:
    plan = Plan(
        purpose="qualification",
        started_at=attempt.began_at,
        seed=attempt.seed,
        samples=criteria.thresholds.samples,
        configuration=criteria.configuration,
    )
    folder = store.attempt_folder(attempt.number)
    folder.mkdir(exist_ok=True)
    return RunJournal.begin(folder, plan)


def _reopen(store: QualificationStore, attempt: Attempt) -> RunJournal:
    if attempt.paused_at is None:
        raise _void(store, attempt, _NOT_FINAL, "It was cut off while measuring.")
    with suppress(WorkprintError):
        if (journal := RunJournal(store.attempt_folder(attempt.number))).data_digest == attempt.paused_at:
            return journal
    raise _void(store, attempt, "its records were changed or removed while it was paused")


def _void(store: QualificationStore, attempt: Attempt, why: str, detail: str = "") -> Conflict:
    reason = f"Attempt {attempt.number} is void, because {why}. {detail}".strip()
    store.append(replace(attempt, outcome="void", reason=reason))
    return Conflict(f"{reason} It stays on record. Run qualify again for a new attempt.")
