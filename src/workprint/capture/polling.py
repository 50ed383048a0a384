"""Polls a capture server until a run ends, verifies each record, passes it on, and writes the receipt."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import anyio

from workprint.capture import wire
from workprint.capture.grants import RunAccess
from workprint.capture.receipts import INCOMPLETE, REJECTED, CaptureReceipt, Frame, Outcome, require
from workprint.capture.validation import RunValidator, check_image

# The wait after a poll that found nothing new, so that a server without long polling is not polled in a busy loop.
IDLE_POLL_SECONDS = 0.02


class ResourceClient(Protocol):
    async def text(self, uri: str) -> str: ...

    async def image(self, uri: str) -> bytes: ...


@dataclass
class Listeners:
    # Every frame and every sample, in order.
    frame: Callable[[Frame], None]
    sample: Callable[[wire.ResourceSample], None]
    # Each frame that is newer than all before it. These may skip ahead of `frame`.
    newest: Callable[[Frame], None]


class RunPoller:
    def __init__(self, access: RunAccess, listeners: Listeners, stall_seconds: float) -> None:
        self.validator = RunValidator(access.run_id, access.pin.workloads)
        self._access = access
        self._listeners = listeners
        self._stall_seconds = stall_seconds
        self._connected = False
        self._newest: Frame | None = None
        self._epoch = time.time() - time.monotonic()

    async def follow(self, server: ResourceClient) -> None:
        """Returns once the run has stopped and is verified in full. Otherwise raises CaptureError, with no retry."""
        self._connected = True
        last_progress = time.monotonic()
        while not self.validator.finished:
            started, cursor = time.monotonic(), self.validator.cursor
            await self._poll(server)
            if self.validator.cursor != cursor:
                last_progress = time.monotonic()
            elif not self.validator.finished:
                require(started - last_progress < self._stall_seconds, "stalled")
                await anyio.sleep(max(0, started + IDLE_POLL_SECONDS - time.monotonic()))
        require(self.validator.cursor.frame and self.validator.cursor.sample, "empty")

    async def _poll(self, server: ResourceClient) -> None:
        validator = self.validator
        validator.check_status(wire.decode(await server.text(wire.status_uri(validator.run_id)), wire.Status))
        watermarks = validator.watermarks
        backlog = watermarks.frame - validator.cursor.frame > wire.MAX_BATCH
        if backlog and validator.state == "capturing" and self._is_newest(watermarks.frame):
            (record,) = (await self._batch(server, wire.Position(watermarks.frame - 1, watermarks.sample), 1)).frames
            await self._fetch(server, record)
            validator.admit_ahead(record)
        batch = await self._batch(server, validator.cursor, wire.MAX_BATCH)
        # The newest image is fetched first, because a caller of Reader.newest may be waiting for it.
        last = await self._fetch(server, batch.frames[-1]) if batch.frames else None
        for record in batch.frames:
            frame = last if last and last.sequence == record.sequence else await self._fetch(server, record)
            validator.admit_frame(record)
            self._listeners.frame(frame)
        for sample in batch.samples:
            validator.admit_sample(sample)
            self._listeners.sample(sample)

    async def _batch(self, server: ResourceClient, after: wire.Position, limit: int) -> wire.EvidenceBatch:
        batch = wire.decode(await server.text(wire.batch_uri(self.validator.run_id, after, limit)), wire.EvidenceBatch)
        self.validator.check_batch(batch, after, limit)
        return batch

    async def _fetch(self, server: ResourceClient, record: wire.FrameRecord) -> Frame:
        if self._newest and self._newest.sequence == record.sequence:
            return self._newest
        png = await server.image(record.uri)
        picture = check_image(record, png)
        frame = Frame(
            sequence=record.sequence,
            sha256=record.sha256,
            png=png,
            width=picture.width,
            height=picture.height,
            title=picture.title,
            captured_at=record.captured_at,
            grabbed=record.captured_at.timestamp() - self._epoch,
            admitted=time.monotonic(),
        )
        if self._is_newest(frame.sequence):
            require(not self._newest or frame.captured_at >= self._newest.captured_at, "reordered")
            self._newest = frame
            self._listeners.newest(frame)
        return frame

    def _is_newest(self, sequence: int) -> bool:
        return self._newest is None or sequence > self._newest.sequence

    def receipt(self, reason: str | None) -> CaptureReceipt:
        """`reason` is that of the CaptureError, or None if `follow` returned."""
        access, validator, source = self._access, self.validator, self._access.pin.source
        outcome: Outcome = "final" if reason is None else "rejected" if reason in REJECTED else "incomplete"
        checked = {"grant_issuer": access.issuer, "contract_sha256": access.contract_sha256}
        if self._connected:
            checked |= {
                "server_name": source.server_name,
                "server_version": source.server_version,
                "protocol_version": source.protocol_version,
                "tools": "as in the contract",
            }
        if validator.status:
            checked |= {"run_id": validator.run_id, "workload": validator.status.workload}
        return CaptureReceipt(
            final=reason is None,
            outcome=outcome,
            reason=reason,
            explanation=(REJECTED | INCOMPLETE)[reason] if reason else "The run stopped, and all of it is verified.",
            production=reason is None and access.pin.activation == "production",
            run_id=validator.run_id,
            state=validator.state,
            frames=validator.cursor.frame,
            samples=validator.cursor.sample,
            evidence_sha256=validator.evidence.hexdigest(),
            checked=checked,
            asserted={"repository": source.repository, "revision": source.revision, "machine": str(access.machine)},
        )
