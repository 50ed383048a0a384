"""The queue of background jobs, kept in a table.

A job is added in the same transaction as the change that needs it, and deleted only when done, so a crash loses none.
"""

import uuid
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection, delete, insert, select, update

from workprint.store.database import Database
from workprint.store.schema import now
from workprint.store.tables.sessions import jobs

# A node keeps renewing the lease on a job that it runs. If it dies, another takes the job after this long.
LEASE = timedelta(seconds=8)


@dataclass(frozen=True)
class Job:
    id: str
    kind: str
    argument: str
    failures: int


def add_job(connection: Connection, kind: str, argument: str, *, session_id: str | None, delay: float = 0) -> None:
    """Queues a job, which may run more than once. Erasing its session also deletes it."""
    row = {"kind": kind, "argument": argument, "session_id": session_id, "due_at": now() + timedelta(seconds=delay)}
    connection.execute(insert(jobs), {"id": uuid.uuid4().hex, "failures": 0, **row})


def claim_jobs(database: Database, kinds: Collection[str], limit: int, running: Collection[Job]) -> list[Job]:
    """Leases up to `limit` jobs that are due. Skips any with the same argument as a running job, as duplicate work."""
    columns = (jobs.c.id, jobs.c.kind, jobs.c.argument, jobs.c.failures)
    wanted = jobs.c.kind.in_(kinds) & jobs.c.argument.not_in([job.argument for job in running])
    due = select(*columns).where(wanted, jobs.c.due_at <= now()).order_by(jobs.c.due_at).limit(limit)
    with database.read() as connection:
        if connection.execute(due).first() is None:
            return []
    with database.write() as connection:
        rows = connection.execute(due.with_for_update(skip_locked=True))
        claimed = list({row.argument: Job(*row) for row in rows}.values())
        _lease(connection, claimed)
    return claimed


def renew_leases(database: Database, running: Collection[Job]) -> None:
    with database.write() as connection:
        _lease(connection, running)


def finish_job(database: Database, job: Job) -> None:
    with database.write() as connection:
        connection.execute(delete(jobs).where(jobs.c.id == job.id))


def retry_job(database: Database, job: Job, delay: float) -> None:
    later = {"due_at": now() + timedelta(seconds=delay), "failures": job.failures + 1}
    with database.write() as connection:
        connection.execute(update(jobs).where(jobs.c.id == job.id).values(later))


def _lease(connection: Connection, held: Collection[Job]) -> None:
    connection.execute(update(jobs).where(jobs.c.id.in_([job.id for job in held])).values(due_at=now() + LEASE))
