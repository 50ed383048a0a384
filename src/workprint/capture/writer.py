"""Writes a run's frames and samples to disk."""

import hashlib
import sys
import time
import uuid
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import TracebackType
from typing import Literal, Self

import msgspec
from filelock import FileLock

from workprint.capture import wire
from workprint.capture.files import RunEnd, RunFiles, RunStart, record_path, write_atomically
from workprint.capture.local import issue_grant
from workprint.capture.resources import ResourceSampler
from workprint.contract.settings import private_folder

DEFAULT_MAX_BYTES = 1 << 30
# Even a small file takes a whole block of the disk.
BLOCK_BYTES = 4096


class RunWriter:
    """A new run with its grant. It ends as stopped, or as failed if its `with` block raises.

    Past `max_bytes` the oldest records are deleted, so a run has no limit of length if its reader keeps up.
    """

    def __init__(self, data: Path, source: str, rate: float, max_bytes: int = DEFAULT_MAX_BYTES) -> None:
        self.run_id = str(uuid.uuid4())
        self.frames = self.samples = self.dropped_frames = 0
        self.files = RunFiles(data, self.run_id)
        self.rate = rate
        self._data = data
        self._max_bytes = max_bytes
        self._dropped_samples = self._used_bytes = 0
        self._ended = False
        self._frames_per_image: Counter[str] = Counter()
        self._lock = FileLock(self.files.lock, thread_local=False)
        self._sampler = ResourceSampler()
        self._started_counter = time.perf_counter()
        plane: wire.Plane = "WIN" if sys.platform == "win32" else "LINUX"
        self._start = RunStart(plane=plane, source=source, started_at=datetime.now(UTC), rate=rate)

    def __enter__(self) -> Self:
        private_folder(self._data, "capture")
        for folder in (self.files.frames, self.files.samples, self.files.images):
            folder.mkdir(parents=True)
        self._lock.acquire()
        write_atomically(self.files.start, msgspec.json.encode(self._start))
        issue_grant(self._data, self.run_id)
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, trace: TracebackType | None) -> None:
        try:
            if kind is None:
                self.stop()
            else:
                # On a full disk this fails too. Readers take a released lock with no end.json for a failed run.
                with suppress(OSError):
                    self._end("failed")
        finally:
            self._lock.release()

    def stop(self) -> None:
        if not self._ended:
            self.files.finalizing.touch()
            self.add_sample()
            self._end("stopped")

    def now(self) -> datetime:
        """The start time plus a monotonic count, so that setting the system clock back cannot reorder the run."""
        return self._start.started_at + timedelta(seconds=time.perf_counter() - self._started_counter)

    def add_frame(self, png: bytes, captured_at: datetime) -> None:
        sha256 = hashlib.sha256(png).hexdigest()
        if not self._frames_per_image[sha256]:
            write_atomically(self.files.image(sha256), png)
            self._used_bytes += _on_disk(len(png))
        self._frames_per_image[sha256] += 1
        sequence = self.frames + 1
        uri = wire.frame_uri(self.run_id, sequence, sha256)
        self._add(self.files.frames, wire.FrameRecord(sequence, captured_at, len(png), sha256, uri))
        self.frames = sequence
        self._trim()

    def add_sample(self) -> None:
        self._add(self.files.samples, self._sampler.sample(self.samples + 1, self.now()))
        self.samples += 1
        self._trim()

    def _add(self, folder: Path, record: wire.FrameRecord | wire.ResourceSample) -> None:
        write_atomically(record_path(folder, record.sequence), msgspec.json.encode(record))
        self._used_bytes += BLOCK_BYTES

    def _end(self, state: Literal["stopped", "failed"]) -> None:
        if not self._ended:
            end = RunEnd(state, self.now(), wire.Position(self.frames, self.samples))
            write_atomically(self.files.end, msgspec.json.encode(end))
            self._ended = True

    def _trim(self) -> None:
        # Windows cannot delete a file while a server is reading it. The next record tries again.
        with suppress(PermissionError):
            while self._used_bytes > self._max_bytes:
                spare_frames = self.frames - self.dropped_frames - 1
                spare_samples = self.samples - self._dropped_samples - 1
                # Frames and samples are deleted in proportion. The newest of each stays, to show how far the run got.
                if spare_frames > 0 and spare_frames * self.samples >= spare_samples * self.frames:
                    self._drop_frame()
                elif spare_samples > 0:
                    record_path(self.files.samples, self._dropped_samples + 1).unlink()
                    self._dropped_samples += 1
                    self._used_bytes -= BLOCK_BYTES
                else:
                    return

    def _drop_frame(self) -> None:
        path = record_path(self.files.frames, self.dropped_frames + 1)
        record = msgspec.json.decode(path.read_bytes(), type=wire.FrameRecord)
        last_use = self._frames_per_image[record.sha256] == 1
        if last_use:
            self.files.image(record.sha256).unlink(missing_ok=True)
        path.unlink()
        self.dropped_frames += 1
        self._used_bytes -= BLOCK_BYTES + (_on_disk(record.size_bytes) if last_use else 0)
        self._frames_per_image[record.sha256] -= 1
        if last_use:
            del self._frames_per_image[record.sha256]


def _on_disk(size: int) -> int:
    return -(-size // BLOCK_BYTES) * BLOCK_BYTES
