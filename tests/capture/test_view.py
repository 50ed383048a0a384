"""What is written to disk, as the server presents it."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.capture_faults import tiny_png
from workprint.capture.files import record_path
from workprint.capture.view import ResourceMissing, RunView
from workprint.capture.wire import FrameGap, Position
from workprint.capture.writer import BLOCK_BYTES, RunWriter

START = Position(0, 0)


def stopped_run(data, frames=5):
    with RunWriter(data, "screen", 20) as run:
        for shade in range(frames):
            run.add_frame(tiny_png(shade), run.now())
    return run


def test_a_run_goes_from_capturing_to_stopped(data):
    with RunWriter(data, "screen", 20) as run:
        view = RunView(data, run.run_id)
        assert view.is_quiet(START)
        run.add_frame(tiny_png(1), run.now())
        assert not view.is_quiet(START)
        assert (view.status().state, view.status().stopped_at) == ("capturing", None)
    assert view.status().state == "stopped"
    assert view.batch(START, 12).next == view.batch(START, 12).watermarks == Position(1, 1)


def test_a_recorder_that_raises_has_failed(data):
    with pytest.raises(OSError, match="full"), RunWriter(data, "screen", 20) as run:
        raise OSError("full")
    assert RunView(data, run.run_id).status().state == "failed"


@pytest.mark.parametrize("lost", [(1, 2), (3, 3), (4, 5)])
def test_lost_frames_are_a_gap_even_at_the_end(data, lost):
    run = stopped_run(data)
    for sequence in {*lost}:
        record_path(run.files.frames, sequence).unlink()
    batch = RunView(data, run.run_id).batch(START, 12)
    assert (batch.frame_gaps, batch.incomplete) == ([FrameGap(*lost)], True)


def test_damaged_records_are_marked(data):
    run = stopped_run(data)
    record_path(run.files.frames, 2).write_text('{"sequence": 2, "capt')
    record_path(run.files.samples, 1).write_bytes(b"\xff")
    batch = RunView(data, run.run_id).batch(START, 12)
    assert (batch.incomplete_frames, batch.incomplete_samples, batch.incomplete) == ([2], [1], True)


def test_an_image_that_changed_on_disk_is_not_served(data):
    run = stopped_run(data)
    view = RunView(data, run.run_id)
    record = view.batch(START, 1).frames[0]
    run.files.image(record.sha256).write_bytes(tiny_png(99))
    with pytest.raises(ResourceMissing):
        view.image(1, record.sha256)


@settings(max_examples=20)
@given(st.lists(st.none() | st.integers(0, 5), min_size=1, max_size=80), st.integers(8, 30))
def test_disk_use_is_bounded_and_what_remains_is_whole(tmp_path_factory, steps, blocks):
    data = tmp_path_factory.mktemp("ring")
    with RunWriter(data, "screen", 20, max_bytes=blocks * BLOCK_BYTES) as run:
        view = RunView(data, run.run_id)
        run.add_frame(tiny_png(0), run.now())
        view.status()
        for shade in steps:
            run.add_sample() if shade is None else run.add_frame(tiny_png(shade), run.now())
            folders = (run.files.frames, run.files.samples, run.files.images)
            assert sum(len(list(os.scandir(folder))) for folder in folders) <= blocks
        assert view.status().watermarks.frame_sequence == run.frames
        for sequence in range(run.dropped_frames + 1, run.frames + 1):
            (record,) = view.batch(Position(sequence - 1, run.samples), 1).frames
            assert view.image(sequence, record.sha256)
        assert bool(view.batch(Position(0, run.samples), 12).frame_gaps) == bool(run.dropped_frames)
