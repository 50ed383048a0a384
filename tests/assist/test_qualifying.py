import shutil
import sys
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from tests.support.assist_runs import SETUP, calibrated, frozen, imagined, reviewed
from workprint.assist.assistants.identity import Command
from workprint.assist.configuration import this_system
from workprint.assist.journal import Journal
from workprint.assist.ledger import Ledger
from workprint.assist.qualifying import qualify
from workprint.assist.system import Resources
from workprint.calibration import procedure
from workprint.capture.local import own_key
from workprint.contract.errors import Conflict, NotFound, WorkprintError


def outcomes(ledger):
    return [attempt.outcome for attempt in ledger.attempts()]


def refused(ledger, complaint, seed=None):
    with pytest.raises((Conflict, NotFound), match=complaint):
        qualify(ledger, None, seed, lambda *_: pytest.fail("a refused attempt must measure nothing"))
    assert outcomes(ledger)[-1] == "refused"


@pytest.fixture
def program(tmp_path):
    (tmp_path / "assistant.py").write_text("first")
    return replace(SETUP, assistant=Command((sys.executable, str(tmp_path / "assistant.py"))))


def test_an_assistant_that_meets_every_bound_qualifies_on_fresh_scenarios(ledger, folder):
    version = frozen(ledger, folder)
    report = qualify(ledger, None, None, imagined())
    assert report.qualifying and outcomes(ledger) == ["qualified"]
    seeds = {sample.seed for sample in Journal(ledger.attempt_folder(1)).samples}
    assert len(seeds - {version.review.thresholds.calibration_seed}) == 24
    assert {summary.samples for summary in report.modes.values()} == {8}


def test_one_slow_mode_is_named_and_the_whole_does_not_qualify(ledger, folder):
    frozen(ledger, folder)
    report = qualify(ledger, None, None, imagined(takes_ms=lambda index: 900 if index % 3 == 1 else 100))
    assert not report.qualifying and not report.verdict.stopped_early
    assert report.verdict.passing_modes == ["on-demand", "continuous"]
    assert ledger.attempts()[0].reason == "Missed in periodic."


def test_a_hopeless_attempt_stops_early_as_failed(ledger, folder):
    frozen(ledger, folder, percentile=95, samples=59)
    report = qualify(ledger, None, None, imagined(takes_ms=lambda _: 900))
    assert (report.outcome, report.verdict.stopped_early, report.modes["periodic"].samples) == ("failed", True, 1)


def test_it_refuses_until_thresholds_are_frozen(ledger, folder):
    refused(ledger, "none ship as defaults")
    reviewed(ledger, folder)
    refused(ledger, "No thresholds have been frozen")


def test_it_refuses_thresholds_that_were_frozen_after_it_began(ledger, folder):
    review, later = reviewed(ledger, folder), datetime.now(UTC) + timedelta(hours=1)
    ledger.thresholds_folder.mkdir()
    ledger.store(procedure.freeze(review, review.basis, None, own_key(ledger.data), later))
    refused(ledger, "frozen after the run began")


def test_it_refuses_edited_thresholds(ledger, folder):
    frozen(ledger, folder, "action=900")
    path = ledger.thresholds_folder / "1.json"
    path.write_text(path.read_text().replace('"action": 900', '"action": 9000'))
    refused(ledger, "altered")


def test_it_refuses_another_installations_thresholds(ledger, folder, tmp_path):
    frozen(other := Ledger(tmp_path / "other"), folder)
    shutil.copytree(other.thresholds_folder, ledger.thresholds_folder)
    refused(ledger, "another installation")


def test_it_refuses_a_changed_model(ledger, folder, tmp_path, program):
    frozen(ledger, folder, setup=program)
    (tmp_path / "assistant.py").write_text("second")
    refused(ledger, r"changed .* model\.digest")


@pytest.mark.parametrize(
    ("part", "now", "name"),
    [
        ("these_resources", lambda: Resources("another", 64, 512), "resources.cores"),
        ("this_system", lambda: replace(this_system(), name="another"), "system.name"),
        ("PROMPT", "another", "method.prompt"),
        ("GRABS_A_SECOND", 5, "method.capture.rate"),
        ("workload.VERSION", 2, "method.workload_version"),
    ],
)
def test_it_refuses_a_changed_machine_or_method(ledger, folder, monkeypatch, part, now, name):
    frozen(ledger, folder)
    monkeypatch.setattr(f"workprint.assist.configuration.{part}", now)
    refused(ledger, name)


def test_a_model_that_changes_during_the_run_voids_it(ledger, folder, tmp_path, program):
    def swaps_the_model(journal, go_on):
        (tmp_path / "assistant.py").write_text("second")
        imagined()(journal, go_on)

    frozen(ledger, folder, setup=program)
    with pytest.raises(Conflict, match="changed while it ran"):
        qualify(ledger, None, None, swaps_the_model)
    assert outcomes(ledger) == ["void"]


def test_it_refuses_the_seed_of_any_calibration_or_attempt(ledger, folder, tmp_path):
    frozen(ledger, folder, seed=5)
    calibrated(ledger, tmp_path / "never reviewed", seed=6)
    refused(ledger, "used for a calibration", seed=5)
    refused(ledger, "used for a calibration", seed=6)
    assert qualify(ledger, None, 7, imagined()).qualifying
    refused(ledger, "used by attempt 3", seed=7)


@pytest.mark.parametrize("ending", ["incomplete", "rejected", None])
def test_perfect_answers_on_evidence_that_is_not_final_are_void(ledger, folder, ending):
    frozen(ledger, folder)
    with pytest.raises(Conflict, match="not final"):
        qualify(ledger, None, None, imagined(ending=ending))
    assert outcomes(ledger) == ["void"] and not (ledger.attempt_folder(1) / "report.json").exists()


def test_an_interrupted_attempt_must_be_carried_on(ledger, folder):
    frozen(ledger, folder)
    with pytest.raises(WorkprintError, match="stopped after 6 of 24"):
        qualify(ledger, None, None, imagined(takes_ms=lambda index: 900 if index % 3 == 0 else 100, stop_after=6))
    refused(ledger, "Attempt 1 is unfinished", seed=9)
    report = qualify(ledger, None, None, imagined())
    assert (report.verdict.attempt, report.qualifying) == (1, False)


def test_removing_an_unfinished_attempts_records_does_not_start_it_afresh(ledger, folder):
    frozen(ledger, folder)
    with pytest.raises(WorkprintError, match="stopped after"):
        qualify(ledger, None, None, imagined(stop_after=6))
    shutil.rmtree(ledger.attempt_folder(1))
    with pytest.raises(Conflict, match="void"):
        qualify(ledger, None, None, imagined())


def test_a_pass_shows_every_attempt_before_it(ledger, folder):
    refused(ledger, "frozen")
    frozen(ledger, folder)
    qualify(ledger, None, None, imagined(takes_ms=lambda _: 900))
    shutil.rmtree(ledger.attempt_folder(2))
    report = qualify(ledger, None, None, imagined())
    assert [attempt.outcome for attempt in report.verdict.other_attempts] == ["refused", "failed"]


def test_a_calibrations_folder_picks_its_own_thresholds(ledger, folder, tmp_path):
    frozen(ledger, folder)
    frozen(ledger, tmp_path / "newer")
    assert qualify(ledger, folder, None, imagined()).verdict.frozen.version == 1
    assert qualify(ledger, None, None, imagined()).verdict.frozen.version == 2
