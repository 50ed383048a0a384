"""The first three steps: measure an assistant, have a person choose thresholds, and freeze them."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from workprint.assist.assistants.identity import ProgramChoice, label
from workprint.assist.configuration import Setup, configure, differences
from workprint.assist.journal import PLAN_FILE, RunJournal, load_json, lock_folder, save_json
from workprint.assist.records import Plan, new_seed
from workprint.assist.report.figures import REPORT_FILE, AssistantReport, calibration_report
from workprint.assist.report.page import write_report
from workprint.assist.store import Calibrated, Criteria, QualificationStore
from workprint.assist.thresholds import Thresholds, validate_thresholds
from workprint.calibration import procedure
from workprint.calibration.procedure import Basis, FrozenThresholds, Review, digest
from workprint.capture.local import own_key
from workprint.contract.errors import Conflict, NotFound, WorkprintError

REVIEW_FILE = "review.json"

# A function that runs the scenarios that a journal still lacks. It stops early if its second argument returns False or
# the operator interrupts.
Measure = Callable[[RunJournal, Callable[[RunJournal], bool]], None]


def calibrate(
    store: QualificationStore, folder: Path, setup: Setup, samples: int, seed: int | None, measure: Measure
) -> AssistantReport:
    """Starts a calibration in `folder`, or carries on with the one that is there."""
    configuration = configure(setup)
    with lock_folder(folder):
        if (folder / PLAN_FILE).exists() and not (journal := RunJournal(folder)).captures:
            # The assistant never got past its warm-up, so there is nothing to carry on with, or to lose.
            _require_calibration(store, journal)
            (folder / PLAN_FILE).unlink()
        if (folder / PLAN_FILE).exists():
            _require_calibration(store, journal)
            changed = differences(journal.plan.configuration, configuration)
            changed += ["samples"] * (samples != journal.plan.samples) + ["seed"] * (
                seed not in (None, journal.plan.seed)
            )
            if changed:
                raise Conflict(f"{folder} holds a calibration with another {', '.join(changed)}. Give a new --output.")
        else:
            # A single seed makes a calibration repeatable, but it is stored on disk. An operator's program could read
            # it there and work out the answers, so such a program gets none by default.
            if seed is None and not isinstance(setup.assistant, ProgramChoice):
                seed = new_seed()
            if seed is not None:
                _require_unused_seed(store, seed)
                store.append(Calibrated(seed))
            plan = Plan(
                purpose="calibration",
                started_at=datetime.now(UTC),
                seed=seed,
                samples=samples,
                configuration=configuration,
            )
            journal = RunJournal.begin(folder, plan)
        if not journal.is_complete:
            measure(journal, lambda _: True)
        if not journal.is_complete:
            done = f"{len(journal.samples)} of {journal.plan.scenarios}"
            raise WorkprintError(f"Stopped after {done} scenarios. Run the same command again to carry on.")
        report = calibration_report(journal)
        write_report(journal, report)
        return report


def read_calibration(store: QualificationStore, folder: Path) -> AssistantReport:
    """The figures of a finished calibration, worked out again from its records."""
    journal = RunJournal(folder)
    _require_calibration(store, journal)
    if not journal.is_complete or not (folder / REPORT_FILE).exists():
        raise Conflict(f"The calibration in {folder} is not finished. Run the same calibrate command to carry on.")
    report = calibration_report(journal)
    if digest(load_json(folder / REPORT_FILE, object)) != digest(report):
        raise Conflict(f"{folder / REPORT_FILE} does not agree with the records beside it. One of them was edited.")
    return report


def approve(
    folder: Path, report: AssistantReport, thresholds: Thresholds, reviewer: str, note: str = ""
) -> Review[Criteria]:
    validate_thresholds(thresholds, report.configuration.setup.timeout_ms)
    criteria = Criteria(thresholds, report.configuration, report.seed)
    reviewed = procedure.review(_basis(report), criteria, reviewer, datetime.now(UTC), note)
    save_json(folder / REVIEW_FILE, reviewed)
    return reviewed


def read_review(folder: Path) -> Review[Criteria]:
    if not (folder / REVIEW_FILE).exists():
        raise NotFound(f"Nobody has reviewed {folder}. Run: workprint assist review {folder}")
    return load_json(folder / REVIEW_FILE, Review[Criteria])


def freeze(store: QualificationStore, folder: Path) -> FrozenThresholds[Criteria]:
    report = read_calibration(store, folder)
    reviewed = read_review(folder)
    criteria, key = reviewed.thresholds, own_key(store.data)
    with lock_folder(store.thresholds_folder):
        latest = next(reversed(store.versions()), None)
        frozen = procedure.freeze(reviewed, _basis(report), latest, key, datetime.now(UTC))
        if differences(criteria, Criteria(criteria.thresholds, report.configuration, report.seed)):
            raise Conflict(f"{folder / REVIEW_FILE} is not about the calibration beside it. Review it again.")
        validate_thresholds(criteria.thresholds, report.configuration.setup.timeout_ms)
        if report.seed is not None:
            # Record the seed as used, since the calibration may have been measured on another installation.
            store.append(Calibrated(report.seed))
        store.save_thresholds(frozen)
    return frozen


def _basis(report: AssistantReport) -> Basis:
    configuration = report.configuration
    subject = label(configuration.setup.assistant)
    return Basis(subject, report.data_digest, configuration.method_digest, configuration.model.digest, report.samples)


def _require_calibration(store: QualificationStore, journal: RunJournal) -> None:
    if journal.plan.purpose != "calibration":
        raise Conflict(f"{journal.folder} holds an attempt to qualify, whose data can never feed a calibration.")
    # Someone could edit an attempt's plan to say "calibration", so also check its start time and its seed.
    for attempt in store.attempts():
        if attempt.began_at == journal.plan.started_at:
            raise Conflict(f"{journal.folder} belongs to attempt {attempt.number}, which can never feed a calibration.")
    if journal.plan.seed is not None:
        _require_unused_seed(store, journal.plan.seed)


def _require_unused_seed(store: QualificationStore, seed: int) -> None:
    if attempt := store.attempt_with(seed):
        raise Conflict(f"Seed {seed} belongs to attempt {attempt.number}, whose data can never feed a calibration.")
