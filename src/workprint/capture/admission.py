"""Follows one run to its end: polls, verifies, admits, and writes the receipt."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import anyio

from workprint.capture import wire
from workprint.capture.grants import Access
from workprint.capture.ledger import Ledger, check_image
from workprint.capture.receipts import INCOMPLETE, REJECTED, Frame, Outcome, Receipt, require

# The shortest time between two polls that find nothing, for servers that answer those at once.
IDLE_POLL_SECONDS = 0.02


class Resources(Protocol):
    async def text(self, uri: str) -> str: ...

    async def image(self, uri: str) -> bytes: ...


@dataclass
class Listeners:
    # Every frame and every sample, in order.
    frame: Callable[[Frame], None]
    sample: Callable[[wire.Sample], None]
    # Each frame that is newer than all before it. These may skip ahead of `frame`.
    newest: Callable[[Frame], None]


class Admission:
    def __init__(self, access: Access, listeners: Listeners, stall_seconds: float) -> None:
        self.ledger = Ledger(access.run_id, access.pin.workloads)
        self._access = access
        self._listeners = listeners
        self._stall_seconds = stall_seconds
        self._connected = False
        self._newest: Frame | None = None
        self._epoch = time.time() - time.monotonic()

    async def follow(self, server: Resources) -> None:
        """Returns only when the evidence is final. Anything else is a Refusal, and there is no second try."""
        self._connected = True
        progressed = time.monotonic()
        while not self.ledger.finished:
            started, cursor = time.monotonic(), self.ledger.cursor
            await self._poll(server)
            if self.ledger.cursor != cursor:
                progressed = time.monotonic()
            elif not self.ledger.finished:
                require(started - progressed < self._stall_seconds, "stalled")
                await anyio.sleep(max(0, started + IDLE_POLL_SECONDS - time.monotonic()))
        require(self.ledger.cursor.frame and self.ledger.cursor.sample, "empty")

    async def _poll(self, server: Resources) -> None:
        ledger = self.ledger
        ledger.check_status(wire.decode(await server.text(wire.status_uri(ledger.run_id)), wire.Status))
        marks = ledger.watermarks
        backlog = marks.frame - ledger.cursor.frame > wire.MAX_BATCH
        if backlog and ledger.state == "capturing" and self._is_news(marks.frame):
            (record,) = (await self._batch(server, wire.Position(marks.frame - 1, marks.sample), 1)).frames
            await self._fetch(server, record)
            ledger.admit_ahead(record)
        batch = await self._batch(server, ledger.cursor, wire.MAX_BATCH)
        # The last one first, since someone may be waiting for it.
        last = await self._fetch(server, batch.frames[-1]) if batch.frames else None
        for record in batch.frames:
            frame = last if last and last.sequence == record.sequence else await self._fetch(server, record)
            ledger.admit_frame(record)
            self._listeners.frame(frame)
        for sample in batch.samples:
            ledger.admit_sample(sample)
            self._listeners.sample(sample)

    async def _batch(self, server: Resources, after: wire.Position, limit: int) -> wire.Batch:
        batch = wire.decode(await server.text(wire.batch_uri(self.ledger.run_id, after, limit)), wire.Batch)
        self.ledger.check_batch(batch, after, limit)
        return batch

    async def _fetch(self, server: Resources, record: wire.FrameRecord) -> Frame:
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
        if self._is_news(frame.sequence):
            require(not self._newest or frame.captured_at >= self._newest.captured_at, "reordered")
            self._newest = frame
            self._listeners.newest(frame)
        return frame

    def _is_news(self, sequence: int) -> bool:
        return self._newest is None or sequence > self._newest.sequence

    def receipt(self, reason: str | None) -> Receipt:
        """`reason` is that of the Refusal, or None if `follow` returned."""
        access, ledger, source = self._access, self.ledger, self._access.pin.source
        outcome: Outcome = "final" if reason is None else "rejected" if reason in REJECTED else "incomplete"
        checked = {"grant_issuer": access.issuer, "contract_sha256": access.contract_sha256}
        if self._connected:
            checked |= {
                "server_name": source.server_name,
                "server_version": source.server_version,
                "protocol_version": source.protocol_version,
                "tools": "as in the contract",
            }
        if ledger.status:
            checked |= {"run_id": ledger.run_id, "workload": ledger.status.workload}
        return Receipt(
            final=reason is None,
            outcome=outcome,
            reason=reason,
            explanation=(REJECTED | INCOMPLETE)[reason] if reason else "The run stopped, and all of it is verified.",
            production=reason is None and access.pin.activation == "production",
            run_id=ledger.run_id,
            state=ledger.state,
            frames=ledger.cursor.frame,
            samples=ledger.cursor.sample,
            evidence_sha256=ledger.evidence.hexdigest(),
            checked=checked,
            asserted={"repository": source.repository, "revision": source.revision, "machine": str(access.machine)},
        )
