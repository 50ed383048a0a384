"""Live runs: a real window, real capture, and an assistant in another process than the oracle's or behind HTTP."""

import base64
import hashlib
import io
import json
import re
import sys
import time
from itertools import pairwise

import psutil
import pytest
from PIL import Image

from tests.support import assist_endpoint
from tests.support.assist_endpoint import endpoint, streamed
from workprint.assist.assistants.identity import EndpointChoice, ProgramChoice
from workprint.assist.assistants.protocol import PROMPT
from workprint.assist.calibrating import calibrate
from workprint.assist.configuration import MODES, Setup
from workprint.assist.desktop.drawing import draw
from workprint.assist.desktop.ui_server import DONE
from workprint.assist.journal import RunJournal
from workprint.assist.measuring import measure
from workprint.assist.runner import WARM_UP
from workprint.assist.screens import NAMES
from workprint.assist.store import QualificationStore
from workprint.assist.workload import FAMILIES, scenario
from workprint.contract.errors import WorkprintError
from workprint.contract.settings import Settings

pytestmark = pytest.mark.slow

SEED, INTERVAL_MS = 8_675_309_424_242, 100
PROGRAM = assist_endpoint.__file__.replace("endpoint", "program")


def live(folder, samples, assistant, **settings):
    setup = Setup(assistant=assistant, interval_ms=INTERVAL_MS, **settings)
    store = QualificationStore(folder / "data")
    report = calibrate(
        store,
        folder / "run",
        setup,
        samples,
        SEED,
        lambda run, should_continue: measure(run, Settings(data=store.data), should_continue),
    )
    return report, RunJournal(folder / "run")


def program(log, *faults):
    return ProgramChoice((sys.executable, PROGRAM, f"log={log}", *faults))


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """Every family in every mode, with an endpoint that tries each action in turn, and some that are not approved."""
    actions = ["click North", "type 1234", "click Answer", "click West", "reveal state", "wait", "click South"]

    def answer(_):
        time.sleep(0.01)
        return streamed(f"state: Amber\naction: {actions[len(requests) % len(actions)]}")

    with endpoint(answer) as (url, requests):
        report, journal = live(tmp_path_factory.mktemp("served"), len(FAMILIES), EndpointChoice(url, "seer", {}))
    return report, journal, requests


def steps_in(journal, mode):
    for sample in journal.samples:
        if sample.mode == mode:
            yield from zip(scenario(SEED, sample.index).steps, sample.steps, strict=True)


def test_on_demand_asks_once_for_each_question(served):
    for _, record in steps_in(served[1], "on-demand"):
        assert [exchange.frame for exchange in record.exchanges] == [record.frame]


def test_periodic_asks_at_most_once_an_interval_whether_or_not_the_screen_changed(served):
    periodic = [sample for sample in served[1].samples if sample.mode == "periodic"]
    for sample in periodic:
        asked = [exchange.request_at for step in sample.steps for exchange in step.exchanges]
        began = min(asked[0], sample.steps[0].state_at)
        assert len(asked) <= (asked[-1] - began) / INTERVAL_MS + 2
    assert any(len(step.exchanges) > 1 for sample in periodic for step in sample.steps)


def test_continuous_asks_about_every_change_it_can_and_never_twice(served):
    for step, record in steps_in(served[1], "continuous"):
        frames = [exchange.frame for exchange in record.exchanges]
        assert len(set(frames)) == len(frames)
        assert len(frames) > 1 or not step.lead_in
        assert all(first.final_token_at <= second.request_at for first, second in pairwise(record.exchanges))


def test_the_five_moments_are_in_order_on_final_evidence(served):
    report, journal, _ = served
    steps = [step for sample in journal.samples for step in sample.steps if step.exchanges[-1].received]
    assert steps and report.evidence_final and report.harness_ms
    for step in steps:
        last = step.exchanges[-1]
        assert step.state_at < step.evidence_at < last.first_token_at <= last.final_token_at < last.action_at


def test_nothing_that_the_endpoint_received_gives_away_the_state_or_the_seed(served):
    report, journal, requests = served
    exchanges = [each for sample in journal.samples for step in sample.steps for each in step.exchanges]
    screens = [screen for index in range(15) for step in scenario(SEED, index).steps for screen in step.screens]
    drawn = {draw(screen).tobytes() for screen in (WARM_UP, *screens)}
    frames, remainders = [], set()
    for request in requests:
        picture = request["body"]["messages"][0]["content"][0]["image_url"]
        png = base64.b64decode(picture.pop("url").removeprefix("data:image/png;base64,"))
        frames.append(hashlib.sha256(png).hexdigest())
        opened = Image.open(io.BytesIO(png))
        assert opened.convert("L").tobytes() in drawn and not opened.text and not opened.info
        del request["headers"]["Content-Length"]
        remainders.add(json.dumps(request))
    assert frames[1:] == [each.frame for each in exchanges]

    # But for its frame, each request is one of three fixed texts: no id, counter or time could carry anything.
    assert len(remainders) == 3
    for text in remainders:
        secrets = [str(SEED), journal.plan_digest, report.sequence_digest, *NAMES, *FAMILIES.keys() - {"form"}]
        assert not [secret for secret in secrets if secret in text]


def test_a_right_and_a_wrong_action_get_the_same_tool_reply(served):
    answers = [(step, record.exchanges[-1]) for mode in MODES for step, record in steps_in(served[1], mode)]
    replies = {(answer.received == step.action, answer.tool_reply) for step, answer in answers if answer.received}
    assert replies - {(True, DONE)} == {(False, DONE)}


@pytest.fixture(scope="module")
def unreliable(tmp_path_factory):
    """Request 1 is the warm-up, and another follows each failure."""
    folder = tmp_path_factory.mktemp("unreliable")
    assistant = program(folder / "log", "2=crash", "4=hang", "6=babble", "8=flood")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORKPRINT_OPENAI_API_KEY", "sk-secret")
        report, journal = live(folder, 2, assistant, timeout_ms=4000)
    return report, journal, [json.loads(line) for line in (folder / "log").read_text().splitlines()]


def test_crashes_and_time_outs_are_counted_and_the_run_goes_on(unreliable):
    report, journal, _ = unreliable
    kinds = [sample.failure and sample.failure.kind for sample in journal.samples]
    assert kinds == ["crash", "timeout", "crash", "crash", None, None]
    assert "status 1. out of memory" in journal.samples[0].failure.detail
    assert "ran past" in journal.samples[3].failure.detail
    assert {mode.latency_ms["first_token"].p95.estimate for mode in report.modes.values()} == {4000}


def test_a_program_is_given_nothing_but_the_prompt_frames_and_tool_replies(unreliable):
    for given in unreliable[2]:
        assert given["request"].keys() == {"prompt", "png", "tool_reply"}
        assert given["request"]["prompt"] == PROMPT and given["request"]["tool_reply"] in (None, DONE)
        assert not [name for name in given["environment"] if re.match("WORKPRINT_|ASSIST_|DISPLAY", name)]
        assert str(SEED) not in json.dumps(given)


def test_no_program_is_left_running(unreliable):
    assert len({given["started_at"] for given in unreliable[2]}) == 5
    log = unreliable[2][0]["arguments"][1]
    assert not [each for each in psutil.process_iter(["cmdline"]) if log in (each.info["cmdline"] or ())]


def test_an_assistant_that_cannot_start_is_an_error_not_a_run_of_failures(tmp_path):
    with pytest.raises(WorkprintError, match=r"warm-up.*out of memory"):
        live(tmp_path, 1, program(tmp_path / "log", "1=crash"))
