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
from workprint.sessions.tally import sight
from workprint.store.tables.gateway import ai_recorded
from workprint.store.tables.sessions import sessions

STREAM = "gateway"


class Entry(Struct):
    """An event, which is stored only if the session has none with its key."""

    key: str
    event_type: str
    at: datetime
    payload: Payload


class Posting(Struct):
    session_id: str
    thread: str
    entries: list[Entry]


_r, _own = ai_recorded.c, ai_recorded.c.session_id == bindparam("session")
# Every writer locks a session before its tally, and sessions in this order, so that no two can deadlock.
_LOCK = select(sessions.c.id).where(sessions.c.id.in_(bindparam("ids", expanding=True)))
_LOCK = _LOCK.order_by(sessions.c.id).with_for_update()
_KNOWN = select(_r.key).where(_own, _r.key.in_(bindparam("keys", expanding=True)))
_PROMPTS = select(_r.key).where(_own, _r.thread.is_not(None))
_LATEST_PROMPT = _PROMPTS.order_by((_r.thread == bindparam("thread")).desc(), _r.id.desc()).limit(1)


def post_all(connection: Connection, postings: list[Posting]) -> list[WorkprintError | None]:
    """For a GroupWriter. A posting for a session that was erased meanwhile is dropped."""
    present = set(connection.scalars(_LOCK, {"ids": [posting.session_id for posting in postings]}))
    return [_post(connection, posting) if posting.session_id in present else None for posting in postings]


def _post(connection: Connection, posting: Posting) -> WorkprintError | None:
    session = {"session": posting.session_id}
    entries = {entry.key: entry for entry in posting.entries}
    for key in connection.scalars(_KNOWN, {**session, "keys": list(entries)}).all() if entries else ():
        del entries[key]
    if not entries:
        return None
    events = _events(connection, posting, list(entries.values()))
    delivery = Delivery(posting.session_id, "server", sight(events), msgspec.json.encode({"events": events}))
    if refusal := store_requests(connection, [[delivery]])[0]:
        return refusal
    rows = [
        {
            "session_id": posting.session_id,
            "key": key,
            "thread": posting.thread if entry.event_type == "ai.prompt" else None,
        }
        for key, entry in entries.items()
    ]
    connection.execute(insert(ai_recorded), rows)
    return None


def _events(connection: Connection, posting: Posting, entries: list[Entry]) -> list[Event]:
    streams = stream_health(connection, posting.session_id)
    last = max([each.runs[-1][1] for each in streams if (each.source, each.stream_id) == ("ai", STREAM)], default=0)
    # What names no prompt, such as a later step of an agent or of its subagent, answers the conversation's latest.
    latest = connection.scalar(_LATEST_PROMPT, {"session": posting.session_id, "thread": posting.thread})
    events = []
    for number, entry in enumerate(entries, last + 1):
        payload = msgspec.structs.replace(entry.payload, prompt_id=entry.payload.prompt_id or latest)
        events.append(
            Event(entry.key, posting.session_id, entry.at, "ai", entry.event_type, number, "session", payload, STREAM)
        )
    return events
