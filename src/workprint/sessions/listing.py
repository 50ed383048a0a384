"""Looks up and lists sessions. These queries read stored counters and never the events, so they stay fast."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, Row, bindparam, func, or_, select

from workprint.contract.errors import NotFound
from workprint.contract.manifests import Manifest
from workprint.contract.results import Archetype, Recommendation, Verdict
from workprint.contract.sessions import Kind, Session, Status
from workprint.sessions.tally import StreamTally, decode_tally
from workprint.store.tables.sessions import sessions, tallies

Order = Literal["newest", "oldest", "highest", "lowest", "name"]

_s = sessions.c
_SESSIONS = select(
    *(_s.id, _s.manifest_id, _s.manifest_name, _s.candidate_id, _s.kind),
    *(_s.created_at, _s.updated_at, _s.submitted_at, _s.deadline_at, _s.status),
    *(_s.integrity_verdict, _s.policy_recommendation, _s.invalidation_reasons, _s.haci_score, _s.predicted_archetype),
    _s.required_streams,
    tallies.c.tally,
).join(tallies)
_ONE = _SESSIONS.where(_s.id == bindparam("id"))
_MANIFEST = select(_s.manifest).where(_s.id == bindparam("id"))
_CLIENT_NO = select(_s.client_no).where(_s.id == bindparam("id"))

_NEWEST = (_s.created_at.desc(), _s.id.desc())
_ORDERS: dict[Order, tuple[ColumnElement[Any], ...]] = {
    "newest": _NEWEST,
    "oldest": (_s.created_at, _s.id),
    "highest": (_s.haci_score.desc().nulls_last(), *_NEWEST),
    "lowest": (_s.haci_score.asc().nulls_last(), *_NEWEST),
    "name": (func.lower(_s.candidate_id), *_NEWEST),
}


class SessionFilter(Struct, frozen=True, kw_only=True):
    """Each field but `search` must equal the session's field of that name."""

    status: Status | None = None
    kind: Kind | None = None
    manifest_id: str | None = None
    candidate_id: str | None = None
    integrity_verdict: Verdict | None = None
    policy_recommendation: Recommendation | None = None
    predicted_archetype: Archetype | None = None
    # Part of the candidate's name, the manifest's name or the session's id.
    search: str | None = None

    def conditions(self) -> list[ColumnElement[bool]]:
        given = {name: value for name in self.__struct_fields__ if (value := getattr(self, name))}
        words = given.pop("search", None)
        conditions = [_s[name] == value for name, value in given.items()]
        if words:
            columns = (_s.candidate_id, _s.manifest_name, _s.id)
            conditions.append(or_(*(column.icontains(words.strip(), autoescape=True) for column in columns)))
        return conditions


def list_sessions(
    connection: Connection, *conditions: ColumnElement[bool], order: Order = "newest", limit: int, offset: int = 0
) -> list[Session]:
    query = _SESSIONS.where(*conditions).order_by(*_ORDERS[order]).limit(limit).offset(offset)
    return [_session(row) for row in connection.execute(query).all()]


def count_sessions(connection: Connection, *conditions: ColumnElement[bool]) -> int:
    return connection.execute(select(func.count()).select_from(sessions).where(*conditions)).scalar_one()


def older_than(created_at: datetime, session_id: str) -> ColumnElement[bool]:
    """The condition for the page after this session. Unlike an offset, it survives additions and erasures."""
    return (_s.created_at <= created_at) & ((_s.created_at < created_at) | (_s.id < session_id))


def latest_session_id(connection: Connection, *, scored: bool) -> str | None:
    query = select(_s.id).order_by(*_NEWEST).limit(1)
    latest: str | None = connection.scalar(query.where(_s.integrity_verdict.is_not(None)) if scored else query)
    return latest


def get_session(connection: Connection, session_id: str, *, lock: bool = False) -> Session:
    """With `lock`, nobody else changes the session or adds to it until this transaction ends."""
    row = connection.execute(_ONE.with_for_update() if lock else _ONE, {"id": session_id}).first()
    if row is None:
        raise _no_session(session_id)
    return _session(row)


def session_manifest(connection: Connection, session_id: str) -> Manifest:
    """The manifest as it was when the session started."""
    manifest: Manifest | None = connection.scalar(_MANIFEST, {"id": session_id})
    if manifest is None:
        raise _no_session(session_id)
    return manifest


def current_client_no(connection: Connection, session_id: str) -> int:
    client_no: int = connection.execute(_CLIENT_NO, {"id": session_id}).scalar_one()
    return client_no


def stream_health(connection: Connection, session_id: str) -> list[StreamTally]:
    tally = connection.scalar(select(tallies.c.tally).where(tallies.c.session_id == session_id))
    return decode_tally(tally).streams if tally else []


def record_version(connection: Connection, session_id: str) -> int:
    """A number that grows whenever events arrive."""
    return connection.scalar(select(tallies.c.record_bytes).where(tallies.c.session_id == session_id)) or 0


def _no_session(session_id: str) -> NotFound:
    return NotFound(f"There is no session {session_id!r}. It may have been erased.")


def _session(row: Row[*tuple[Any, ...]]) -> Session:
    *identity, verdict, recommendation, reasons, haci, archetype, required, stored_tally = row
    tally = decode_tally(stored_tally)
    counts = tally.counts_by_source
    return Session(  # type: ignore[misc]
        *identity,
        has_scoring=verdict is not None,
        required_streams=required,
        present_streams=sorted(counts),
        missing_streams=[source for source in required if source not in counts],
        event_counts_by_source=counts,
        first_event_at=tally.first_event_at,
        last_event_at=tally.last_event_at,
        integrity_verdict=verdict,
        policy_recommendation=recommendation,
        invalidation_reasons=reasons,
        haci_score=haci,
        predicted_archetype=archetype,
    )
