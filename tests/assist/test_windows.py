"""The workload and its harness under Windows Python, in Wine."""

import json

from tests.support.wine import windows_path
from workprint.assist.journal import RunJournal
from workprint.assist.screens import Action
from workprint.assist.workload import sequence_digest


def test_a_seed_gives_the_same_sequence_as_on_linux(windows_python):
    code = "from workprint.assist.workload import sequence_digest; print(sequence_digest(2**53 - 1, 2000))"
    assert windows_python.run("-c", code).strip() == sequence_digest(2**53 - 1, 2000)


def test_a_calibration_runs_takes_clicks_and_does_not_claim_windows(windows_python, display, tmp_path):
    options = ["--assistant", "constant", "--samples", "1", "--seed", "4", "--output", windows_path(tmp_path / "run")]
    report = json.loads(windows_python.run("-m", "workprint", "assist", "calibrate", "--json", *options))
    assert report["evidence_final"] and report["sequence_digest"] == sequence_digest(4, 3)
    assert report["system"].startswith("Wine") and not report["configuration"]["system"]["windows_11"]
    received = [step.exchanges[-1].received for sample in RunJournal(tmp_path / "run").samples for step in sample.steps]
    assert received == [Action("click", "North")] * 3
