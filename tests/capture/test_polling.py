"""Polling and validation, with the run changing between any two reads."""

import asyncio
import base64
import json
import re
from unittest import mock
from uuid import uuid4

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tests.support.capture_faults import FAULTS, RUN, Run, as_text, tiny_png
from workprint.capture.grants import RunAccess, seal
from workprint.capture.local import own_contract
from workprint.capture.polling import Listeners, RunPoller
from workprint.capture.receipts import CaptureError
from workprint.contract.signing import SigningKey

KEY, MACHINE, CONTRACT = SigningKey.generate(), uuid4(), own_contract()
ACCESS = RunAccess(
    contract=CONTRACT, sealed=seal(KEY, CONTRACT, RUN, MACHINE), issuer=KEY.public, machine=MACHINE, command=()
)


class Reading:
    """A consumer that makes one read each time it is told to."""

    def __init__(self, run):
        self.run = run
        self.frames, self.newest, self.faults, self.spoiled = [], [], [], False
        self.poller = RunPoller(ACCESS, Listeners(self.frames.append, lambda _: None, self.newest.append), 1e9)
        self.loop = asyncio.new_event_loop()
        self.turn = asyncio.Semaphore(0)
        self.task = self.loop.create_task(self.poller.follow(self))

    async def image(self, uri):
        await self.turn.acquire()
        kind, content = self.run.answer(uri)
        for name in self.faults:
            if FAULTS[name][1] == kind:
                try:
                    content = FAULTS[name][2](content)
                except (LookupError, ValueError):
                    continue
                self.spoiled = True
                self.faults.remove(name)
                break
        return content

    async def text(self, uri):
        return as_text(await self.image(uri))

    def step(self, reads):
        async def allow():
            for _ in range(reads):
                if not self.task.done():
                    self.turn.release()
                    for _ in range(4):
                        await asyncio.sleep(0)

        with mock.patch("workprint.capture.polling.IDLE_POLL_SECONDS", 0):
            self.loop.run_until_complete(allow())

    def end(self):
        """Cancels what is left, and gives the receipt."""
        self.task.cancel()
        try:
            self.loop.run_until_complete(self.task)
        except CaptureError as refusal:
            return self.poller.receipt(refusal.reason)
        except asyncio.CancelledError:
            return self.poller.receipt("cancelled")
        finally:
            self.loop.close()
        return self.poller.receipt(None)


class AnyOrderOfFaults(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.run = Run()
        self.reading = Reading(self.run)

    @initialize(frames=st.integers(0, 30), samples=st.integers(0, 15))
    def start(self, frames, samples):
        self.record(frames, samples)

    @precondition(lambda self: self.run.state in ("capturing", "finalizing"))
    @rule(frames=st.integers(0, 15), samples=st.integers(0, 3))
    def record(self, frames, samples):
        self.run.images += [tiny_png(len(self.run.images) + n) for n in range(frames)]
        self.run.samples += samples

    @precondition(lambda self: self.run.state in ("capturing", "finalizing"))
    @rule(state=st.sampled_from(["stopped", "finalizing", "failed"]))
    def move_on(self, state):
        self.run.state = state

    @rule(name=st.sampled_from(list(FAULTS)))
    def spoil_one_answer(self, name):
        self.reading.faults.append(name)

    @rule(reads=st.integers(1, 20))
    def read(self, reads):
        self.reading.step(reads)

    @invariant()
    def only_true_frames_are_admitted(self):
        assert [frame.png for frame in self.reading.frames] == self.run.images[: len(self.reading.frames)]
        assert all(frame.png == self.run.images[frame.sequence - 1] for frame in self.reading.newest)

    @invariant()
    def a_running_capture_is_not_final(self):
        if self.reading.task.done() and not self.reading.task.exception():
            assert self.run.state == "stopped"

    def teardown(self):
        # Whatever went before, the server now behaves, and the consumer gets every chance to finish.
        self.reading.faults.clear()
        if self.run.state != "failed":
            self.run.state = "stopped"
        self.reading.step(10_000)
        receipt = self.reading.end()
        whole = self.run.state == "stopped" and bool(self.run.images and self.run.samples)
        assert receipt.final == (whole and not self.reading.spoiled)
        if receipt.final:
            assert (len(self.reading.frames), receipt.samples) == (len(self.run.images), self.run.samples)


TestAnyOrderOfFaults = AnyOrderOfFaults.TestCase
TestAnyOrderOfFaults.settings = settings(max_examples=300, stateful_step_count=15)


def test_a_live_reader_gets_the_newest_frame_first_and_the_backlog_after():
    run = Run(frames=5000, samples=1)
    reading = Reading(run)
    reading.step(3)
    assert [frame.sequence for frame in reading.newest] == [5000]
    assert reading.frames == []

    run.images.append(tiny_png(7))
    reading.step(16)
    assert [frame.sequence for frame in reading.newest] == [5000, 5001]

    run.state = "stopped"
    reading.step(10_000)
    assert reading.end().final
    assert [frame.sequence for frame in reading.frames] == list(range(1, 5002))


def test_a_frame_shown_early_must_be_the_one_in_the_record():
    run = Run(frames=40, samples=1)
    reading = Reading(run)
    reading.step(3)
    run.images[39] = tiny_png(200)
    run.state = "stopped"
    reading.step(100)
    assert reading.end().reason == "frame_mismatch"


@pytest.mark.parametrize("stream", ["frames", "samples"])
def test_time_may_not_run_backwards_between_batches(stream):
    class SetBack(Run):
        def batch(self, frame, sample, limit):
            batch = super().batch(frame, sample, limit)
            if frame:
                batch[stream][0]["capturedAt"] = self.record(1)["capturedAt"]
            return batch

    reading = Reading(SetBack(frames=13, samples=13, state="stopped"))
    reading.step(100)
    assert reading.end().reason == "reordered"


def test_the_example_in_the_protocol_verifies(shared):
    page = (shared / "capture-protocol.md").read_text()
    example = re.search(r"```json\n(.*?)```", page, re.DOTALL)[1]
    png = base64.b64decode(re.search(r"Its `blob`: `(.*?)`", page)[1])

    class Example(Run):
        def answer(self, uri):
            kind, content = super().answer(uri)
            return kind, {"batch": example, "frame": png}.get(kind, content)

    reading = Reading(Example(frames=1, samples=1, state="stopped"))
    reading.step(3)
    assert reading.end().final
    assert [frame.sha256 for frame in reading.frames] == [json.loads(example)["frames"][0]["sha256"]]
