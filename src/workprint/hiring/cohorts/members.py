"""Which sessions make up a task's cohort, and where one of them stands."""

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, and_, func, select

from workprint.calibration.statistics import Rate, rate_interval
from workprint.contract.errors import NotFound
from workprint.sessions.imports import PLAIN_FILE_MANIFEST_ID
from workprint.store.tables.sessions import sessions

# In a smaller cohort, the confidence interval of a middle percentile covers half of the scale or more.
MIN_FOR_PERCENTILE = 20
REAL_KINDS = ("remote", "supervised")

_s = sessions.c
_IS_REAL = and_(
    _s.kind.in_(REAL_KINDS),
    _s.status == "scored",
    _s.haci_score.is_not(None),
    # Plain session files share one manifest, whatever their tasks were.
    _s.manifest_id != PLAIN_FILE_MANIFEST_ID,
)


class Cohort(Struct):
    """The real, scored sessions on one task under one version of the rubric."""

    manifest_id: str
    name: str
    rubric: str
    size: int


class Standing(Struct):
    manifest_id: str
    others: int
    # The share of the others with a lower score, a tie counting half. None until there are enough.
    below: Rate | None


def is_in(manifest_id: str, rubric: str) -> ColumnElement[bool]:
    return and_(_IS_REAL, _s.manifest_id == manifest_id, _s.model_version == rubric)


def list_cohorts(connection: Connection) -> list[Cohort]:
    """Each task's cohort under the rubric that scored its newest session, the most recently used task first."""
    group = (_s.manifest_id, _s.model_version, _s.manifest_name)
    query = select(*group, func.count()).where(_IS_REAL).group_by(*group).order_by(func.max(_s.created_at).desc())
    found: dict[str, Cohort] = {}
    for manifest_id, rubric, name, count in connection.execute(query):
        cohort = found.setdefault(manifest_id, Cohort(manifest_id, name, rubric, 0))
        if rubric == cohort.rubric:
            cohort.size += count
    return list(found.values())


def get_cohort(connection: Connection, manifest_id: str) -> Cohort:
    for cohort in list_cohorts(connection):
        if cohort.manifest_id == manifest_id:
            return cohort
    raise NotFound("No real session on this task has a score. The Cohorts page lists the tasks that have one.")


def scores_of(connection: Connection, cohort: Cohort) -> list[float]:
    return list(connection.scalars(select(_s.haci_score).where(is_in(cohort.manifest_id, cohort.rubric))))


def standing(connection: Connection, session_id: str) -> Standing | None:
    """None for a session that is in no cohort."""
    query = select(_s.manifest_id, _s.model_version, _s.haci_score).where(_s.id == session_id, _IS_REAL)
    if (own := connection.execute(query).first()) is None:
        return None
    manifest_id, rubric, score = own
    counts = func.count(), func.count().filter(_s.haci_score < score), func.count().filter(_s.haci_score == score)
    others, lower, tied = connection.execute(
        select(*counts).where(is_in(manifest_id, rubric), _s.id != session_id)
    ).one()
    if others + 1 < MIN_FOR_PERCENTILE:
        return Standing(manifest_id, others, None)
    return Standing(manifest_id, others, rate_interval(lower + tied // 2, others))
