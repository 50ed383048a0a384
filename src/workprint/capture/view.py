"""Reads a run from disk into the protocol's records. Nothing here changes a run."""

import hashlib
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from filelock import FileLock, Timeout

from workprint.capture import wire
from workprint.capture.files import RunEnd, RunFiles, RunStart, record_path
from workprint.capture.receipts import State

Record = TypeVar("Record", wire.FrameRecord, wire.ResourceSample)


class ResourceMissing(Exception):
    """The run, position or frame is not there."""


class _RecordFolder(Generic[Record]):
    def __init__(self, folder: Path, shape: type[Record]) -> None:
        self._folder = folder
        self._shape: type[Record] = shape
        self._last = 0

    def has(self, sequence: int) -> bool:
        return record_path(self._folder, sequence).exists()

    def watermark(self) -> int:
        while self._last and self.has(self._last + 1):
            self._last += 1
        # The oldest records are deleted first. If the last one seen is gone, later ones may be too, so list the folder.
        if not self.has(self._last):
            self._last = max(self._last, *self._sequences_on_disk(), 0)
        return self._last

    def get(self, sequence: int) -> Record | None:
        try:
            record = msgspec.json.decode(record_path(self._folder, sequence).read_bytes(), type=self._shape)
        except (OSError, ValueError):
            return None
        return record if record.sequence == sequence else None

    def page(self, after: int, limit: int, watermark: int) -> tuple[list[Record], list[int]]:
        """The records that follow, and the sequence numbers among them that cannot be read."""
        found = {sequence: self.get(sequence) for sequence in range(after + 1, min(after + limit, watermark) + 1)}
        return [record for record in found.values() if record], [n for n, record in found.items() if not record]

    def gap_from(self, first: int, watermark: int) -> wire.FrameGap:
        return wire.FrameGap(first, min((n - 1 for n in self._sequences_on_disk() if n > first), default=watermark))

    def _sequences_on_disk(self) -> list[int]:
        return [int(path.stem) for path in self._folder.glob("*.json") if path.stem.isdecimal()]


class RunView:
    def __init__(self, data: Path, run_id: str) -> None:
        self.run_id = run_id
        self._files = RunFiles(data, run_id)
        self.start = msgspec.json.decode(self._files.start.read_bytes(), type=RunStart)
        self._frames = _RecordFolder(self._files.frames, wire.FrameRecord)
        self._samples = _RecordFolder(self._files.samples, wire.ResourceSample)
        self._updated_at = self.start.started_at
        self._end: RunEnd | None = None

    def status(self) -> wire.Status:
        state, marks = self._progress()
        stopped_at = self._end.stopped_at if self._end else None
        self._advance_updated_at(marks)
        return wire.Status(
            schema=wire.SESSION_SCHEMA,
            run_id=self.run_id,
            workload="desktop-capture",
            state=state,
            plane=self.start.plane,
            source=self.start.source,
            started_at=self.start.started_at,
            updated_at=max(self._updated_at, stopped_at or self._updated_at),
            stopped_at=stopped_at,
            available_evidence=wire.EVIDENCE,
            watermarks=wire.Watermarks(marks.frame, marks.sample),
            incomplete=False,
        )

    def is_quiet(self, after: wire.Position) -> bool:
        """Whether the run is going on, with nothing beyond this position yet."""
        return self._end is None and after == wire.Position(self._frames.watermark(), self._samples.watermark())

    def batch(self, after: wire.Position, limit: int) -> wire.EvidenceBatch:
        state, marks = self._progress()
        if after.frame > marks.frame or after.sample > marks.sample:
            raise ResourceMissing
        frames, bad_frames = self._frames.page(after.frame, limit, marks.frame)
        samples, bad_samples = self._samples.page(after.sample, limit, marks.sample)
        absent = [sequence for sequence in bad_frames if not self._frames.has(sequence)]
        return wire.EvidenceBatch(
            schema=wire.BATCH_SCHEMA,
            run_id=self.run_id,
            state=state,
            after=after,
            next=wire.Position(
                frames[-1].sequence if frames else after.frame, samples[-1].sequence if samples else after.sample
            ),
            watermarks=marks,
            frames=frames,
            samples=samples,
            frame_gaps=[self._frames.gap_from(first, marks.frame) for first in absent if first - 1 not in absent],
            incomplete_frames=[sequence for sequence in bad_frames if sequence not in absent],
            incomplete_samples=bad_samples,
            sample_tail_incomplete=False,
            sample_log_unavailable=False,
            incomplete=bool(bad_frames or bad_samples),
        )

    def image(self, sequence: int, sha256: str) -> bytes:
        record = self._frames.get(sequence)
        if not record or record.sha256 != sha256:
            raise ResourceMissing
        with self._files.image(sha256).open("rb") as file:
            png = file.read(min(record.size_bytes, wire.MAX_FRAME_BYTES) + 1)
        if hashlib.sha256(png).hexdigest() != sha256:
            raise ResourceMissing
        return png

    def _progress(self) -> tuple[State, wire.Position]:
        # The lock is checked before end.json is read, because the recorder writes that file before it unlocks.
        if not self._end and not self._is_recorder_running():
            self._end = self._read_end()
        if self._end:
            return self._end.state, self._end.totals
        state: State = "finalizing" if self._files.finalizing.exists() else "capturing"
        return state, wire.Position(self._frames.watermark(), self._samples.watermark())

    def _is_recorder_running(self) -> bool:
        if self._files.end.exists() or not self._files.lock.exists():
            return False
        try:
            with FileLock(self._files.lock, blocking=False):
                return False
        except Timeout:
            return True

    def _read_end(self) -> RunEnd:
        try:
            return msgspec.json.decode(self._files.end.read_bytes(), type=RunEnd)
        except (FileNotFoundError, ValueError):
            marks = wire.Position(self._frames.watermark(), self._samples.watermark())
            self._advance_updated_at(marks)
            return RunEnd("failed", self._updated_at, marks)

    def _advance_updated_at(self, marks: wire.Position) -> None:
        for record in (self._frames.get(marks.frame), self._samples.get(marks.sample)):
            if record:
                self._updated_at = max(self._updated_at, record.captured_at)
