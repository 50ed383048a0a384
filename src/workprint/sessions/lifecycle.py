"""A session's status, from its creation to its erasure.

created → active → submitted → scored, or invalid when the record cannot be relied on, or failed when scoring did.
A session abandoned before its result is invalid too, and is never scored.
"""

import uuid
from datetime import datetime

import msgspec
from sqlalchemy import Connection, delete, insert, select, update

from workprint.accounts.audit import audit
from workprint.accounts.principals import Principal
from workprint.accounts.tokens import issue
from workprint.contract.errors import Conflict, Forbidden
from workprint.contract.manifests import Manifest
from workprint.contract.sessions import CreatedSession, Kind, NewSession, Session, Status, StatusChange
from workprint.sessions.listing import get_session
from workprint.sessions.manifests import get_manifest
from workprint.sessions.tally import Tally, encode_tally
from workprint.store.database import Database
from workprint.store.jobs import add_job
from workprint.store.schema import now
from workprint.store.tables.sessions import sessions, tallies

OPEN: tuple[Status, ...] = ("created", "active")
SCORING_JOB = "score"
SERVER = Principal("server", "admin")

_ALLOWED_PREVIOUS_STATUSES: dict[Status, tuple[Status, ...]] = {
    "active": ("created",),
    "submitted": (*OPEN, "failed"),
    "invalid": (*OPEN, "submitted", "failed"),
    "failed": (*OPEN, "submitted"),
}
_DEFAULT_REASONS: dict[Status, str] = {"invalid": "The session was abandoned.", "failed": "The session failed."}


def is_open(session: Session) -> bool:
    """Whether the candidate may still work."""
    return session.status in OPEN and (session.deadline_at is None or now() < session.deadline_at)


def is_abandoned(session: Session) -> bool:
    return session.status == "invalid" and not session.has_scoring


def create_session(database: Database, actor: Principal, new: NewSession) -> CreatedSession:
    with database.write() as connection:
        return open_session(connection, actor, get_manifest(connection, new.manifest_id), new.candidate_id, new.kind)


def open_session(
    connection: Connection,
    actor: Principal,
    manifest: Manifest,
    candidate_id: str,
    kind: Kind,
    *,
    deadline_at: datetime | None = None,
    session_id: str | None = None,
    created_at: datetime | None = None,
) -> CreatedSession:
    session_id = session_id or str(uuid.uuid4())
    connection.execute(
        insert(sessions),
        {
            "id": session_id,
            "manifest_id": manifest.id,
            "manifest_name": manifest.name,
            "manifest": manifest,
            "required_streams": manifest.required_streams,
            "candidate_id": candidate_id,
            "kind": kind,
            "status": "created",
            "created_at": created_at or now(),
            "updated_at": now(),
            "deadline_at": deadline_at,
            "invalidation_reasons": [],
        },
    )
    connection.execute(insert(tallies), {"session_id": session_id, "record_bytes": 0, "tally": encode_tally(Tally())})
    audit(connection, actor, "session.created", session_id)
    token = issue(connection, "session", session_id=session_id)
    return CreatedSession(**msgspec.structs.asdict(get_session(connection, session_id)), session_token=token)


def take_over(connection: Connection, session_id: str) -> None:
    """Gives the session to a new client, so that earlier clients' tokens are refused.

    Does nothing once the session has ended, because its last client may still have work to deliver.
    """
    if is_open(get_session(connection, session_id, lock=True)):
        connection.execute(
            update(sessions).where(sessions.c.id == session_id).values(client_no=sessions.c.client_no + 1)
        )


def change_status(database: Database, actor: Principal, session_id: str, change: StatusChange) -> Session:
    """Changes a session's status. Repeating a change is not an error, since a client may have missed the answer."""
    with database.write() as connection:
        session = get_session(connection, session_id, lock=True)
        if actor.role == "candidate":
            # Hide the result, or a candidate could learn the verdict by asking for `scored` or `invalid`.
            session = without_result(session)
        if change.status == session.status or (change.status == "submitted" and session.has_scoring):
            return session
        if actor.role == "candidate" and change.status not in ("submitted", "invalid"):
            raise Forbidden("A session's own token can only submit or abandon it.")
        ended_for_candidate = actor.role == "candidate" and not is_open(session) and change.status == "invalid"
        if ended_for_candidate or session.status not in _ALLOWED_PREVIOUS_STATUSES.get(change.status, ()):
            raise Conflict(f"This session is {session.status}, and cannot be made {change.status}.")
        return _set_status(connection, actor, session, change)


def submit_if_open(database: Database, actor: Principal, session_id: str) -> None:
    with database.write() as connection:
        session = get_session(connection, session_id, lock=True)
        if is_abandoned(session):
            raise Conflict("This session was abandoned, so it is not scored. Its events can still be read.")
        if session.status in _ALLOWED_PREVIOUS_STATUSES["submitted"]:
            # The caller scores it at once. The job is a fallback in case of a crash, so it is delayed.
            _set_status(connection, actor, session, StatusChange("submitted"), scoring_delay=3)


def submit_overdue(database: Database) -> None:
    overdue = select(sessions.c.id).where(sessions.c.status.in_(OPEN), sessions.c.deadline_at <= now())
    with database.read() as connection:
        session_ids = connection.scalars(overdue).all()
    for session_id in session_ids:
        with database.write() as connection:
            if (session := get_session(connection, session_id, lock=True)).status in OPEN:
                _set_status(connection, SERVER, session, StatusChange("submitted"))


def schedule_scoring(connection: Connection, session_id: str, delay: float = 0) -> None:
    add_job(connection, SCORING_JOB, session_id, session_id=session_id, delay=delay)


def erase_session(database: Database, actor: Principal, session_id: str) -> None:
    """Erases a session. Every row about it has a cascading foreign key, so those rows are deleted too."""
    try:
        with database.write() as connection:
            get_session(connection, session_id, lock=True)
            connection.execute(delete(sessions).where(sessions.c.id == session_id))
            audit(connection, actor, "session.erased", session_id)
    finally:
        # Scrub even if the session was not found: the caller may be retrying an erasure that failed at this step.
        database.scrub()


def _set_status(
    connection: Connection, actor: Principal, session: Session, change: StatusChange, scoring_delay: float = 0
) -> Session:
    values: dict[str, object] = {"status": change.status, "updated_at": now(), "invalidation_reasons": []}
    if change.status not in OPEN:
        values["submitted_at"] = session.submitted_at or min(now(), session.deadline_at or now())
    if change.status == "submitted" and actor.role == "candidate" and is_open(session):
        values["submitted_by_candidate"] = True
    if change.status in _DEFAULT_REASONS:
        values["invalidation_reasons"] = [change.reason or _DEFAULT_REASONS[change.status]]
    connection.execute(update(sessions).where(sessions.c.id == session.id).values(values))
    if change.status in ("submitted", "invalid"):
        # For an abandoned session the job only compacts the record.
        schedule_scoring(connection, session.id, scoring_delay)
    audit(connection, actor, f"session.{change.status}", session.id)
    return get_session(connection, session.id)


def without_result(session: Session) -> Session:
    """The session as its candidate may see it."""
    if not session.has_scoring:
        return session
    hidden = dict.fromkeys(("integrity_verdict", "policy_recommendation", "haci_score", "predicted_archetype"))
    return msgspec.structs.replace(session, status="submitted", has_scoring=False, invalidation_reasons=[], **hidden)
