"""Accepting events: checked, counted and on disk before the client hears back. Analysis comes later."""

from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from operator import attrgetter

import msgspec
from msgspec import Raw, Struct

from workprint.accounts.principals import Access, Principal, require
from workprint.contract.errors import Forbidden, TooLarge
from workprint.contract.events import Event
from workprint.contract.reading import SentBatch, as_utf8, read_batch
from workprint.contract.records import Writer
from workprint.contract.storable import read_storable_batch
from workprint.server.backpressure import MAX_REQUEST_BYTES, MIN_COST_BYTES, Backpressure
from workprint.server.uploads import Upload
from workprint.sessions.appends import Delivery, store_requests
from workprint.sessions.tally import summarise_delivery
from workprint.store.database import Database
from workprint.store.writer import GroupWriter

MAX_SESSIONS_PER_REQUEST = 1000

_session_of = attrgetter("session_id")


class Received(Struct):
    received: int
    session_ids: list[str]


class Ingest:
    def __init__(self, database: Database) -> None:
        self._writer = GroupWriter(database, store_requests)
        self._pressure = Backpressure()

    async def accept(self, principal: Principal, upload: Upload) -> Received:
        own = principal.session_id
        parts: list[bytes] = []
        held = 0

        def take(part: bytes) -> None:
            nonlocal held
            cost = len(part) if parts else max(len(part), MIN_COST_BYTES)
            parts.append(part)
            held += cost
            self._pressure.hold(own, cost)

        try:
            await upload.read_chunks(take, MAX_REQUEST_BYTES)
            deliveries = split_request(b"".join(parts), "session" if own else "admin")
            parts.clear()
            if own:
                _check_own(principal, deliveries)
                for delivery in deliveries:
                    delivery.client_no = principal.client_no
            await self._writer.write(deliveries)
        finally:
            self._pressure.release(own, held)
        return Received(sum([each.summary.count for each in deliveries]), [each.session_id for each in deliveries])

    async def close(self) -> None:
        await self._writer.close()

    @asynccontextmanager
    async def running(self, _app: object) -> AsyncIterator[None]:
        try:
            yield
        finally:
            await self.close()


def split_request(body: bytes, writer: Writer) -> list[Delivery]:
    body = as_utf8(body)
    events = read_storable_batch(body)
    session_ids = set(map(_session_of, events))
    if len(session_ids) == 1:
        return [Delivery(session_ids.pop(), writer, summarise_delivery(events), body)]
    if len(session_ids) > MAX_SESSIONS_PER_REQUEST:
        raise TooLarge(f"One request may hold events of {MAX_SESSIONS_PER_REQUEST} sessions. Split it.")
    parts: dict[str, tuple[list[Event], list[Raw]]] = defaultdict(lambda: ([], []))
    for event, sent in zip(events, msgspec.json.decode(body, type=SentBatch).contents, strict=True):
        parts[event.session_id][0].append(event)
        parts[event.session_id][1].append(sent)
    return [
        Delivery(key, writer, summarise_delivery(own), msgspec.json.encode({"events": sent}))
        for key, (own, sent) in parts.items()
    ]


def _check_own(principal: Principal, deliveries: list[Delivery]) -> None:
    for delivery in deliveries:
        require(principal, Access.SESSION, delivery.session_id)
        if "ai" in [source for source, _ in delivery.summary.runs]:
            event = next(event for event in read_batch(delivery.body) if event.source == "ai")
            raise Forbidden(f"Event {event.event_id!r} has `source` ai, which only the server's gateway may write.")
