"""Seals a submitted session's record, analyses it and stores the result. It runs in a worker process."""

import msgspec
import zstandard
from sqlalchemy import Connection, insert, select, update

from workprint.accounts.principals import Principal
from workprint.contract.records import SessionContext
from workprint.contract.results import Result
from workprint.contract.sessions import Session
from workprint.server.installation import Installation, JobKind
from workprint.sessions.deliveries import as_record, compact
from workprint.sessions.lifecycle import is_abandoned, submit_if_open
from workprint.sessions.listing import get_session, record_version
from workprint.sessions.results import (
    imported_context,
    latest_revision,
    read_sealed,
    result_json,
    sealed_text,
    starting_context,
)
from workprint.store.schema import now
from workprint.store.tables.sessions import results, sessions


def score_session(
    installation: Installation, session_id: str, *, retest: bool = False, update_rubric: bool = False
) -> None:
    """Scores a session and stores the result, unless the newest result already covers the whole record.

    With `retest`, it also scores again if the hidden tests could not run last time. With `update_rubric`, it also
    scores again if an earlier rubric was used.
    """
    # Imported here so that a process which only serves requests never loads it.
    from workprint.analysis import rubric
    from workprint.analysis.score import analyse

    with installation.db.read() as connection:
        session = get_session(connection, session_id)
        wanted = rubric.VERSION if update_rubric else None
        if not _needs_result(connection, session, record_version(connection, session_id), tested=retest, rubric=wanted):
            return
        stored, _ = read_sealed(connection, session_id)
        imported = imported_context(connection, session_id)
        record = as_record(stored, imported or starting_context(installation, connection, session_id))
    for examine in () if imported else installation.stages.examiners:
        record.session_context = examine(installation, session, record)
    _store(installation, session_id, stored, record.session_context, analyse(record))


def _needs_result(
    connection: Connection, session: Session, record_bytes: int, *, tested: bool = False, rubric: str | None = None
) -> bool:
    """Whether a new result would be better than the stored one.

    A result is better if it covers more of the record; failing that, if it has hidden test results; failing that, if it
    uses `rubric`.
    """
    if is_abandoned(session):
        return False
    if (newest := latest_revision(connection, session.id)) is None:
        return True
    has_rubric = rubric in (None, connection.scalar(select(sessions.c.model_version).filter_by(id=session.id)))
    return (newest.record_bytes, _is_tested(newest.context), has_rubric) < (record_bytes, tested, True)


def _is_tested(context: SessionContext) -> bool:
    return not (context.hidden_tests and context.hidden_tests.not_run)


def _store(installation: Installation, session_id: str, stored: bytes, context: SessionContext, result: Result) -> None:
    row = {
        "session_id": session_id,
        "scored_at": now(),
        "record_bytes": len(stored),
        "signature": installation.key.sign(sealed_text(session_id, stored)),
        "context": context,
        "result": zstandard.compress(msgspec.json.encode(result)),
    }
    integrity = result.integrity
    headline = {
        "status": "invalid" if integrity.verdict == "invalid" else "scored",
        "updated_at": now(),
        "integrity_verdict": integrity.verdict,
        "policy_recommendation": result.policy_recommendation,
        "invalidation_reasons": [finding.flag for finding in integrity.findings if finding.verdict == "invalid"],
        "haci_score": result.haci_score,
        "predicted_archetype": None if result.haci_score is None else result.predicted_archetype,
        "model_version": result.model_version,
    }
    with installation.db.write() as connection:
        # Another worker may have stored this result, or a newer one, in the meantime.
        session = get_session(connection, session_id, lock=True)
        if not _needs_result(connection, session, len(stored), tested=_is_tested(context), rubric=result.model_version):
            return
        newest = latest_revision(connection, session_id)
        connection.execute(insert(results), {**row, "revision": newest.revision + 1 if newest else 1})
        connection.execute(update(sessions).where(sessions.c.id == session_id).values(headline))
        for notify in installation.stages.on_scored:
            notify(connection, get_session(connection, session_id))


def submit_and_score(
    installation: Installation, actor: Principal, session_id: str, *, update_rubric: bool = False
) -> bytes:
    """Gives the result as JSON."""
    submit_if_open(installation.db, actor, session_id)
    score_session(installation, session_id, retest=True, update_rubric=update_rubric)
    with installation.db.read() as connection:
        return result_json(connection, session_id)


def score_and_compact(installation: Installation, session_id: str) -> None:
    score_session(installation, session_id)
    compact(installation.db, session_id)


def _mark_failed(installation: Installation, session_id: str, cause: str) -> None:
    with installation.db.write() as connection:
        session = get_session(connection, session_id, lock=True)
        if _needs_result(connection, session, record_version(connection, session_id)):
            reason = f"Scoring failed ({cause}). The events are safe, and the session can be scored again."
            failed = {"status": "failed", "updated_at": now(), "invalidation_reasons": [reason]}
            connection.execute(update(sessions).where(sessions.c.id == session_id).values(failed))


SCORING = JobKind(score_and_compact, retry_delays=(1, 1, 2, 5, 10, 30, 60), give_up=_mark_failed)
