import json
import shutil

import pytest
from msgspec.structs import replace

from tests.support.assist_runs import SETUP, calibrated, frozen, imagined, reviewed
from workprint.assist.calibrating import calibrate, freeze, read_calibration
from workprint.assist.journal import RunJournal
from workprint.assist.qualifying import qualify
from workprint.assist.records import Plan
from workprint.calibration.procedure import digest
from workprint.contract.errors import BadInput, Conflict, NotFound, WorkprintError
from workprint.contract.reading import read_json


def rewrite(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_calibration_records_how_it_was_made_and_never_qualifies(store, folder):
    calibrated(store, folder, replace(SETUP, guest_image="image 7", host_reserve="2 cores"), seed=11)
    report = json.loads((folder / "report.json").read_text())
    assert (report["qualifying"], report["seed"], report["samples"]) == (False, 11, 5)
    assert list(report["modes"]) == ["on-demand", "periodic", "continuous"]
    setup, method = report["configuration"]["setup"], report["configuration"]["method"]
    assert (setup["guest_image"], setup["host_reserve"], method["workload_version"]) == ("image 7", "2 cores", 1)
    for mode in report["modes"].values():
        assert (
            mode["latency_ms"].keys() == method["latencies"].keys() and mode["rates"].keys() == method["rates"].keys()
        )


def test_an_interrupted_calibration_carries_on_where_it_stopped(store, folder):
    with pytest.raises(WorkprintError, match="same command again"):
        calibrated(store, folder, stop_after=7)
    with pytest.raises(Conflict, match="not finished"):
        read_calibration(store, folder)
    before = RunJournal(folder).samples
    report = calibrated(store, folder, takes_ms=lambda _: 300)
    assert RunJournal(folder).samples[:7] == before
    assert report.evidence_final and len(report.captures) == 2


@pytest.mark.parametrize(
    ("options", "name"),
    [({"samples": 6}, "samples"), ({"seed": 2}, "seed"), ({"setup": replace(SETUP, interval_ms=9)}, "interval_ms")],
)
def test_a_calibration_is_not_carried_on_with_other_settings(store, folder, options, name):
    calibrated(store, folder, seed=1)
    with pytest.raises(Conflict, match=name):
        calibrated(store, folder, **options)


def test_a_mistyped_assistant_can_be_corrected_in_the_same_folder(store, folder):
    def fails_its_warm_up(journal, should_continue):
        raise WorkprintError("no answer")

    with pytest.raises(WorkprintError):
        calibrate(store, folder, replace(SETUP, interval_ms=9), 5, None, fails_its_warm_up)
    assert calibrated(store, folder).configuration.setup == SETUP


def test_other_files_are_never_written_over(store, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(Conflict, match="other files"):
        calibrated(store, tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_a_review_records_who_approved_which_data_method_and_model(store, folder):
    review, report = reviewed(store, folder), read_calibration(store, folder)
    assert (review.reviewer, review.basis.data_digest) == ("Reviewer", report.data_digest)
    assert review.basis.method_digest == report.configuration.method_digest
    assert review.basis.model_digest == report.configuration.model.digest


def test_nothing_is_frozen_without_a_review(store, folder):
    calibrated(store, folder)
    with pytest.raises(NotFound, match="assist review"):
        freeze(store, folder)


def test_each_freeze_is_a_new_version(store, folder):
    first, second = frozen(store, folder), frozen(store, folder, "action=900")
    assert (first.version, second.version, second.previous) == (1, 2, digest(first))
    assert store.versions() == [first, second]


def test_data_that_changed_after_its_review_is_not_frozen(store, folder):
    reviewed(store, folder)
    rewrite(folder / "journal.jsonl", '"final_token_at":1110', '"final_token_at":1100')
    with pytest.raises(Conflict, match="does not agree"):
        freeze(store, folder)
    calibrated(store, folder)
    with pytest.raises(Conflict, match="data changed after Reviewer reviewed"):
        freeze(store, folder)


@pytest.mark.parametrize(
    ("name", "old", "new", "complaint"),
    [
        ("report.json", '"qualifying": false', '"qualifying": true', "does not agree"),
        ("review.json", '"name": "constant"', '"name": "blind"', "not about the calibration"),
        ("review.json", '"grounding": 0.5', '"grounding": 0.1', "above chance"),
    ],
)
def test_edited_files_are_not_frozen(store, folder, name, old, new, complaint):
    reviewed(store, folder)
    rewrite(folder / name, old, new)
    with pytest.raises((BadInput, Conflict), match=complaint):
        freeze(store, folder)


@pytest.mark.parametrize("seed", [None, 7])
def test_an_attempts_data_can_never_feed_a_calibration(store, folder, tmp_path, seed):
    frozen(store, folder)
    qualify(store, None, seed, imagined())
    copy = shutil.copytree(store.attempt_folder(1), tmp_path / "copy")
    with pytest.raises(Conflict, match="never feed"):
        read_calibration(store, copy)
    if seed:
        with pytest.raises(Conflict, match="never feed"):
            calibrated(store, tmp_path / "again", seed=seed)

    before = RunJournal(copy).plan_digest
    rewrite(copy / "plan.json", '"qualification"', '"calibration"')
    rewrite(copy / "journal.jsonl", before, digest(read_json((copy / "plan.json").read_bytes(), Plan, "The plan")))
    with pytest.raises(Conflict, match="belongs to attempt 1"):
        read_calibration(store, copy)
