import json

import pytest

from tests.support.assist_runs import calibrated
from workprint.assist.journal import RunJournal, lock_folder
from workprint.contract.errors import BadInput, Conflict, NotFound, WorkprintError


def edit(folder, change):
    path = folder / "journal.jsonl"
    records = [json.loads(line) for line in path.read_text().splitlines()]
    change(records)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def answer(record):
    return record["steps"][0]["exchanges"][-1]


FAULTS = {
    "a dropped sample": (lambda records: records.pop(3), "out of turn"),
    "a repeated sample": (lambda records: records.insert(3, records[2]), "out of turn"),
    "another mode": (lambda records: records[1].update(mode="periodic"), "mode and scenario"),
    "another scenario": (lambda records: records[1].update(scenario="0" * 64), "mode and scenario"),
    "a dropped step": (lambda records: records[5]["steps"].pop(), "steps"),
    "a reply before its request": (lambda records: answer(records[1]).update(first_token_at=1), "moments"),
    "evidence before its state": (lambda records: records[1]["steps"][0].update(state_at=2000), "moments"),
    "a reply that never ended": (lambda records: answer(records[1]).update(final_token_at=None), "moments"),
    "an answer to another frame": (lambda records: answer(records[1]).update(frame="0" * 64), "moments"),
    "a sample with no capture": (lambda records: records.pop(0), "outside its capture"),
    "a sample after its capture": (lambda records: records.insert(-1, records.pop()), "outside its capture"),
    "another capture's receipt": (lambda records: records[-1]["receipt"].update(run_id="x"), "receipt"),
    "a word for a number": (lambda records: records[1].update(index="first"), "Line 2 .* not valid"),
    "an unknown field": (lambda records: records[1].update(passed=True), "unknown field"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_malformed_or_inconsistent_record_is_rejected(store, folder, fault):
    change, complaint = FAULTS[fault]
    calibrated(store, folder)
    edit(folder, change)
    with pytest.raises(BadInput, match=complaint):
        RunJournal(folder)


def test_records_of_two_runs_cannot_be_mixed_even_with_one_seed(store, folder, tmp_path):
    calibrated(store, folder, seed=7)
    calibrated(store, tmp_path / "other", seed=7)
    theirs = json.loads((tmp_path / "other/journal.jsonl").read_text().splitlines()[2])
    edit(folder, lambda records: records.__setitem__(2, theirs))
    with pytest.raises(BadInput, match=r"Record 3 .* another run"):
        RunJournal(folder)


def test_a_run_of_another_workload_version_is_rejected(store, folder, monkeypatch):
    calibrated(store, folder)
    monkeypatch.setattr("workprint.assist.workload.VERSION", 2)
    with pytest.raises(Conflict, match="workload_version"):
        RunJournal(folder)


def test_files_saved_on_windows_read_the_same(store, folder):
    digest = calibrated(store, folder).data_digest
    for path in (folder / "plan.json", folder / "journal.jsonl"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert RunJournal(folder).data_digest == digest


def test_a_record_cut_off_by_a_crash_is_measured_again(store, folder):
    with pytest.raises(WorkprintError, match="Stopped after 4 of 15"):
        calibrated(store, folder, stop_after=4, ending=None)
    path = folder / "journal.jsonl"
    path.write_bytes(path.read_bytes()[:-40])
    assert len(RunJournal(folder).samples) == 3
    report = calibrated(store, folder)
    assert RunJournal(folder).is_complete
    assert not report.evidence_final and any("cut off" in caution for caution in report.cautions)


def test_a_folder_with_no_run_says_what_to_do(tmp_path):
    with pytest.raises(NotFound, match="assist calibrate"):
        RunJournal(tmp_path)


def test_two_commands_cannot_write_one_run(store, folder):
    with lock_folder(folder), pytest.raises(Conflict, match="at work"):
        calibrated(store, folder)
