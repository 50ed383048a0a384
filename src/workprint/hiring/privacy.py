"""Lets candidates download their own record, and erases data once its retention period is over."""

from datetime import datetime, timedelta
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import delete, func, select

from workprint.accounts.audit import audit, audit_view
from workprint.accounts.principals import Principal
from workprint.contract.invitations import NoticeSection
from workprint.hiring.handouts import handout_so_far
from workprint.server.installation import Installation
from workprint.sessions.deliveries import distinct_events, read_stored
from workprint.sessions.lifecycle import SERVER
from workprint.sessions.listing import get_session
from workprint.store.schema import now
from workprint.store.tables.hiring import invitations
from workprint.store.tables.sessions import sessions

PRACTICE_LIFETIME = timedelta(days=1)


class OwnRecord(Struct):
    """What a candidate may download. Its fields are listed explicitly, so that no score or note can get in."""

    session_id: str
    candidate: str
    email: str | None
    task: str
    started_at: datetime
    submitted_at: datetime | None
    agreed_to: list[NoticeSection] | None
    files: dict[str, str]
    events: list[Any]
    format: str = "workprint/own-record@1"


def own_record(installation: Installation, actor: Principal, session_id: str) -> bytes:
    files = handout_so_far(installation, session_id).files
    with installation.db.read() as connection:
        session = get_session(connection, session_id)
        invited = select(invitations.c.email, invitations.c.notice).where(invitations.c.session_id == session_id)
        email, notice = connection.execute(invited).first() or (None, None)
        events = distinct_events(read_stored(connection, session_id))
    audit_view(installation.db, actor, "session.own_record_read", session_id)
    times = (session.created_at, session.submitted_at)
    record = OwnRecord(session_id, session.candidate_id, email, session.manifest_name, *times, notice, files, events)
    return msgspec.json.encode(record)


def erase_expired(installation: Installation) -> None:
    """Erases practice runs after a day, and sessions and unused invitations after the retention period."""
    database, days = installation.db, installation.settings.retention_days
    due = (sessions.c.kind == "practice") & (sessions.c.created_at < now() - PRACTICE_LIFETIME)
    if days:
        cutoff = now() - timedelta(days=days)
        last_used = func.coalesce(sessions.c.submitted_at, sessions.c.deadline_at, sessions.c.updated_at)
        due |= last_used < cutoff
        unused = delete(invitations).where(invitations.c.session_id.is_(None), invitations.c.expires_at < cutoff)
        with database.write() as connection:
            connection.execute(unused)
    with database.read() as connection:
        session_ids = connection.scalars(select(sessions.c.id).where(due)).all()
    # One at a time, so that ingest never waits long.
    for session_id in session_ids:
        with database.write() as connection:
            if connection.execute(delete(sessions).where(sessions.c.id == session_id)).rowcount:
                audit(connection, SERVER, "session.erased", session_id)
    # Scrub even if nothing was erased, to complete any earlier erasure that a crash or a long read cut short.
    database.scrub()
