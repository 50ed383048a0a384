import shutil
import sys
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from tests.support.assist_runs import SETUP, calibrated, frozen, imagined, reviewed
from workprint.assist.assistants.identity import ProgramChoice
from workprint.assist.configuration import this_system
from workprint.assist.journal import RunJournal
from workprint.assist.qualifying import qualify
from workprint.assist.store import QualificationStore
from workprint.assist.system import Resources
from workprint.calibration import procedure
from workprint.capture.local import own_key
from workprint.contract.errors import Conflict, NotFound, WorkprintError


def outcomes(store):
    return [attempt.outcome for attempt in store.attempts()]


def refused(store, complaint, seed=None):
    with pytest.raises((Conflict, NotFound), match=complaint):
        qualify(store, None, seed, lambda *_: pytest.fail("a refused attempt must measure nothing"))
    assert outcomes(store)[-1] == "refused"


@pytest.fixture
def program(tmp_path):
    (tmp_path / "assistant.py").write_text("first")
    return replace(SETUP, assistant=ProgramChoice((sys.executable, str(tmp_path / "assistant.py"))))


def test_an_assistant_that_meets_every_bound_qualifies_on_fresh_scenarios(store, folder):
    version = frozen(store, folder)
    report = qualify(store, None, None, imagined())
    assert report.qualifying and outcomes(store) == ["qualified"]
    seeds = {sample.seed for sample in RunJournal(store.attempt_folder(1)).samples}
    assert len(seeds - {version.review.thresholds.calibration_seed}) == 24
    assert {summary.samples for summary in report.modes.values()} == {8}


def test_one_slow_mode_is_named_and_the_whole_does_not_qualify(store, folder):
    frozen(store, folder)
    report = qualify(store, None, None, imagined(takes_ms=lambda index: 900 if index % 3 == 1 else 100))
    assert not report.qualifying and not report.verdict.stopped_early
    assert report.verdict.passing_modes == ["on-demand", "continuous"]
    assert store.attempts()[0].reason == "Missed in periodic."


def test_a_hopeless_attempt_stops_early_as_failed(store, folder):
    frozen(store, folder, percentile=95, samples=59)
    report = qualify(store, None, None, imagined(takes_ms=lambda _: 900))
    assert (report.outcome, report.verdict.stopped_early, report.modes["periodic"].samples) == ("failed", True, 1)


def test_it_refuses_until_thresholds_are_frozen(store, folder):
    refused(store, "none ship as defaults")
    reviewed(store, folder)
    refused(store, "No thresholds have been frozen")


def test_it_refuses_thresholds_that_were_frozen_after_it_began(store, folder):
    review, later = reviewed(store, folder), datetime.now(UTC) + timedelta(hours=1)
    store.thresholds_folder.mkdir()
    store.save_thresholds(procedure.freeze(review, review.basis, None, own_key(store.data), later))
    refused(store, "frozen after the run began")


def test_it_refuses_edited_thresholds(store, folder):
    frozen(store, folder, "action=900")
    path = store.thresholds_folder / "1.json"
    path.write_text(path.read_text().replace('"action": 900', '"action": 9000'))
    refused(store, "altered")


def test_it_refuses_another_installations_thresholds(store, folder, tmp_path):
    frozen(other := QualificationStore(tmp_path / "other"), folder)
    shutil.copytree(other.thresholds_folder, store.thresholds_folder)
    refused(store, "another installation")


def test_it_refuses_a_changed_model(store, folder, tmp_path, program):
    frozen(store, folder, setup=program)
    (tmp_path / "assistant.py").write_text("second")
    refused(store, r"changed .* model\.digest")


@pytest.mark.parametrize(
    ("part", "now", "name"),
    [
        ("these_resources", lambda: Resources("another", 64, 512), "resources.cores"),
        ("this_system", lambda: replace(this_system(), name="another"), "system.name"),
        ("PROMPT", "another", "method.prompt"),
        ("GRABS_PER_SECOND", 5, "method.capture.rate"),
        ("workload.VERSION", 2, "method.workload_version"),
    ],
)
def test_it_refuses_a_changed_machine_or_method(store, folder, monkeypatch, part, now, name):
    frozen(store, folder)
    monkeypatch.setattr(f"workprint.assist.configuration.{part}", now)
    refused(store, name)


def test_a_model_that_changes_during_the_run_voids_it(store, folder, tmp_path, program):
    def swaps_the_model(journal, should_continue):
        (tmp_path / "assistant.py").write_text("second")
        imagined()(journal, should_continue)

    frozen(store, folder, setup=program)
    with pytest.raises(Conflict, match="changed while it ran"):
        qualify(store, None, None, swaps_the_model)
    assert outcomes(store) == ["void"]


def test_it_refuses_the_seed_of_any_calibration_or_attempt(store, folder, tmp_path):
    frozen(store, folder, seed=5)
    calibrated(store, tmp_path / "never reviewed", seed=6)
    refused(store, "used for a calibration", seed=5)
    refused(store, "used for a calibration", seed=6)
    assert qualify(store, None, 7, imagined()).qualifying
    refused(store, "used by attempt 3", seed=7)


@pytest.mark.parametrize("ending", ["incomplete", "rejected", None])
def test_perfect_answers_on_evidence_that_is_not_final_are_void(store, folder, ending):
    frozen(store, folder)
    with pytest.raises(Conflict, match="not final"):
        qualify(store, None, None, imagined(ending=ending))
    assert outcomes(store) == ["void"] and not (store.attempt_folder(1) / "report.json").exists()


def test_an_interrupted_attempt_must_be_carried_on(store, folder):
    frozen(store, folder)
    with pytest.raises(WorkprintError, match="stopped after 6 of 24"):
        qualify(store, None, None, imagined(takes_ms=lambda index: 900 if index % 3 == 0 else 100, stop_after=6))
    refused(store, "Attempt 1 is unfinished", seed=9)
    report = qualify(store, None, None, imagined())
    assert (report.verdict.attempt, report.qualifying) == (1, False)


def test_removing_an_unfinished_attempts_records_does_not_start_it_afresh(store, folder):
    frozen(store, folder)
    with pytest.raises(WorkprintError, match="stopped after"):
        qualify(store, None, None, imagined(stop_after=6))
    shutil.rmtree(store.attempt_folder(1))
    with pytest.raises(Conflict, match="void"):
        qualify(store, None, None, imagined())


def test_a_pass_shows_every_attempt_before_it(store, folder):
    refused(store, "frozen")
    frozen(store, folder)
    qualify(store, None, None, imagined(takes_ms=lambda _: 900))
    shutil.rmtree(store.attempt_folder(2))
    report = qualify(store, None, None, imagined())
    assert [attempt.outcome for attempt in report.verdict.other_attempts] == ["refused", "failed"]


def test_a_calibrations_folder_picks_its_own_thresholds(store, folder, tmp_path):
    frozen(store, folder)
    frozen(store, tmp_path / "newer")
    assert qualify(store, folder, None, imagined()).verdict.frozen.version == 1
    assert qualify(store, None, None, imagined()).verdict.frozen.version == 2
