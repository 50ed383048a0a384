"""Recorder, server and consumer as three processes, on a real X screen."""

import fcntl
import hashlib
import io
import json
import os
import select
import subprocess
import sys
import time

import pytest
from PIL import Image
from Xlib.display import Display

from tests.support.displays import x_server
from workprint.capture.files import RunFiles
from workprint.capture.local import local_access
from workprint.capture.reader import Reader
from workprint.capture.recording import Recording, Region
from workprint.contract.errors import WorkprintError
from workprint.png import write_png

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def screen():
    with x_server() as name:
        yield name


@pytest.fixture
def paint(screen):
    x = Display(screen)

    def fill(colour):
        x.screen().root.change_attributes(background_pixel=colour)
        x.screen().root.clear_area()
        x.sync()

    yield fill
    x.close()


def colour_of(png):
    return int.from_bytes(bytes(Image.open(io.BytesIO(png)).getpixel((5, 5))))


def workprint(*arguments):
    command = [sys.executable, "-m", "workprint", "capture", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_ten_seconds_of_a_changing_screen_arrive_whole(data, screen, paint):
    sequences = []
    with (
        Recording(data, display=screen) as recording,
        Reader(local_access(data, recording.run_id), on_frame=lambda frame: sequences.append(frame.sequence)) as reader,
    ):
        colour, end = 0, time.monotonic() + 10
        while time.monotonic() < end:
            paint(colour := colour + 0x010305 & 0xFFFFFF)
            frame = reader.newest(since=time.monotonic(), timeout=60)
            assert (colour_of(frame.png), frame.width, frame.height) == (colour, 1280, 720)
        assert reader.state == "capturing" and not reader.ended
        recording.stop()
        receipt = reader.wait(60)

    assert receipt.final and receipt.samples >= 3
    assert sequences == list(range(1, receipt.frames + 1))


def test_a_reader_waits_for_a_change_and_learns_that_the_recorder_was_killed_mid_frame(data, screen, paint):
    paint(0x112233)
    with (
        Recording(data, display=screen, region=Region(10, 20, 1270, 700), rate=50, unchanged_rate=5) as recording,
        Reader(local_access(data, recording.run_id)) as reader,
    ):
        before = reader.newest(timeout=60)
        assert reader.newest(after=before, timeout=60).sha256 == before.sha256
        assert reader.newest(after=before, changed=True, timeout=0.2) is None
        paint(0x445566)
        after = reader.newest(after=before, changed=True, timeout=60)
        assert (colour_of(after.png), after.width, after.height) == (0x445566, 1270, 700)

        # The next image's temporary file is made a pipe too small for it, so the recorder blocks halfway through.
        coming = hashlib.sha256(write_png(Image.new("RGB", (1270, 700), "#99aabb"), 8 << 20)).hexdigest()
        os.mkfifo(draft := RunFiles(data, recording.run_id).image(coming).with_suffix(".part"))
        pipe = os.open(draft, os.O_RDONLY | os.O_NONBLOCK)
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 4096)
        paint(0x99AABB)
        assert select.select([pipe], [], [], 60)[0]
        recording.process.kill()

        receipt = reader.wait(10)
    assert (receipt.outcome, receipt.reason) == ("incomplete", "capture_failed")
    assert os.read(pipe, 1 << 20).startswith(b"\x89PNG") and not draft.with_suffix(".png").exists()
    os.close(pipe)


def test_a_region_off_the_screen_is_refused_and_leaves_no_run(data, screen):
    with (
        pytest.raises(WorkprintError, match="1280 by 720"),
        Recording(data, display=screen, region=Region(1200, 0, 99, 9)),
    ):
        pass
    assert not data.exists()


def test_a_newcomer_records_and_reads_with_no_set_up(screen, paint, tmp_path, monkeypatch):
    monkeypatch.setenv("DISPLAY", screen)
    paint(0xABCDEF)
    recorded = workprint("record", "--seconds", 0.3)
    assert recorded.returncode == 0, recorded.stderr

    read = workprint("read", "--json", "--output", tmp_path / "out")
    assert read.returncode == 0, read.stderr
    receipt = json.loads(read.stdout)
    assert (receipt["run_id"], receipt["outcome"]) == (recorded.stdout.strip(), "final")
    assert json.loads((tmp_path / "out" / "receipt.json").read_text()) == receipt
    images = [path.read_bytes() for path in sorted((tmp_path / "out").glob("*.png"))]
    assert {colour_of(png) for png in images} == {0xABCDEF}
    digests = b"".join(hashlib.sha256(png).digest() for png in images)
    assert hashlib.sha256(digests).hexdigest() == receipt["evidence_sha256"]


def test_without_a_screen_the_recorder_says_so(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    refused = workprint("record", "--seconds", 1)
    assert refused.returncode == 1
    assert "--display" in refused.stderr and "Traceback" not in refused.stderr
