"""Queues and delivers webhook messages.

A message is stored in the same transaction as the change that it reports, and is retried until it is accepted.
"""

import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, insert, select, update

from workprint.accounts.audit import audit
from workprint.accounts.principals import Principal
from workprint.contract.decisions import Decision
from workprint.contract.errors import WorkprintError
from workprint.contract.sessions import Session
from workprint.hiring.webhooks.client import post
from workprint.hiring.webhooks.endpoints import no_webhook
from workprint.server.installation import Installation, JobKind
from workprint.sessions.results import latest_revision
from workprint.store.database import Database
from workprint.store.jobs import add_job
from workprint.store.schema import now
from workprint.store.tables.hiring import invitations, webhook_messages, webhooks

WEBHOOK_JOB = "webhook"
HOUR = 3600
# About three days in all, so that a receiver which is down for a weekend misses nothing.
RETRY_DELAYS = (5, 60, 300, 1800, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, 24 * HOUR)


class Message(Struct):
    """A message's delivery status. The session and body are left out, as they would reveal decisions to reviewers."""

    id: str
    webhook_id: str
    type: str
    created_at: datetime
    state: Literal["pending", "delivered", "failed"]
    attempts: int
    problem: str | None


def announce_scored(connection: Connection, session: Session) -> None:
    if (listeners := _webhooks_to_notify(connection, session)) and (newest := latest_revision(connection, session.id)):
        tests = newest.context.hidden_tests
        outcomes = tests.outcomes if tests else []
        result = {
            "revision": newest.revision,
            "haci_score": session.haci_score,
            "predicted_archetype": session.predicted_archetype,
            "integrity_verdict": session.integrity_verdict,
            "policy_recommendation": session.policy_recommendation,
            "hidden_tests": {"passed": sum(each.passed for each in outcomes), "of": len(outcomes)}
            if outcomes
            else None,
        }
        _queue(connection, listeners, "session.scored", session.id, _session_fields(connection, session) | result)


def announce_decided(connection: Connection, session: Session, decision: Decision) -> None:
    """Queues a message about a decision. The reviewer's note is not included."""
    if listeners := _webhooks_to_notify(connection, session):
        decided = {name: getattr(decision, name) for name in ("decision", "reviewer", "decided_at", "revision")}
        _queue(connection, listeners, "session.decided", session.id, _session_fields(connection, session) | decided)


def send_test(database: Database, actor: Principal, webhook_id: str) -> None:
    with database.write() as connection:
        _require(connection, webhook_id)
        _queue(connection, [webhook_id], "webhook.test", None, {"webhook_id": webhook_id})
        audit(connection, actor, "webhook.tested", webhook_id)


def resend_failed(database: Database, actor: Principal, webhook_id: str) -> None:
    failed = update(webhook_messages).filter_by(webhook_id=webhook_id, state="failed").values(state="pending")
    with database.write() as connection:
        _require(connection, webhook_id)
        for key, session_id in connection.execute(failed.returning(*webhook_messages.c["id", "session_id"])).all():
            add_job(connection, WEBHOOK_JOB, key, session_id=session_id)
        audit(connection, actor, "webhook.resent", webhook_id)


def recent_messages(connection: Connection, webhook_id: str, limit: int = 20) -> list[Message]:
    """Those not yet delivered come first."""
    _require(connection, webhook_id)
    query = select(*webhook_messages.c[*Message.__struct_fields__]).filter_by(webhook_id=webhook_id)
    order = (webhook_messages.c.state == "delivered", webhook_messages.c.created_at.desc())
    return [Message(**row._asdict()) for row in connection.execute(query.order_by(*order).limit(limit))]


def deliver(installation: Installation, message_id: str) -> None:
    from standardwebhooks import Webhook

    query = select(webhook_messages.c.body, *webhooks.c["url", "secret", "allow_private"]).join(webhooks)
    with installation.db.read() as connection:
        row = connection.execute(query.where(webhook_messages.c.id == message_id, _PENDING)).first()
    if row is None:
        return
    sent_at, attempts = now(), webhook_messages.c.attempts + 1
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Workprint",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(sent_at.timestamp())),
        "webhook-signature": Webhook(row.secret).sign(message_id, sent_at, row.body),
    }
    try:
        post(row.url, row.body.encode(), headers, allow_private=row.allow_private)
    except WorkprintError as error:
        _update_message(installation.db, message_id, attempts=attempts, problem=str(error))
        raise
    _update_message(installation.db, message_id, attempts=attempts, problem=None, state="delivered")


def _give_up(installation: Installation, message_id: str, cause: str) -> None:
    _update_message(installation.db, message_id, problem=cause, state="failed")


_PENDING = webhook_messages.c.state == "pending"
DELIVERY = JobKind(deliver, RETRY_DELAYS, _give_up, is_io_bound=True)


def _update_message(database: Database, message_id: str, **values: object) -> None:
    with database.write() as connection:
        connection.execute(update(webhook_messages).where(webhook_messages.c.id == message_id, _PENDING).values(values))


def _require(connection: Connection, webhook_id: str) -> None:
    if not connection.scalar(select(webhooks.c.id).filter_by(id=webhook_id)):
        raise no_webhook(webhook_id)


def _webhooks_to_notify(connection: Connection, session: Session) -> Sequence[str]:
    """The ids of the webhooks to notify.

    There are none for samples and practice runs, which are not real candidates.
    """
    return [] if session.kind in ("practice", "trial", "synthetic") else connection.scalars(select(webhooks.c.id)).all()


def _session_fields(connection: Connection, session: Session) -> dict[str, object]:
    invited = select(invitations.c.id, invitations.c.email).filter_by(session_id=session.id)
    invitation_id, email = connection.execute(invited).first() or (None, None)
    who = {"candidate_id": session.candidate_id, "email": email, "invitation_id": invitation_id}
    return {"session_id": session.id, "manifest_id": session.manifest_id, **who}


def _queue(
    connection: Connection, listeners: Sequence[str], kind: str, session_id: str | None, data: dict[str, object]
) -> None:
    body = msgspec.json.encode({"type": kind, "timestamp": now(), "data": data}).decode()
    for webhook_id in listeners:
        key = "msg_" + secrets.token_hex(12)
        row = {"id": key, "webhook_id": webhook_id, "session_id": session_id, "type": kind, "body": body}
        connection.execute(insert(webhook_messages), {**row, "created_at": now(), "state": "pending", "attempts": 0})
        add_job(connection, WEBHOOK_JOB, key, session_id=session_id)
