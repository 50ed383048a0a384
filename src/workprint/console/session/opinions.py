"""Reads the decisions, notes and dismissals that a reviewer may see, and logs that they viewed the session."""

from datetime import timedelta

from msgspec import Struct
from msgspec.structs import replace

from workprint.accounts.audit import audit_entries, audit_view
from workprint.accounts.principals import Principal
from workprint.console.names import Names
from workprint.contract.errors import Forbidden
from workprint.contract.sessions import Session
from workprint.hiring.review.decisions import Panel, panel
from workprint.hiring.review.headlines import headlines
from workprint.hiring.review.queue import next_waiting
from workprint.hiring.review.remarks import Dismissal, Note, list_dismissals, list_notes
from workprint.sessions.listing import get_session, record_version
from workprint.store.database import Database
from workprint.store.schema import now

VIEWED = "session.viewed"
# A reviewer's views are logged at most this often, because a live page makes a request every few seconds.
VIEW_AUDIT_INTERVAL = timedelta(minutes=15)


class Opinions(Struct):
    session: Session
    panel: Panel
    notes: list[Note]
    dismissals: list[Dismissal]
    flags: list[str]
    following: Session | None


def read_opinions(database: Database, viewer: Principal, session_id: str, names: Names) -> Opinions:
    """With names hidden, every note and reason in it is already masked."""
    with database.read() as connection:
        session = get_session(connection, session_id)
        headline = headlines(connection, [session_id]).get(session_id)
        found = Opinions(
            session,
            panel(connection, viewer, session_id),
            list_notes(connection, viewer, session_id),
            list_dismissals(connection, viewer, session_id),
            headline.integrity.flags if headline else [],
            next_waiting(connection, viewer, session),
        )
    mask = names.remark_mask(database)
    found.panel.history = [replace(each, note=mask(session, each.note)) for each in found.panel.history]
    found.notes = [replace(each, text=mask(session, each.text)) for each in found.notes]
    found.dismissals = [replace(each, reason=mask(session, each.reason)) for each in found.dismissals]
    return found


def record_view(database: Database, viewer: Principal, session_id: str) -> tuple[Session, int]:
    """Checks that a session may be viewed and logs the view. Returns the session and its record's version.

    Every page that shows a record must call this first.
    """
    with database.read() as connection:
        session, version = get_session(connection, session_id), record_version(connection, session_id)
    if session.kind == "practice":
        raise Forbidden("This is a practice run. The candidate was promised that nobody reviews it.")
    since = now() - VIEW_AUDIT_INTERVAL
    entries = audit_entries(database, subject=session_id)
    if not any((entry.actor, entry.action) == (viewer.name, VIEWED) and entry.at > since for entry in entries):
        audit_view(database, viewer, VIEWED, session_id)
    return session, version
