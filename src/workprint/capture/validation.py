"""Checks each answer of a capture server against the protocol and its earlier answers. No I/O, and constant memory."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from workprint.capture import wire
from workprint.capture.receipts import CaptureError, State, require
from workprint.contract.errors import BadInput
from workprint.png import PngMetadata, check_png

_STATE_ORDER = {"capturing": 0, "finalizing": 1, "stopped": 2, "failed": 2}


class RunValidator:
    """Each check raises CaptureError, after which the validator must not be used again."""

    def __init__(self, run_id: str, workloads: Sequence[str]) -> None:
        self.run_id = run_id
        self.status: wire.Status | None = None
        self.state: State | None = None
        self.watermarks = wire.Position(0, 0)
        # Everything up to here is verified and admitted.
        self.cursor = wire.Position(0, 0)
        self.evidence = hashlib.sha256()
        self._workloads = workloads
        self._last_frame: datetime | None = None
        self._last_sample: datetime | None = None
        # Frames fetched ahead of the cursor, to skip a backlog. They must be unchanged when the cursor reaches them.
        self._ahead: dict[int, wire.FrameRecord] = {}

    @property
    def finished(self) -> bool:
        return self.status is not None and self.status.state == "stopped" and self.cursor == self.watermarks

    def check_status(self, status: wire.Status) -> None:
        require(status.run_id == self.run_id, "other_run")
        require(status.available_evidence == wire.EVIDENCE, "schema_drift")
        require((status.stopped_at is not None) == (status.state in ("stopped", "failed")), "malformed")
        if before := self.status:
            require(_identity(status) == _identity(before), "identity_changed")
        require(status.workload in self._workloads, "workload_not_allowed")
        self._advance(status.state, wire.Position(status.watermarks.frame_sequence, status.watermarks.sample_sequence))
        require(status.updated_at >= (before.updated_at if before else status.started_at), "stale")
        require((status.stopped_at or status.started_at) >= status.started_at, "stale")
        self.status = status
        require(status.state != "failed", "capture_failed")
        require(not status.incomplete, "damaged")

    def check_batch(self, batch: wire.EvidenceBatch, after: wire.Position, limit: int) -> None:
        """Checks the answer to a read from `after`, which is the cursor or lies ahead of it."""
        require(batch.run_id == self.run_id, "other_run")
        require(batch.after == after, "cursor_mismatch")
        require(max(len(batch.frames), len(batch.samples)) <= limit, "overflow")
        self._advance(batch.state, batch.watermarks)
        damaged = any(
            (
                batch.incomplete_frames,
                batch.incomplete_samples,
                batch.sample_tail_incomplete,
                batch.sample_log_unavailable,
            )
        )
        require(batch.incomplete == (damaged or bool(batch.frame_gaps)), "malformed")
        require(batch.state != "failed", "capture_failed")
        require(not batch.frame_gaps, "gap")
        require(not damaged, "damaged")
        self._check_stream(batch.frames, after.frame, batch.next.frame, batch.watermarks.frame, self._last_frame)
        self._check_stream(batch.samples, after.sample, batch.next.sample, batch.watermarks.sample, self._last_sample)
        for record in batch.frames:
            require(record.size_bytes <= wire.MAX_FRAME_BYTES, "overflow")
            require(record.uri == wire.frame_uri(self.run_id, record.sequence, record.sha256), "frame_mismatch")
            require(self._ahead.get(record.sequence, record) == record, "frame_mismatch")

    def admit_ahead(self, record: wire.FrameRecord) -> None:
        self._ahead[record.sequence] = record

    def admit_frame(self, record: wire.FrameRecord) -> None:
        self.cursor = wire.Position(record.sequence, self.cursor.sample)
        self.evidence.update(bytes.fromhex(record.sha256))
        self._last_frame = record.captured_at
        self._ahead.pop(record.sequence, None)

    def admit_sample(self, sample: wire.ResourceSample) -> None:
        self.cursor = wire.Position(self.cursor.frame, sample.sequence)
        self._last_sample = sample.captured_at

    def _advance(self, state: State, marks: wire.Position) -> None:
        if self.state not in (None, state):
            require(_STATE_ORDER[state] > _STATE_ORDER[self.state], "lifecycle_reversed")
        require(marks.frame >= self.watermarks.frame and marks.sample >= self.watermarks.sample, "stale")
        require(self.state != "stopped" or marks == self.watermarks, "grew_after_stop")
        self.state, self.watermarks = state, marks

    def _check_stream(
        self,
        records: Sequence[wire.FrameRecord | wire.ResourceSample],
        after: int,
        next_cursor: int,
        watermark: int,
        latest: datetime | None,
    ) -> None:
        assert self.status
        sequences = [record.sequence for record in records]
        require(len(set(sequences)) == len(sequences) and all(number > after for number in sequences), "duplicate")
        require(sequences == sorted(sequences), "reordered")
        last = sequences[-1] if sequences else after
        require(last == after + len(sequences), "gap")
        require(next_cursor == last <= watermark and (sequences or last == watermark), "cursor_mismatch")
        times = [record.captured_at for record in records]
        require(all(time >= self.status.started_at for time in times), "stale")
        require(all(a <= b for a, b in pairwise([latest or self.status.started_at, *times])), "reordered")


def check_image(record: wire.FrameRecord, png: bytes) -> PngMetadata:
    require(len(png) == record.size_bytes and hashlib.sha256(png).hexdigest() == record.sha256, "frame_mismatch")
    try:
        return check_png(png)
    except BadInput:
        raise CaptureError("bad_png") from None


def _identity(status: wire.Status) -> tuple[object, ...]:
    return status.workload, status.plane, status.source, status.started_at
