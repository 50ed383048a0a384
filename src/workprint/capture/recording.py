"""Records frames and resource samples into a run, here or in a process of its own."""

import math
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Self

import msgspec

from workprint.capture.screen import Grab, Region, open_screen
from workprint.capture.writer import DEFAULT_MAX_BYTES, RunWriter
from workprint.contract.errors import WorkprintError

__all__ = ["Recording", "Region", "record"]

# Samples also show a reader that the run is alive while the screen does not change.
SAMPLE_SECONDS = 1.0
# Each run's size is limited but their number is not, so recording stops before the disk is full.
MIN_FREE_DISK_BYTES = 256 << 20
STOP_SECONDS = 30


def record(run: RunWriter, grab: Grab, stop: threading.Event, seconds: float = math.inf) -> None:
    """Grabs at the run's rate until `stop` is set or the time is up, and at least once."""
    next_grab = next_sample = time.perf_counter()
    end = next_grab + seconds
    while True:
        if time.perf_counter() >= next_grab:
            moment = run.now()
            for png in grab():
                run.add_frame(png, moment)
            # Catch up by one grab at most. Catching up after a long stall would give a burst of equal frames.
            next_grab = max(next_grab + 1 / run.rate, time.perf_counter() - 1 / run.rate)
        if time.perf_counter() >= next_sample:
            if shutil.disk_usage(run.files.folder).free < MIN_FREE_DISK_BYTES:
                raise WorkprintError("The disk is nearly full, so recording stopped. Make room and record again.")
            run.add_sample()
            next_sample = time.perf_counter() + SAMPLE_SECONDS
        if stop.wait(min(next_grab, next_sample, end) - time.perf_counter()) or time.perf_counter() >= end:
            return


class _RecorderOptions(msgspec.Struct):
    data: str
    display: str | None
    region: Region | None
    rate: float
    unchanged_rate: float | None
    max_bytes: int


class Recording:
    """Records the screen in another process, from the first frame until `stop`, or until this process ends."""

    run_id: str

    def __init__(
        self,
        data: Path,
        *,
        display: str | None = None,
        region: Region | None = None,
        rate: float = 20,
        unchanged_rate: float | None = None,
        max_bytes: int = DEFAULT_MAX_BYTES,
    ) -> None:
        self._options = _RecorderOptions(str(data), display, region, rate, unchanged_rate, max_bytes)

    def __enter__(self) -> Self:
        command = [sys.executable, "-P", "-m", __name__, msgspec.json.encode(self._options).decode()]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        assert self.process.stdout
        word, _, rest = self.process.stdout.readline().strip().partition(" ")
        if word != "recording":
            self.stop()
            raise WorkprintError(rest or "The screen recorder ended before its first frame.")
        self.run_id = rest
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def stop(self) -> None:
        """Returns once the run has ended. A recorder that hangs is killed, and its run is failed."""
        if self.process.returncode is None:
            try:
                self.process.communicate(timeout=STOP_SECONDS)
            except subprocess.TimeoutExpired:
                self.process.kill()
                self.process.communicate()


def _run_recorder(options: _RecorderOptions) -> None:
    stop = threading.Event()

    def stop_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop.set()

    # The parent gets Ctrl-C too, and stops this process by closing its stdin.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with (
        open_screen(options.display, options.region, options.unchanged_rate) as grab,
        RunWriter(Path(options.data), "screen", options.rate, options.max_bytes) as run,
    ):
        record(run, grab, stop, seconds=0)
        print("recording", run.run_id, flush=True)
        # Started after the first grab, because on Windows a pending read of stdin can block loading a library.
        threading.Thread(target=stop_with_parent, daemon=True).start()
        record(run, grab, stop)


if __name__ == "__main__":
    try:
        _run_recorder(msgspec.json.decode(sys.argv[1], type=_RecorderOptions))
    except (WorkprintError, OSError) as failure:
        sys.stdout.buffer.write(f"failed {failure}\n".encode(errors="replace"))
        sys.exit(1)
