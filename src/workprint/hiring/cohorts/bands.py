"""A team's own bands for a task: calibrated on its decisions, reviewed by a named admin, and frozen as a version."""

from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from sqlalchemy import Connection, delete, select, update

from workprint.accounts.audit import audit
from workprint.accounts.principals import Principal
from workprint.calibration.procedure import Basis, FrozenThresholds, Review, digest, freeze, review, verify
from workprint.contract.errors import Conflict
from workprint.contract.records import Record, SessionContext
from workprint.contract.results import Bands
from workprint.contract.sessions import Session
from workprint.hiring.cohorts.agreement import MIN_OF_EACH, MIN_OUTCOMES, is_enough
from workprint.hiring.cohorts.members import REAL_KINDS, Cohort, get_cohort
from workprint.hiring.cohorts.outcomes import DecisionOutcome, decided
from workprint.server.installation import Installation, sealing_key
from workprint.store.database import insert_if_absent
from workprint.store.schema import now
from workprint.store.tables.cohorts import band_reviews, band_versions

_METHOD = "the majority of current approvals and rejections, on sessions that the reviewer decided"

Cut = Annotated[int, Meta(ge=1, le=100)]


class Cuts(Struct, frozen=True):
    """The scores at which the high and medium bands start. They are whole numbers, as pages show scores."""

    high: Cut
    medium: Cut

    def __post_init__(self) -> None:
        if self.medium >= self.high:
            raise ValueError("The medium band must start below the high one")


class Proposal(Cuts, frozen=True):
    # The digest of the data that the reviewer was shown, to detect that it changed before they approved.
    seen: str
    note: Annotated[str, Meta(max_length=2000)] = ""


class BandVersion(Struct):
    # A version without cuts returns the task to the default bands.
    frozen: FrozenThresholds[Cuts | None]
    frozen_by: str


def basis_of(cohort: Cohort, outcomes: list[DecisionOutcome]) -> Basis:
    return Basis(_subject(cohort.manifest_id), digest(outcomes), digest(_METHOD), digest(cohort.rubric), len(outcomes))


def review_bands(installation: Installation, actor: Principal, manifest_id: str, proposal: Proposal) -> None:
    """Records an admin's approval of these bands, replacing any earlier review that was not yet frozen."""
    with installation.db.write() as connection:
        cohort = get_cohort(connection, manifest_id)
        outcomes = decided(connection, actor, cohort).outcomes
        if not is_enough(outcomes):
            raise Conflict(
                f"Bands need {MIN_OUTCOMES} settled sessions that you have decided, "
                f"with {MIN_OF_EACH} approved and {MIN_OF_EACH} rejected. Decide more of them first."
            )
        basis = basis_of(cohort, outcomes)
        if digest(basis) != proposal.seen:
            raise Conflict("Decisions or scores changed while you were looking. Check the figures, and approve again.")
        reviewed = review(basis, Cuts(proposal.high, proposal.medium), actor.name, now(), proposal.note.strip())
        row = {"manifest_id": manifest_id, "review": msgspec.json.encode(reviewed).decode()}
        connection.execute(insert_if_absent(connection, band_reviews), row)
        connection.execute(update(band_reviews).where(band_reviews.c.manifest_id == manifest_id).values(row))
        audit(connection, actor, "bands.reviewed", manifest_id)


def waiting_review(connection: Connection, manifest_id: str, *, lock: bool = False) -> Review[Cuts | None] | None:
    query = select(band_reviews.c.review).where(band_reviews.c.manifest_id == manifest_id)
    text = connection.scalar(query.with_for_update() if lock else query)
    return msgspec.json.decode(text, type=Review[Cuts | None]) if text else None


def freeze_bands(installation: Installation, actor: Principal, manifest_id: str, seen: str) -> int:
    """Puts the reviewed bands in force, and returns the version number. `seen` is the digest of the review shown."""
    with installation.db.write() as connection:
        cohort = get_cohort(connection, manifest_id)
        reviewed = waiting_review(connection, manifest_id, lock=True)
        if reviewed is None or digest(reviewed) != seen:
            raise Conflict("That review no longer waits: it was frozen or replaced. Check the bands as they are now.")
        outcomes = decided(connection, Principal(reviewed.reviewer, "admin"), cohort).outcomes
        return _add_version(connection, actor, manifest_id, reviewed, basis_of(cohort, outcomes))


def withdraw_bands(installation: Installation, actor: Principal, manifest_id: str) -> int:
    """Returns the task to the default bands. That only turns auto-advance off, so it needs no supporting decisions."""
    with installation.db.write() as connection:
        basis = basis_of(get_cohort(connection, manifest_id), [])
        history = versions(connection, manifest_id)
        if not history or history[0].frozen.review.thresholds is None:
            raise Conflict("This task already has the default bands.")
        return _add_version(connection, actor, manifest_id, review(basis, None, actor.name, now()), basis)


def _add_version(
    connection: Connection, actor: Principal, manifest_id: str, reviewed: Review[Cuts | None], current: Basis
) -> int:
    latest = next((version.frozen for version in versions(connection, manifest_id)), None)
    frozen = freeze(reviewed, current, latest, sealing_key(connection), now())
    text = msgspec.json.encode(frozen).decode()
    row = {"manifest_id": manifest_id, "version": frozen.version, "frozen_by": actor.name, "frozen": text}
    if not connection.scalar(insert_if_absent(connection, band_versions).returning(band_versions.c.version), row):
        raise Conflict("Someone else has just changed these bands. Check them as they are now.")
    connection.execute(delete(band_reviews).where(band_reviews.c.manifest_id == manifest_id))
    audit(connection, actor, "bands.frozen" if reviewed.thresholds else "bands.withdrawn", manifest_id)
    return frozen.version


def versions(connection: Connection, manifest_id: str) -> list[BandVersion]:
    """The newest first."""
    query = select(band_versions.c.frozen, band_versions.c.frozen_by).where(band_versions.c.manifest_id == manifest_id)
    rows = connection.execute(query.order_by(band_versions.c.version.desc()))
    return [BandVersion(msgspec.json.decode(text, type=FrozenThresholds[Cuts | None]), name) for text, name in rows]


def bands_at(connection: Connection, manifest_id: str, rubric: str, moment: datetime) -> tuple[Bands, str | None]:
    """The bands for a session that starts at `moment`. If the team's are unusable, the defaults and the reason."""
    frozen = next((each.frozen for each in versions(connection, manifest_id) if each.frozen.frozen_at <= moment), None)
    if frozen is None or frozen.review.thresholds is None:
        return Bands(), None
    try:
        verify(frozen, sealing_key(connection).public, moment)
    except Conflict as error:
        return Bands(), str(error)
    basis, cuts = frozen.review.basis, frozen.review.thresholds
    if (basis.subject, basis.model_digest) != (_subject(manifest_id), digest(rubric)):
        return Bands(), f"Version {frozen.version} was calibrated for another rubric or task. Review and freeze again."
    return Bands(cuts.high, cuts.medium, f"{manifest_id}@{frozen.version}"), None


def add_team_bands(installation: Installation, session: Session, record: Record) -> SessionContext:
    """Adds to the scoring context the bands that were in force when the session started, even when it is rescored."""
    from workprint.analysis.rubric import VERSION

    if session.kind not in REAL_KINDS:
        return record.session_context
    with installation.db.read() as connection:
        bands, _ = bands_at(connection, session.manifest_id, VERSION, session.created_at)
    return msgspec.structs.replace(record.session_context, bands=bands)


def _subject(manifest_id: str) -> str:
    return f"haci-bands:{manifest_id}"
