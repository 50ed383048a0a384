"""The whole procedure, live, through the commands."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.assist_runs import calibrated, frozen
from tests.support.parts import eventually
from tests.support.server import workprint
from workprint.assist.assistants.identity import BuiltInChoice
from workprint.assist.calibrating import read_review
from workprint.assist.configuration import LATENCIES, MODES, RATES, Setup
from workprint.assist.journal import RunJournal

pytestmark = pytest.mark.slow

# Twenty times what the reference takes on an idle machine, so that a loaded one does not fail it.
LATENCY_MS = 3000
LIMITS = [f"{name}={LATENCY_MS}" for name in LATENCIES]


def setup(name, delay_ms=0):
    return Setup(assistant=BuiltInChoice(name, delay_ms), interval_ms=100)


def failed_checks(*arguments):
    done = workprint("assist", "qualify", "--json", *arguments, check=False)
    report = json.loads(done.stdout)
    assert (done.returncode, report["qualifying"], report["verdict"]["passing_modes"]) == (1, False, [])
    return {check["measure"] for check in report["verdict"]["checks"] if not check["passed"]}


def start(*arguments):
    command = [sys.executable, "-m", "workprint", "assist", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, process_group=0)


def has_a_sample(folder):
    return (folder / "journal.jsonl").exists() and RunJournal(folder).samples


def test_the_ocr_reference_qualifies_though_its_attempt_is_interrupted(store, folder):
    options = ["--assistant", "ocr", "--samples", 1, "--interval-ms", 100, "--output", folder]
    printed = workprint("assist", "calibrate", *options).stdout
    assert "not a qualifying run" in printed and "needs 59" in printed
    changes = [word for limit in LIMITS for word in ("--set", limit)]
    workprint("assist", "review", folder, "--reviewer", "Reviewer", "--percentile", 50, "--samples", 5, *changes)
    assert "version 1" in workprint("assist", "freeze", folder).stdout

    with start("qualify", "--seed", 2) as attempt:
        eventually(lambda: has_a_sample(store.attempt_folder(1)), 120)
        # As Ctrl-C does, to every process of the terminal.
        os.killpg(attempt.pid, signal.SIGINT)
        assert "Run qualify again to carry on" in attempt.communicate()[1]
    assert "Qualified in all three modes" in workprint("assist", "qualify").stdout

    report = json.loads((store.attempt_folder(1) / "report.json").read_text())
    assert report["qualifying"] and list(report["modes"]) == list(MODES) and len(report["captures"]) == 2
    assert [each["outcome"] for each in json.loads(workprint("assist", "attempts", "--json").stdout)] == ["qualified"]


def test_the_same_reference_slowed_down_fails_on_latency_alone(store, folder):
    frozen(store, folder, *LIMITS, setup=setup("ocr", LATENCY_MS), samples=5)
    assert failed_checks("--seed", 2) == set(LATENCIES)


@pytest.mark.parametrize("control", ["constant", "blind"])
def test_an_assistant_that_does_not_look_fails_on_its_answers(store, folder, control):
    frozen(store, folder, *LIMITS, *(f"{name}=75%" for name in RATES), setup=setup(control), samples=11)
    assert failed_checks() <= set(RATES)


@pytest.mark.parametrize("victim", ["harness", "recorder"])
def test_a_killed_attempt_is_void_and_leaves_nothing_running(store, folder, victim):
    frozen(store, folder, *LIMITS, setup=setup("constant"), samples=500)
    with start("qualify") as attempt:
        eventually(lambda: has_a_sample(store.attempt_folder(1)), 120)
        family = psutil.Process(attempt.pid).children(recursive=True)
        recorder = next(each for each in family if "workprint.capture.recording" in each.cmdline())
        (attempt if victim == "harness" else recorder).kill()
        errors = attempt.communicate()[1]
    eventually(lambda: not any(map(is_alive, family)))
    if victim == "harness":
        errors = workprint("assist", "qualify", check=False).stderr
    assert "Attempt 1 is void, because its screen evidence is not final" in errors


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_person_reviews_by_answering_and_silence_approves_nothing(store, folder):
    calibrated(store, folder)
    silent = workprint("assist", "review", folder, check=False, input="")
    assert silent.returncode == 1 and "--reviewer NAME" in silent.stderr and not (folder / "review.json").exists()

    answered = workprint("assist", "review", folder, input="grounding=10%\nperiodic.action=900\nRené Reviewer\n")
    review = read_review(folder)
    assert "above chance" in answered.stderr and review.reviewer == "René Reviewer"
    assert review.thresholds.thresholds.modes["periodic"].latency_ms["action"] == 900


def test_thresholds_can_be_taken_from_another_calibration(store, folder, tmp_path):
    first = frozen(store, tmp_path / "first", "action=777")
    calibrated(store, folder, takes_ms=lambda _: 5000)
    workprint("assist", "review", folder, "--like", tmp_path / "first", "--reviewer", "Reviewer")
    assert read_review(folder).thresholds.thresholds == first.review.thresholds.thresholds
