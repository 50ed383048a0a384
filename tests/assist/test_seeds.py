"""A program under test cannot work out the answers from what the harness keeps."""

import json
import os
import re
import sys

import pytest

from tests.support.assist_runs import frozen, imagined
from workprint.assist.assistants.identity import ProgramChoice
from workprint.assist.calibrating import calibrate, read_calibration
from workprint.assist.configuration import Setup
from workprint.assist.journal import RunJournal
from workprint.assist.measuring import measure
from workprint.assist.qualifying import qualify
from workprint.contract.errors import Conflict, WorkprintError
from workprint.contract.settings import load_settings

pytestmark = pytest.mark.slow

# At each request it logs the text of the harness's records, and whether it can see the harness's process.
READS_THE_RECORDS = """
import json, os, pathlib, sys
log, harness, *folders = (word.removeprefix("=") for word in sys.argv[1:])
for line in sys.stdin:
    texts = [file.read_text() for folder in folders for file in pathlib.Path(folder).rglob("*.json*")]
    with open(log, "a") as file:
        print(json.dumps({"records": "".join(texts), "harness": os.path.exists(f"/proc/{harness}")}), file=file)
    print(json.dumps({"text": "state: Amber\\naction: click North", "done": True}), flush=True)
"""


@pytest.fixture
def setup(store, folder, tmp_path):
    # With "=" in front, the log is not taken for one of the model's files.
    words = (sys.executable, "-c", READS_THE_RECORDS, f"={tmp_path / 'log'}", os.getpid(), store.data, folder)
    return Setup(assistant=ProgramChoice(tuple(map(str, words))), interval_ms=100)


@pytest.fixture
def without_sandbox(tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions to create a namespace' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")


def live(journal, should_continue):
    measure(journal, load_settings(), should_continue)


def logged(tmp_path):
    return [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]


def test_in_the_sandbox_a_program_sees_neither_the_records_nor_the_harness(store, folder, setup, tmp_path):
    report = calibrate(store, folder, setup, 1, 8_675_309, live)
    assert {(seen["records"], seen["harness"]) for seen in logged(tmp_path)} == {("", False)}
    assert [capture.sandboxed for capture in report.captures] == [True]
    assert not [caution for caution in report.cautions if "sandbox" in caution]


def test_without_one_the_disk_holds_only_the_seeds_of_scenarios_that_are_over(
    store, folder, setup, tmp_path, without_sandbox
):
    frozen(store, folder, setup=setup, samples=500)
    calibration_seeds = {sample.seed for sample in RunJournal(folder).samples}
    for stop_after in (2, 4):
        with pytest.raises(WorkprintError, match=f"stopped after {stop_after} "):
            qualify(store, None, None, lambda run, _, n=stop_after: live(run, lambda so_far: len(so_far.samples) < n))

    seeds = [sample.seed for sample in RunJournal(store.attempt_folder(1)).samples]
    # The first request of each sitting is the warm-up.
    over = [0]
    for index, sample in enumerate(RunJournal(store.attempt_folder(1)).samples):
        over += [index] * ((index == 2) + sum(len(step.exchanges) for step in sample.steps))
    for count, seen in zip(over, logged(tmp_path), strict=True):
        found = set(map(int, re.findall(r'seed": ?(\d+)', seen["records"])))
        assert found - calibration_seeds == set(seeds[:count])
    assert len(set(seeds)) == 4


def test_without_one_the_report_says_so_and_a_given_seed_is_refused(store, folder, setup, tmp_path, without_sandbox):
    report = calibrate(store, tmp_path / "live", setup, 1, None, live)
    assert report.seed is None and "ran without a sandbox" in " ".join(report.cautions)
    assert "a fresh seed for each scenario" in (tmp_path / "live/report.html").read_text()
    frozen(store, folder, setup=setup)
    with pytest.raises(Conflict, match="Leave out --seed"):
        qualify(store, None, 7, imagined())


def test_a_programs_calibration_carries_on_after_a_crash_with_the_samples_it_had(store, folder, setup):
    with pytest.raises(WorkprintError, match="Stopped after 4"):
        calibrate(store, folder, setup, 5, None, imagined(stop_after=4, ending=None))
    before = RunJournal(folder).samples
    calibrate(store, folder, setup, 5, None, imagined())
    assert RunJournal(folder).samples[:4] == before
    assert {mode.rates["completion"].estimate for mode in read_calibration(store, folder).modes.values()} == {1}
