"""Reading a session's record and its stored results."""

import hashlib
from datetime import datetime
from urllib.parse import urlsplit

import msgspec
import zstandard
from msgspec import Struct
from sqlalchemy import Connection, bindparam, select

from workprint.contract.errors import Conflict, NotFound
from workprint.contract.records import Record, SessionContext
from workprint.contract.results import Result
from workprint.contract.signing import is_signed_by
from workprint.server.installation import Installation, sealing_key
from workprint.sessions.deliveries import as_record, read_stored
from workprint.sessions.listing import get_session, session_manifest
from workprint.store.tables.sessions import results, sessions

_NEWEST = select(results.c.result).where(results.c.session_id == bindparam("id"))
_NEWEST = _NEWEST.order_by(results.c.revision.desc()).limit(1)

_BY_CANDIDATE = select(sessions.c.submitted_by_candidate).where(sessions.c.id == bindparam("id"))


class ResultRevision(Struct):
    """One scoring of a session. Events that arrive late make another."""

    revision: int
    scored_at: datetime
    record_bytes: int
    signature: str
    context: SessionContext


def latest_revision(connection: Connection, session_id: str) -> ResultRevision | None:
    query = select(*results.c[*ResultRevision.__struct_fields__]).where(results.c.session_id == session_id)
    row = connection.execute(query.order_by(results.c.revision.desc()).limit(1)).first()
    return ResultRevision(*row) if row else None


def result_json(connection: Connection, session_id: str, revision: int | None = None) -> bytes:
    """The newest result, or the one with that number, as it was stored."""
    query = _NEWEST if revision is None else _NEWEST.where(results.c.revision == revision)
    stored = connection.scalar(query, {"id": session_id})
    if stored is None:
        status = get_session(connection, session_id).status
        raise NotFound(f"Session {session_id} is {status} and has no {'such ' if revision else ''}result.")
    return zstandard.decompress(stored)


def get_result(connection: Connection, session_id: str) -> Result:
    return msgspec.json.decode(result_json(connection, session_id), type=Result)


def imported_context(connection: Connection, session_id: str) -> SessionContext | None:
    context: SessionContext | None = connection.scalar(
        select(sessions.c.import_context).where(sessions.c.id == session_id)
    )
    return context


def starting_context(installation: Installation, connection: Connection, session_id: str) -> SessionContext:
    """The scoring context from the session and its manifest, before hidden tests or a team's bands are added."""
    session = get_session(connection, session_id)
    manifest = session_manifest(connection, session_id)
    own_host = urlsplit(installation.settings.public_url or "").hostname
    return SessionContext(
        session_id=session_id,
        problem_statement=manifest.task_prompt,
        allowed_ai_providers=manifest.allowed_ai_providers,
        allowed_sites=manifest.allowed_sites,
        required_streams=manifest.required_streams,
        kind=session.kind,
        own_hosts=[own_host] if own_host else [],
        created_at=session.created_at,
        submitted_at=session.submitted_at,
        submitted_by_candidate=connection.execute(_BY_CANDIDATE, {"id": session_id}).scalar_one(),
        decision_policy=manifest.decision_policy,
    )


def sealed_text(session_id: str, stored: bytes | memoryview) -> bytes:
    """The bytes that are signed to seal a session's record."""
    return f"workprint/record@1 {session_id} {hashlib.sha256(stored).hexdigest()}".encode()


def read_sealed(connection: Connection, session_id: str) -> tuple[bytes, ResultRevision | None]:
    """The stored record and its newest revision. Raises Conflict if the record no longer matches its signature."""
    revision = latest_revision(connection, session_id)
    stored = read_stored(connection, session_id)
    if revision:
        sealed = sealed_text(session_id, memoryview(stored)[: revision.record_bytes])
        if not is_signed_by(sealing_key(connection).public, revision.signature, sealed):
            raise Conflict(f"The stored events of session {session_id} no longer match their seal. Restore a backup.")
    return stored, revision


def read_reviewed(installation: Installation, session_id: str) -> tuple[bytes, SessionContext]:
    """The record and context that the newest result was computed from, or all events so far if there is no result."""
    with installation.db.read() as connection:
        stored, revision = read_sealed(connection, session_id)
        if revision:
            return stored[: revision.record_bytes], revision.context
        return stored, imported_context(connection, session_id) or starting_context(
            installation, connection, session_id
        )


def load_record(installation: Installation, session_id: str) -> Record:
    return as_record(*read_reviewed(installation, session_id))
