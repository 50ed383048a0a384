"""The audit log: a record of who viewed, decided or changed what."""

from datetime import datetime

from msgspec import Struct
from sqlalchemy import Connection, insert, select

from workprint.accounts.principals import Principal
from workprint.store.database import Database
from workprint.store.schema import now
from workprint.store.tables.accounts import audit_log


class AuditEntry(Struct):
    id: int
    at: datetime
    actor: str
    action: str
    subject: str


def audit(connection: Connection, actor: Principal, action: str, subject: str) -> None:
    """Adds an entry to the audit log. `subject` is an id or a user's name.

    The log is kept after a session is erased, so never pass it a candidate's name or words.
    """
    connection.execute(insert(audit_log), {"at": now(), "actor": actor.name, "action": action, "subject": subject})


def audit_view(database: Database, actor: Principal, action: str, subject: str) -> None:
    """Adds an audit entry in a transaction of its own, for an action that only reads."""
    with database.write() as connection:
        audit(connection, actor, action, subject)


def audit_entries(
    database: Database, *, subject: str | None = None, before: int | None = None, limit: int = 100
) -> list[AuditEntry]:
    query = select(audit_log).order_by(audit_log.c.id.desc()).limit(limit)
    if subject:
        query = query.where(audit_log.c.subject == subject)
    if before:
        query = query.where(audit_log.c.id < before)
    with database.read() as connection:
        return [AuditEntry(*row) for row in connection.execute(query)]
