"""What the real streams write through a sleep or a change of clock, and what scoring makes of it."""

import json
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from tests.support.recordings import new_recording, payloads, spooled
from tests.support.server import workprint
from workprint.recorder import spool
from workprint.recorder.desktop.apps import App
from workprint.recorder.desktop.presence import Presence


class Machine:
    def __init__(self, recording, monkeypatch):
        self.wall, self.monotonic, self.since_boot, self.typed = datetime(2026, 11, 3, 9, tzinfo=UTC), 0, 0, 0
        clocks = SimpleNamespace(monotonic=lambda: self.monotonic, time=lambda: self.wall.timestamp())
        monkeypatch.setattr(spool, "time", clocks)
        self.streams = self.beats, self.hooks, self.editor = [
            recording.open_stream(source) for source in ("desktop", "desktop", "ide")
        ]
        self.presence = Presence(self.hooks, self.since_boot)
        self.beats.emit("session.started")
        self.editor.emit("ide.document.opened", {"text": ""}, "file:main.py")

    def passes(self, seconds, monotonic_runs=True):
        self.wall += timedelta(seconds=seconds)
        self.since_boot += seconds
        self.monotonic += seconds * monotonic_runs

    def works(self, seconds):
        for _ in range(seconds):
            self.passes(1)
            self.presence.sample(self.since_boot, App("editor", "Code", True), 0)
            change = {"changes": [{"offset": self.typed, "text": "x"}], "change_source": "typing"}
            self.editor.emit("ide.document.changed", change, "file:main.py")
            self.typed += 1
            if self.typed % 15 == 0:
                self.beats.emit("session.heartbeat")


@pytest.mark.parametrize(
    ("slept", "monotonic_runs", "clock_set_by"),
    [
        pytest.param(2400, True, 0, id="sleep on Windows"),
        pytest.param(2400, False, 0, id="sleep on Linux and macOS"),
        pytest.param(0, True, -3600, id="clock set back"),
        pytest.param(0, True, 3600, id="clock set forward"),
        pytest.param(2400, False, -7200, id="woken with the clock set back"),
        pytest.param(2400, True, -7200, id="woken with the clock set back, on Windows"),
    ],
)
@pytest.mark.slow
def test_only_the_time_worked_counts(tmp_path, monkeypatch, slept, monotonic_runs, clock_set_by):
    recording = new_recording(tmp_path)
    machine = Machine(recording, monkeypatch)
    machine.works(100)
    machine.passes(slept, monotonic_runs)
    machine.wall += timedelta(seconds=clock_set_by)
    machine.works(100)
    machine.beats.emit("session.ended")
    for stream in machine.streams:
        stream.close()

    assert len(payloads(recording.spool, "os.suspended")) == bool(slept)
    (tmp_path / "session.json").write_text(json.dumps(spooled(recording.spool)))
    result = json.loads(workprint("score", tmp_path / "session.json", "--json").stdout)
    assert result["integrity"]["flags"] == []
    assert result["feature_vector"]["signal_values"]["session_duration"] == pytest.approx(200, abs=3)
    assert result["feature_vector"]["signal_values"]["idle_ratio"] == 0
