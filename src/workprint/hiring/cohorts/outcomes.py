"""What the team decided about a cohort's sessions, as far as one viewer may know."""

from msgspec import Struct
from sqlalchemy import Connection, func, select

from workprint.accounts.principals import Principal
from workprint.hiring.cohorts.members import Cohort, is_in
from workprint.hiring.review.blind import visible_to
from workprint.store.tables.review import decisions
from workprint.store.tables.sessions import sessions

_d, _s = decisions.c, sessions.c


class DecisionOutcome(Struct, frozen=True):
    session_id: str
    haci: float
    approved: bool


class Decided(Struct):
    # Sessions with a majority for approving or for rejecting, sorted by id.
    outcomes: list[DecisionOutcome]
    # Tied, or only marked for follow-up.
    unsettled: int
    # Decided by others, and not by the viewer.
    hidden: int


def decided(connection: Connection, viewer: Principal, cohort: Cohort) -> Decided:
    """The team's decisions on a cohort, counting only sessions that the viewer has decided.

    Even a total over the others would break blind review: "0 of 12 approved" reveals twelve decisions, and a total that
    changes reveals one.
    """
    current = (is_in(cohort.manifest_id, cohort.rubric), _d.current)
    lead = func.count().filter(_d.decision == "approve") - func.count().filter(_d.decision == "reject")
    visible = select(_s.id, _s.haci_score, lead).join(decisions).where(*current, visible_to(viewer, decisions))
    rows = sorted(connection.execute(visible.group_by(_s.id, _s.haci_score)))
    everyones = connection.scalar(select(func.count(_s.id.distinct())).join(decisions).where(*current)) or 0
    outcomes = [DecisionOutcome(session_id, haci, ahead > 0) for session_id, haci, ahead in rows if ahead]
    return Decided(outcomes, len(rows) - len(outcomes), everyones - len(rows))
