"""Accepting events: checked, counted and on disk before the client hears back. Analysis comes later."""

from collections import defaultdict
from collections.abc import AsyncIterator
from datetime import datetime, timedelta
from operator import attrgetter
from typing import Any

import msgspec
import zstandard
from msgspec import Raw, Struct
from sqlalchemy import Connection, Row, bindparam, insert, select, update

from workprint.accounts.principals import Access, Principal, require
from workprint.contract.errors import Conflict, Forbidden, NotFound, TooFast, TooLarge, Unavailable, WorkprintError
from workprint.contract.events import Event
from workprint.contract.reading import SentBatch, as_utf8, check_storable, read_batch
from workprint.contract.records import Writer
from workprint.sessions.deliveries import INGEST_LEVEL, delivery_bytes
from workprint.sessions.lifecycle import owe_scoring
from workprint.sessions.metrics import EVENTS_STORED
from workprint.sessions.tally import decode_tally, encode_tally
from workprint.store.database import Database
from workprint.store.schema import now
from workprint.store.tables.sessions import batches, sessions, tallies
from workprint.store.writer import GroupWriter

MIB = 2**20
MAX_REQUEST_BYTES = 32 * MIB
# A long real session is about 15 MiB.
MAX_SESSION_BYTES = 1024 * MIB
MAX_SESSIONS_PER_REQUEST = 1000
MAX_HELD_BYTES = 256 * MIB
# A recorder sends one request at a time.
MAX_HELD_BYTES_PER_SESSION = MAX_REQUEST_BYTES + MIB
# Even the smallest request holds a connection and its buffers.
LEAST_COST_BYTES = 32 * 1024
LATE_DELIVERY = timedelta(days=1)
# A spool drains in several requests, which one new revision can cover.
RESCORE_DELAY_SECONDS = 1

_session_of = attrgetter("session_id")
_source_of = attrgetter("source")


class Received(Struct):
    received: int
    session_ids: list[str]


class Delivery(Struct):
    """One session's part of a request."""

    session_id: str
    writer: Writer
    events: list[Event]
    body: bytes


class Ingest:
    def __init__(self, database: Database) -> None:
        self._writer = GroupWriter(database, store_requests)
        # What requests hold in memory, from their first byte until they are answered: in all, and by session token.
        self._held = 0
        self._held_by: dict[str | None, int] = {}

    async def accept(self, principal: Principal, body: AsyncIterator[bytes]) -> Received:
        own = principal.session_id
        parts = []
        held = 0
        try:
            async for part in body:
                parts.append(part)
                cost = max(len(part), LEAST_COST_BYTES) if len(parts) == 1 else len(part)
                held += cost
                self._hold(own, cost)
            deliveries = split_request(b"".join(parts), "session" if own else "admin")
            parts.clear()
            if own:
                _check_own(principal, deliveries)
            await self._writer.write(deliveries)
        finally:
            self._held -= held
            if left := self._held_by.pop(own, 0) - held:
                self._held_by[own] = left
        return Received(sum([len(each.events) for each in deliveries]), [each.session_id for each in deliveries])

    def _hold(self, session_id: str | None, cost: int) -> None:
        self._held += cost
        self._held_by[session_id] = own = self._held_by.get(session_id, 0) + cost
        if session_id and own > MAX_HELD_BYTES_PER_SESSION:
            raise TooFast("This session is sending faster than it can be stored. Wait for each answer first.")
        if self._held > MAX_HELD_BYTES:
            raise Unavailable("The server is behind on writing. Keep these events and send them again shortly.")

    async def close(self) -> None:
        await self._writer.close()


def split_request(body: bytes, writer: Writer) -> list[Delivery]:
    body = as_utf8(body)
    events = read_batch(body)
    check_storable(body)
    session_ids = set(map(_session_of, events))
    if len(session_ids) == 1:
        return [Delivery(session_ids.pop(), writer, events, body)]
    if len(session_ids) > MAX_SESSIONS_PER_REQUEST:
        raise TooLarge(f"One request may hold events of {MAX_SESSIONS_PER_REQUEST} sessions. Split it.")
    parts: dict[str, tuple[list[Event], list[Raw]]] = defaultdict(lambda: ([], []))
    for event, sent in zip(events, msgspec.json.decode(body, type=SentBatch).contents, strict=True):
        parts[event.session_id][0].append(event)
        parts[event.session_id][1].append(sent)
    return [Delivery(key, writer, own, msgspec.json.encode({"events": sent})) for key, (own, sent) in parts.items()]


def _check_own(principal: Principal, deliveries: list[Delivery]) -> None:
    for delivery in deliveries:
        require(principal, Access.SESSION, delivery.session_id)
        if "ai" in map(_source_of, delivery.events):
            event = next(event for event in delivery.events if event.source == "ai")
            raise Forbidden(f"Event {event.event_id!r} has `source` ai, which only the server's gateway may write.")


_LOCK = (
    select(tallies, sessions.c.status, sessions.c.submitted_at, sessions.c.deadline_at)
    .select_from(sessions.join(tallies))
    .where(sessions.c.id.in_(bindparam("ids", expanding=True)))
    # Tables and rows in one order, here and in `get_session`, so that two nodes cannot deadlock.
    .order_by(sessions.c.id)
    .with_for_update()
)
_ADD_BATCH = insert(batches)
_SET_TALLY = update(tallies).where(tallies.c.session_id == bindparam("id"))


def store_requests(connection: Connection, requests: list[list[Delivery]]) -> list[WorkprintError | None]:
    """Stores each request whole or not at all, as one row for each session. Gives each request's refusal, if any."""
    ids = {delivery.session_id for request in requests for delivery in request}
    rows = connection.execute(_LOCK, {"ids": [each for each in ids if each.isprintable()]})
    at = now()
    appends = {row.session_id: _Append(row, at) for row in rows}
    refusals: list[WorkprintError | None] = []
    for request in requests:
        try:
            for delivery in request:
                if delivery.session_id not in appends:
                    raise NotFound(f"There is no session {delivery.session_id!r}. Create it with POST /api/sessions.")
                appends[delivery.session_id].check(delivery)
        except WorkprintError as refusal:
            refusals.append(refusal)
        else:
            refusals.append(None)
            for delivery in request:
                appends[delivery.session_id].add(delivery)
    _write(connection, [append for append in appends.values() if append.parts], at)
    return refusals


class _Append:
    """What one group adds to one session."""

    def __init__(self, row: Row[*tuple[Any, ...]], at: datetime) -> None:
        self.session_id, self.record_bytes, tally, self.status, submitted_at, deadline_at = row
        self.at = at
        self.tally = decode_tally(tally)
        self.ended_at: datetime | None = submitted_at or (deadline_at if deadline_at and deadline_at < at else None)
        self.parts: list[bytes] = []
        self.events: list[Event] = []

    def check(self, delivery: Delivery) -> None:
        if delivery.writer == "session" and self.ended_at and self.at - self.ended_at > LATE_DELIVERY:
            raise Conflict("This session ended over a day ago, so only an admin can add events to it now.")
        if self.record_bytes + len(delivery.body) > MAX_SESSION_BYTES:
            raise TooLarge(f"This session has reached its limit of {MAX_SESSION_BYTES // MIB} MiB of events.")
        self.tally.check_room(delivery.events)

    def add(self, delivery: Delivery) -> None:
        self.parts.append(delivery_bytes(self.at, delivery.writer, self.ended_at is not None, delivery.body))
        self.record_bytes += len(self.parts[-1])
        self.events += delivery.events


def _write(connection: Connection, appends: list[_Append], at: datetime) -> None:
    if not appends:
        return
    compress = zstandard.ZstdCompressor(INGEST_LEVEL).compress
    for append in appends:
        append.tally.add(append.events, at)
    connection.execute(
        _ADD_BATCH, [{"session_id": each.session_id, "data": compress(b"".join(each.parts))} for each in appends]
    )
    connection.execute(
        _SET_TALLY,
        [
            {"id": each.session_id, "record_bytes": each.record_bytes, "tally": encode_tally(each.tally)}
            for each in appends
        ],
    )
    if started := [each.session_id for each in appends if each.status == "created"]:
        connection.execute(update(sessions).where(sessions.c.id.in_(started)).values(status="active", updated_at=at))
    for append in appends:
        if append.status not in ("created", "active"):
            owe_scoring(connection, append.session_id, RESCORE_DELAY_SECONDS)
    EVENTS_STORED.inc(sum([len(each.events) for each in appends]))
