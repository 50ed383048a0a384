"""Appends incoming events to each session's stored record, and updates its counters in the same transaction."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, update

from workprint.contract.errors import Conflict, NotFound, Replaced, TooLarge, WorkprintError
from workprint.contract.records import Writer
from workprint.server.backpressure import MIB
from workprint.server.metrics import EVENTS_STORED
from workprint.sessions.deliveries import SET_ASIDE, compressor, delivery_bytes
from workprint.sessions.lifecycle import schedule_scoring
from workprint.sessions.tally import DeliverySummary, decode_tally, encode_tally
from workprint.store.raw_sql import as_time, lock_rows, run_for_each
from workprint.store.schema import now
from workprint.store.tables.sessions import sessions

# A long real session is about 15 MiB.
MAX_SESSION_BYTES = 1024 * MIB
LATE_DELIVERY = timedelta(days=1)
# A recorder sends its backlog in several requests. Waiting this long lets one rescoring cover them all.
RESCORE_DELAY_SECONDS = 1


class Delivery(Struct):
    """The events of one session within one request."""

    session_id: str
    writer: Writer
    summary: DeliverySummary
    body: bytes
    # Set where a session's own token sent it.
    client_no: int | None = None


# Locks tables and rows in the same order as `get_session`, so that two nodes cannot deadlock.
_LOCK = """
    SELECT id, record_bytes, tally, status, submitted_at, deadline_at, client_no
    FROM sessions JOIN tallies ON id = session_id WHERE id IN (?) ORDER BY id
"""
_ADD_BATCH = "INSERT INTO batches (session_id, data) VALUES (?, ?)"
_SET_TALLY = "UPDATE tallies SET record_bytes = ?, tally = ? WHERE session_id = ?"


def store_requests(connection: Connection, requests: list[list[Delivery]]) -> list[WorkprintError | None]:
    """Stores each request whole or not at all. Returns, for each request, the error that refused it or None.

    A request from a client that another has replaced also gets an error, but its events are stored apart for the
    reviewer.
    """
    ids = {delivery.session_id for request in requests for delivery in request}
    rows = lock_rows(connection, _LOCK, [each for each in ids if each.isprintable()])
    at = now()
    appends = {row[0]: _Append(row, at) for row in rows}
    refusals: list[WorkprintError | None] = []
    for request in requests:
        try:
            for delivery in request:
                if delivery.session_id not in appends:
                    raise NotFound(f"There is no session {delivery.session_id!r}. It may have been erased.")
                appends[delivery.session_id].check(delivery)
        except WorkprintError as refusal:
            refusals.append(refusal)
        else:
            is_replaced = any(appends[delivery.session_id].is_replaced(delivery) for delivery in request)
            refusals.append(Replaced() if is_replaced else None)
            for delivery in request:
                appends[delivery.session_id].add(delivery)
    _write(connection, [append for append in appends.values() if append.parts], at)
    return refusals


class _Append:
    """Collects everything that one transaction adds to one session."""

    def __init__(self, row: Sequence[Any], at: datetime) -> None:
        self.session_id, self.record_bytes, tally, self.status, submitted_at, deadline_at, self.client_no = row
        self.at = at
        self.tally = decode_tally(tally)
        end = as_time(submitted_at or deadline_at) if submitted_at or deadline_at else None
        self.ended_at = end if submitted_at or (end and end < at) else None
        self.parts: list[bytes] = []
        self.count = 0

    def check(self, delivery: Delivery) -> None:
        if delivery.writer == "session" and self.ended_at and self.at - self.ended_at > LATE_DELIVERY:
            raise Conflict("This session ended over a day ago, so it takes no more work. Please tell the hiring team.")
        if self.record_bytes + len(delivery.body) > MAX_SESSION_BYTES:
            raise TooLarge(f"This session has reached its limit of {MAX_SESSION_BYTES // MIB} MiB of events.")
        self.tally.check_limits(delivery.summary)

    def is_replaced(self, delivery: Delivery) -> bool:
        return delivery.client_no is not None and delivery.client_no < self.client_no

    def add(self, delivery: Delivery) -> None:
        writer = SET_ASIDE if self.is_replaced(delivery) else delivery.writer
        self.parts.append(delivery_bytes(self.at, writer, self.ended_at is not None, delivery.body))
        self.record_bytes += len(self.parts[-1])
        if writer != SET_ASIDE:
            self.tally.add(delivery.summary, self.at)
            self.count += delivery.summary.count


def _write(connection: Connection, appends: list[_Append], at: datetime) -> None:
    if not appends:
        return
    run_for_each(connection, _ADD_BATCH, [(each.session_id, compressor.pack(b"".join(each.parts))) for each in appends])
    run_for_each(
        connection, _SET_TALLY, [(each.record_bytes, encode_tally(each.tally), each.session_id) for each in appends]
    )
    if started := [each.session_id for each in appends if each.status == "created"]:
        connection.execute(update(sessions).where(sessions.c.id.in_(started)).values(status="active", updated_at=at))
    for append in appends:
        if append.status not in ("created", "active"):
            schedule_scoring(connection, append.session_id, RESCORE_DELAY_SECONDS)
    EVENTS_STORED.inc(sum([each.count for each in appends]))
