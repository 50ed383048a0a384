"""Queries the review queue: its views, filters and pages."""

from collections.abc import Sequence
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct
from sqlalchemy import ColumnElement, Connection, exists, func, select, true

from workprint.accounts.principals import Principal
from workprint.contract.results import Archetype, Verdict
from workprint.contract.sessions import UNREVIEWED_KINDS, Session
from workprint.hiring.review.blind import has_decided
from workprint.hiring.review.decisions import IS_OUTDATED, Panel, panels
from workprint.hiring.review.headlines import Headline, headlines
from workprint.sessions.lifecycle import OPEN
from workprint.sessions.listing import Order, SessionFilter, list_sessions
from workprint.store.tables.review import decisions
from workprint.store.tables.sessions import sessions

View = Literal["waiting", "decided", "live", "all"]

PAGE_SIZE = 50

_s = sessions.c
_REVIEWED = _s.kind.not_in(UNREVIEWED_KINDS)


class QueueQuery(Struct, frozen=True, omit_defaults=True):
    view: View = "waiting"
    search: str | None = None
    task: str | None = None
    integrity: Verdict | None = None
    archetype: Archetype | None = None
    order: Order = "newest"
    page: Annotated[int, Meta(ge=1, le=10**6)] = 1

    @property
    def narrows(self) -> bool:
        return any((self.search, self.task, self.integrity, self.archetype))

    def filters(self) -> list[ColumnElement[bool]]:
        asked = SessionFilter(
            search=self.search,
            manifest_id=self.task,
            integrity_verdict=self.integrity,
            predicted_archetype=self.archetype,
        )
        return [_REVIEWED, *asked.conditions()]

    def conditions(self, viewer: Principal) -> list[ColumnElement[bool]]:
        return [*self.filters(), _in_view(self.view, viewer)]


class QueueEntry(Struct):
    session: Session
    headline: Headline | None
    panel: Panel
    imported: bool


class QueuePage(Struct):
    entries: list[QueueEntry]
    # How many sessions pass the filters, in each view.
    counts: dict[View, int]
    number: int
    pages: int
    # The name of each task that has sessions, by manifest id.
    tasks: dict[str, str]


def queue_page(connection: Connection, viewer: Principal, query: QueueQuery) -> QueuePage:
    views: tuple[View, ...] = get_args(View)
    counting = select(*(func.count().filter(_in_view(view, viewer)) for view in views)).select_from(sessions)
    counts = dict(zip(views, connection.execute(counting.where(*query.filters())).one(), strict=True))
    pages = max(-(-counts[query.view] // PAGE_SIZE), 1)
    # The requested page may no longer exist, because deciding a session removes it from the view.
    number = min(query.page, pages)
    offset = (number - 1) * PAGE_SIZE
    found = list_sessions(connection, *query.conditions(viewer), order=query.order, limit=PAGE_SIZE, offset=offset)
    named = select(_s.manifest_id, func.max(_s.manifest_name)).where(_REVIEWED).group_by(_s.manifest_id)
    tasks = {row[0]: row[1] for row in sorted(connection.execute(named), key=lambda row: row[1].casefold())}
    return QueuePage(entries_for(connection, viewer, found), counts, number, pages, tasks)


def entries_for(connection: Connection, viewer: Principal, found: Sequence[Session]) -> list[QueueEntry]:
    ids = [session.id for session in found]
    figures, decisions = headlines(connection, ids), panels(connection, viewer, ids)
    imported = imported_among(connection, ids)
    return [
        QueueEntry(session, figures.get(session.id), decisions[session.id], session.id in imported) for session in found
    ]


def imported_among(connection: Connection, session_ids: Sequence[str]) -> dict[str, str | None]:
    """Maps each imported session among these to the key that signed its file, or to None if it was unsigned."""
    found = select(_s.id, _s.import_key).where(_s.id.in_(session_ids), _s.import_sha256.is_not(None))
    return {row.id: row.import_key for row in connection.execute(found)}


def next_waiting(connection: Connection, viewer: Principal, after: Session) -> Session | None:
    """The next session for the viewer to decide. One on the same task is preferred, as that is fresh in their mind."""
    for query in (QueueQuery(task=after.manifest_id), QueueQuery()):
        if found := list_sessions(connection, *query.conditions(viewer), _s.id != after.id, limit=1):
            return found[0]
    return None


def _in_view(view: View, viewer: Principal) -> ColumnElement[bool]:
    if view == "waiting":
        # A session comes back when it gets a newer result than the viewer decided on.
        own = (decisions.c.session_id == _s.id, decisions.c.reviewer == viewer.name, decisions.c.current)
        return _s.status.not_in(OPEN) & ~exists().where(*own, ~IS_OUTDATED)
    if view == "decided":
        return has_decided(viewer, _s.id)
    return _s.status.in_(OPEN) if view == "live" else true()
