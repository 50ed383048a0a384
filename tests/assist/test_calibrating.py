import json
import shutil

import pytest
from msgspec.structs import replace

from tests.support.assist_runs import SETUP, calibrated, frozen, imagined, reviewed
from workprint.assist.calibrating import calibrate, freeze, read_calibration
from workprint.assist.journal import Journal
from workprint.assist.qualifying import qualify
from workprint.assist.records import Plan
from workprint.calibration.procedure import digest
from workprint.contract.errors import BadInput, Conflict, NotFound, WorkprintError
from workprint.contract.reading import read_json


def rewrite(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_calibration_records_how_it_was_made_and_never_qualifies(ledger, folder):
    calibrated(ledger, folder, replace(SETUP, guest_image="image 7", host_reserve="2 cores"), seed=11)
    report = json.loads((folder / "report.json").read_text())
    assert (report["qualifying"], report["seed"], report["samples"]) == (False, 11, 5)
    assert list(report["modes"]) == ["on-demand", "periodic", "continuous"]
    setup, method = report["configuration"]["setup"], report["configuration"]["method"]
    assert (setup["guest_image"], setup["host_reserve"], method["workload_version"]) == ("image 7", "2 cores", 1)
    for mode in report["modes"].values():
        assert (
            mode["latency_ms"].keys() == method["latencies"].keys() and mode["rates"].keys() == method["rates"].keys()
        )


def test_an_interrupted_calibration_carries_on_where_it_stopped(ledger, folder):
    with pytest.raises(WorkprintError, match="same command again"):
        calibrated(ledger, folder, stop_after=7)
    with pytest.raises(Conflict, match="not finished"):
        read_calibration(ledger, folder)
    before = Journal(folder).samples
    report = calibrated(ledger, folder, takes_ms=lambda _: 300)
    assert Journal(folder).samples[:7] == before
    assert report.evidence_final and len(report.captures) == 2


@pytest.mark.parametrize(
    ("options", "name"),
    [({"samples": 6}, "samples"), ({"seed": 2}, "seed"), ({"setup": replace(SETUP, interval_ms=9)}, "interval_ms")],
)
def test_a_calibration_is_not_carried_on_with_other_settings(ledger, folder, options, name):
    calibrated(ledger, folder, seed=1)
    with pytest.raises(Conflict, match=name):
        calibrated(ledger, folder, **options)


def test_a_mistyped_assistant_can_be_corrected_in_the_same_folder(ledger, folder):
    def fails_its_warm_up(journal, go_on):
        raise WorkprintError("no answer")

    with pytest.raises(WorkprintError):
        calibrate(ledger, folder, replace(SETUP, interval_ms=9), 5, None, fails_its_warm_up)
    assert calibrated(ledger, folder).configuration.setup == SETUP


def test_other_files_are_never_written_over(ledger, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(Conflict, match="other files"):
        calibrated(ledger, tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_a_review_records_who_approved_which_data_method_and_model(ledger, folder):
    review, report = reviewed(ledger, folder), read_calibration(ledger, folder)
    assert (review.reviewer, review.basis.data_digest) == ("Reviewer", report.data_digest)
    assert review.basis.method_digest == report.configuration.method_digest
    assert review.basis.model_digest == report.configuration.model.digest


def test_nothing_is_frozen_without_a_review(ledger, folder):
    calibrated(ledger, folder)
    with pytest.raises(NotFound, match="assist review"):
        freeze(ledger, folder)


def test_each_freeze_is_a_new_version(ledger, folder):
    first, second = frozen(ledger, folder), frozen(ledger, folder, "action=900")
    assert (first.version, second.version, second.previous) == (1, 2, digest(first))
    assert ledger.versions() == [first, second]


def test_data_that_changed_after_its_review_is_not_frozen(ledger, folder):
    reviewed(ledger, folder)
    rewrite(folder / "journal.jsonl", '"final_token_at":1110', '"final_token_at":1100')
    with pytest.raises(Conflict, match="does not agree"):
        freeze(ledger, folder)
    calibrated(ledger, folder)
    with pytest.raises(Conflict, match="data changed after Reviewer reviewed"):
        freeze(ledger, folder)


@pytest.mark.parametrize(
    ("name", "old", "new", "complaint"),
    [
        ("report.json", '"qualifying": false', '"qualifying": true', "does not agree"),
        ("review.json", '"name": "constant"', '"name": "blind"', "not about the calibration"),
        ("review.json", '"grounding": 0.5', '"grounding": 0.1', "above chance"),
    ],
)
def test_edited_files_are_not_frozen(ledger, folder, name, old, new, complaint):
    reviewed(ledger, folder)
    rewrite(folder / name, old, new)
    with pytest.raises((BadInput, Conflict), match=complaint):
        freeze(ledger, folder)


@pytest.mark.parametrize("seed", [None, 7])
def test_an_attempts_data_can_never_feed_a_calibration(ledger, folder, tmp_path, seed):
    frozen(ledger, folder)
    qualify(ledger, None, seed, imagined())
    copy = shutil.copytree(ledger.attempt_folder(1), tmp_path / "copy")
    with pytest.raises(Conflict, match="never feed"):
        read_calibration(ledger, copy)
    if seed:
        with pytest.raises(Conflict, match="never feed"):
            calibrated(ledger, tmp_path / "again", seed=seed)

    before = Journal(copy).plan_digest
    rewrite(copy / "plan.json", '"qualification"', '"calibration"')
    rewrite(copy / "journal.jsonl", before, digest(read_json((copy / "plan.json").read_bytes(), Plan, "The plan")))
    with pytest.raises(Conflict, match="belongs to attempt 1"):
        read_calibration(ledger, copy)
