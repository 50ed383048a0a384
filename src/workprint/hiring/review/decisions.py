"""Records and reads reviewers' decisions on sessions. A changed decision is added, and the old one is kept."""

from collections import defaultdict
from collections.abc import Collection

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, exists, func, insert, select, update

from workprint.accounts.audit import audit
from workprint.accounts.principals import Principal
from workprint.contract.decisions import Decision, NewDecision
from workprint.contract.errors import BadInput, Conflict
from workprint.hiring.review.blind import visible_to
from workprint.server.installation import Installation
from workprint.sessions.listing import get_session
from workprint.sessions.results import latest_revision
from workprint.store.schema import now
from workprint.store.tables.review import decisions
from workprint.store.tables.sessions import results

_d = decisions.c
# True for a row of `decisions` whose session has been scored again since.
IS_OUTDATED: ColumnElement[bool] = exists().where(
    results.c.session_id == _d.session_id, results.c.revision > _d.revision
)
_STORED = ("session_id", "decision", "note", "reviewer", "decided_at", "revision")


class Panel(Struct):
    """The decisions on one session, as one viewer may see them."""

    viewer: str
    # Newest first.
    history: list[Decision]
    # How many people have decided, whether or not the viewer may see what.
    reviewers: int

    @property
    def current(self) -> list[Decision]:
        return list({decision.reviewer: decision for decision in reversed(self.history)}.values())

    @property
    def own(self) -> Decision | None:
        return next((decision for decision in self.history if decision.reviewer == self.viewer), None)

    @property
    def others(self) -> list[Decision]:
        return [decision for decision in self.current if decision.reviewer != self.viewer]


def decide(installation: Installation, actor: Principal, session_id: str, new: NewDecision) -> Panel:
    note = (new.note or "").strip()
    with installation.db.write() as connection:
        session = get_session(connection, session_id, lock=True)
        if session.kind == "practice":
            raise Conflict("This is a practice run. The candidate was promised that nobody reviews it.")
        newest = scoring.revision if (scoring := latest_revision(connection, session_id)) else 0
        revision = newest if new.revision is None else new.revision
        if revision > newest:
            raise BadInput(
                f"This session's result has no revision {revision}. Leave `revision` out to judge the newest."
            )
        before = panel(connection, actor, session_id).own
        # A second click, or a client that missed the first answer, is no new decision.
        if before is None or (before.decision, before.note, before.revision) != (new.decision, note, revision):
            decision = Decision(session_id, new.decision, note, actor.name, now(), revision, revision < newest)
            own = update(decisions).where(_d.session_id == session_id, _d.reviewer == actor.name)
            connection.execute(own.values(current=False))
            connection.execute(
                insert(decisions), {**{name: getattr(decision, name) for name in _STORED}, "current": True}
            )
            # The audit entry leaves out the decision, because admins who have yet to decide can read the log.
            audit(connection, actor, "session.decided", session_id)
            for notify in installation.stages.on_decided:
                notify(connection, session, decision)
        return panel(connection, actor, session_id)


def panel(connection: Connection, viewer: Principal, session_id: str) -> Panel:
    return panels(connection, viewer, [session_id])[session_id]


def panels(connection: Connection, viewer: Principal, session_ids: Collection[str]) -> dict[str, Panel]:
    asked = _d.session_id.in_(session_ids)
    history: defaultdict[str, list[Decision]] = defaultdict(list)
    visible = select(*_d[*_STORED], IS_OUTDATED.label("outdated")).where(asked, visible_to(viewer, decisions))
    for row in connection.execute(visible.order_by(_d.id.desc())):
        history[row.session_id].append(Decision(**row._asdict()))
    counts = select(_d.session_id, func.count()).where(asked, _d.current).group_by(_d.session_id)
    reviewers = {row[0]: row[1] for row in connection.execute(counts)}
    return {key: Panel(viewer.name, history[key], reviewers.get(key, 0)) for key in session_ids}
