"""The gateway's part of a session's record.

A session has one stream of source `ai`, whichever nodes serve it. Its events are numbered in the transaction that
stores them, so no crash can leave a gap and no two nodes can give out one number.
"""

from datetime import datetime

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, bindparam, insert, select

from workprint.contract.errors import WorkprintError
from workprint.contract.events import Event, Payload
from workprint.sessions.appends import Delivery, store_requests
from workprint.sessions.listing import stream_health
from workprint.sessions.tally import summarise_delivery
from workprint.store.tables.gateway import ai_recorded
from workprint.store.tables.sessions import sessions

STREAM = "gateway"


class PendingEvent(Struct):
    """An event that has no sequence number yet. It is skipped if the session already has one with its key."""

    key: str
    event_type: str
    at: datetime
    payload: Payload


class EventBatch(Struct):
    session_id: str
    # Identifies the conversation, since a session can have several under way.
    thread: str
    events: list[PendingEvent]


_c, _in_session = ai_recorded.c, ai_recorded.c.session_id == bindparam("session")
# To avoid deadlock, every writer locks the sessions' rows first, in order of id, and only then their tallies.
_LOCK = select(sessions.c.id).where(sessions.c.id.in_(bindparam("ids", expanding=True)))
_LOCK = _LOCK.order_by(sessions.c.id).with_for_update()
_STORED_KEYS = select(_c.key).where(_in_session, _c.key.in_(bindparam("keys", expanding=True)))
_PROMPTS = select(_c.key).where(_in_session, _c.thread.is_not(None))
_LATEST_PROMPT = _PROMPTS.order_by((_c.thread == bindparam("thread")).desc(), _c.id.desc()).limit(1)


def store_batches(connection: Connection, batches: list[EventBatch]) -> list[WorkprintError | None]:
    """Stores the batches, and gives each one's error or None. A batch for a session that was erased is dropped."""
    present = set(connection.scalars(_LOCK, {"ids": [batch.session_id for batch in batches]}))
    return [_store_batch(connection, batch) if batch.session_id in present else None for batch in batches]


def _store_batch(connection: Connection, batch: EventBatch) -> WorkprintError | None:
    session = {"session": batch.session_id}
    pending = {item.key: item for item in batch.events}
    for key in connection.scalars(_STORED_KEYS, {**session, "keys": list(pending)}).all() if pending else ():
        del pending[key]
    if not pending:
        return None
    events = _numbered_events(connection, batch, list(pending.values()))
    delivery = Delivery(batch.session_id, "server", summarise_delivery(events), msgspec.json.encode({"events": events}))
    if refusal := store_requests(connection, [[delivery]])[0]:
        return refusal
    rows = [
        {
            "session_id": batch.session_id,
            "key": key,
            "thread": batch.thread if item.event_type == "ai.prompt" else None,
        }
        for key, item in pending.items()
    ]
    connection.execute(insert(ai_recorded), rows)
    return None


def _numbered_events(connection: Connection, batch: EventBatch, pending: list[PendingEvent]) -> list[Event]:
    streams = stream_health(connection, batch.session_id)
    last = max([each.runs[-1][1] for each in streams if (each.source, each.stream_id) == ("ai", STREAM)], default=0)
    # An event with no prompt of its own, such as an agent's later step, is attached to its conversation's latest
    # prompt.
    latest = connection.scalar(_LATEST_PROMPT, {"session": batch.session_id, "thread": batch.thread})
    events = []
    for number, item in enumerate(pending, last + 1):
        payload = msgspec.structs.replace(item.payload, prompt_id=item.payload.prompt_id or latest)
        events.append(
            Event(item.key, batch.session_id, item.at, "ai", item.event_type, number, "session", payload, STREAM)
        )
    return events
