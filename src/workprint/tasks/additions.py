"""Adds a task in the background, for when building its environment takes longer than a page should wait."""

import uuid
from collections.abc import Callable
from datetime import datetime, timedelta

from msgspec import Struct, structs
from sqlalchemy import Connection, delete, insert, select, update

from workprint.accounts.principals import Principal
from workprint.contract.errors import NotFound, WorkprintError
from workprint.contract.tasks import Task
from workprint.server.installation import Installation, JobKind
from workprint.store.database import Database
from workprint.store.jobs import add_job
from workprint.store.schema import now
from workprint.store.tables.hiring import task_additions
from workprint.tasks.library import add_task
from workprint.tasks.starters import load_starter, store_starter

ADDITION_JOB = "add-task"
KEEP_FOR = timedelta(days=1)


class TaskAddition(Struct):
    id: str
    # The task's name.
    label: str
    started_at: datetime
    # Until it ends, the last is the one that is running.
    steps: list[str]
    # One of these two is set when it ends.
    task_id: str | None = None
    problem: str | None = None

    @property
    def has_ended(self) -> bool:
        return bool(self.task_id or self.problem)


_ADDITIONS = select(*task_additions.c[*TaskAddition.__struct_fields__]).order_by(task_additions.c.started_at)
_IS_UNFINISHED = task_additions.c.task.is_not(None)
_OLDEST_UNFINISHED = select(task_additions).where(_IS_UNFINISHED).order_by(task_additions.c.started_at).limit(1)


def start_addition(installation: Installation, actor: Principal, task: Task) -> str:
    """Gives the addition's id."""
    store_starter(installation.db, task.starter_sha256, task.starter)
    addition = TaskAddition(uuid.uuid4().hex, task.terms.name, now(), [])
    row = structs.asdict(addition) | {"actor": actor.name, "task": structs.replace(task, starter={})}
    with installation.db.write() as connection:
        connection.execute(
            delete(task_additions).where(~_IS_UNFINISHED, task_additions.c.started_at < now() - KEEP_FOR)
        )
        connection.execute(insert(task_additions), row)
        # Jobs with the same argument run one at a time on a node, which leaves its other workers for scoring.
        add_job(connection, ADDITION_JOB, ADDITION_JOB, session_id=None)
    return addition.id


def get_addition(connection: Connection, addition_id: str) -> TaskAddition:
    if not (row := connection.execute(_ADDITIONS.where(task_additions.c.id == addition_id)).first()):
        raise NotFound("No task is being added at this address. The Tasks page lists those that were.")
    return TaskAddition(**row._asdict())


def list_additions(connection: Connection) -> list[TaskAddition]:
    """Those that are still going, and those that failed lately and were not tried again."""
    recent = _ADDITIONS.where(_IS_UNFINISHED | (task_additions.c.started_at > now() - KEEP_FOR))
    newest = {row.label: TaskAddition(**row._asdict()) for row in connection.execute(recent)}
    return [addition for addition in newest.values() if not addition.task_id]


def _add_waiting_tasks(installation: Installation, _: str) -> None:
    database = installation.db
    while True:
        with database.read() as connection:
            if not (row := connection.execute(_OLDEST_UNFINISHED).first()):
                return
            task = structs.replace(row.task, starter=load_starter(connection, row.task.starter_sha256))
        try:
            added = add_task(installation, Principal(row.actor, "admin"), task, _step_recorder(database, row.id))
        except WorkprintError as error:
            _update(database, row.id, task=None, problem=str(error))
        else:
            _update(database, row.id, task=None, task_id=added.id)


def _step_recorder(database: Database, addition_id: str) -> Callable[[str], None]:
    steps: list[str] = []

    def record(step: str) -> None:
        # "Installing packages: 4 of 30" takes the place of "Installing packages: 3 of 30".
        if steps and steps[-1].partition(":")[0] == step.partition(":")[0]:
            steps.pop()
        steps.append(step)
        _update(database, addition_id, steps=steps)

    return record


def _update(database: Database, addition_id: str, **values: object) -> None:
    with database.write() as connection:
        connection.execute(update(task_additions).where(task_additions.c.id == addition_id, _IS_UNFINISHED), values)


def _give_up(installation: Installation, _: str, cause: str) -> None:
    with installation.db.write() as connection:
        row = connection.execute(_OLDEST_UNFINISHED).first()
        # For any that were waiting behind it.
        if row:
            add_job(connection, ADDITION_JOB, ADDITION_JOB, session_id=None)
    if row:
        _update(installation.db, row.id, task=None, problem=f"The server could not finish checking the task. {cause}")


ADDITION = JobKind(_add_waiting_tasks, retry_delays=(1, 5), give_up=_give_up)
