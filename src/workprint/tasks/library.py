"""The installation's tasks: checked before they are added, and kept in every version."""

from collections.abc import Callable
from datetime import datetime

from msgspec import Struct, structs
from sqlalchemy import Connection, func, select, update

from workprint.accounts.audit import audit
from workprint.accounts.principals import Principal
from workprint.contract.errors import Conflict, NotFound
from workprint.contract.tasks import Task, Terms
from workprint.filetree import tree_sha256
from workprint.sandbox.isolation import sandbox_problem
from workprint.server.installation import Installation
from workprint.store.database import Database, insert_if_absent
from workprint.store.schema import now
from workprint.store.tables.hiring import tasks
from workprint.tasks.checking import check_task
from workprint.tasks.leftovers import without_leftovers
from workprint.tasks.practice import prepare_practice
from workprint.tasks.starters import load_starter, store_starter


class TaskVersion(Struct):
    id: str
    version: int
    added_at: datetime
    terms: Terms
    hidden_tests: int
    # How many of them the untouched starter passes. Null if the task could not be checked.
    starter_passes: int | None
    archived: bool = False


_VERSIONS = select(*tasks.c[*TaskVersion.__struct_fields__])


def add_task(
    installation: Installation, actor: Principal, task: Task, progress: Callable[[str], None] = lambda _: None
) -> TaskVersion:
    """Stores the task as the next version of its id, unless it is the same as the newest. It is no longer archived."""
    settings, task_id = installation.settings, task.terms.id
    check = None if sandbox_problem(settings) else check_task(settings, task, progress)
    starter_passes = check.starter_passes if check else None
    task = prepare_practice(settings, check.task, progress) if check else task
    store_starter(installation.db, task.starter_sha256, task.starter)
    task = structs.replace(task, starter={})
    with installation.db.write() as connection:
        connection.execute(update(tasks).filter_by(id=task_id).values(archived=False))
        version = connection.scalar(select(func.max(tasks.c.version)).where(tasks.c.id == task_id)) or 0
        if version and _is_same(_without_starter(connection, task_id, version), task):
            checked = {"task": task, "hidden_tests": task.hidden_test_count, "starter_passes": starter_passes}
            # What an earlier check found stays, so that a version's candidates are all held to the same tests.
            connection.execute(update(tasks).filter_by(id=task_id, version=version, starter_passes=None), checked)
            return newest_version(connection, task_id)
        added = TaskVersion(task_id, version + 1, now(), task.terms, task.hidden_test_count, starter_passes)
        row = structs.asdict(added) | {"task": task}
        if not connection.scalar(insert_if_absent(connection, tasks).values(row).returning(tasks.c.version)):
            raise Conflict(f"Someone else added a version of {task_id} just now. Add yours again to follow it.")
        audit(connection, actor, "task.added", f"{task_id} version {added.version}")
    return added


def set_archived(database: Database, actor: Principal, task_id: str, archived: bool) -> None:
    """Nobody new can be invited to an archived task. Its invitations and sessions carry on."""
    with database.write() as connection:
        if newest_version(connection, task_id).archived != archived:
            connection.execute(update(tasks).filter_by(id=task_id).values(archived=archived))
            audit(connection, actor, "task.archived" if archived else "task.unarchived", task_id)


def list_tasks(connection: Connection) -> list[TaskVersion]:
    """The newest version of each task."""
    rows = connection.execute(_VERSIONS.order_by(tasks.c.id, tasks.c.version))
    return list({row.id: TaskVersion(**row._asdict()) for row in rows}.values())


def list_versions(connection: Connection, task_id: str) -> list[TaskVersion]:
    rows = connection.execute(_VERSIONS.where(tasks.c.id == task_id).order_by(tasks.c.version.desc())).all()
    if not rows:
        raise NotFound(f"There is no task {task_id!r}. `workprint tasks list` shows those that were added.")
    return [TaskVersion(**row._asdict()) for row in rows]


def newest_version(connection: Connection, task_id: str) -> TaskVersion:
    return list_versions(connection, task_id)[0]


def get_task(connection: Connection, task_id: str, version: int, *, keep_leftovers: bool = False) -> Task:
    """`keep_leftovers` is for hidden tests. Those of an earlier release's task may need files that candidates lack."""
    task = _read_row(connection, task_id, version)
    if not task.starter:
        return structs.replace(task, starter=load_starter(connection, task.starter_sha256))
    task = structs.replace(task, starter_sha256=tree_sha256(task.starter))
    return task if keep_leftovers else without_leftovers(task)


def get_terms(connection: Connection, task_id: str, version: int) -> Terms:
    terms: Terms = connection.execute(select(tasks.c.terms).filter_by(id=task_id, version=version)).scalar_one()
    return terms


def _is_same(stored: Task, task: Task) -> bool:
    """Apart from what the check finds. Newer packages are a difference, where both were checked."""
    lock = task.lock if stored.lock and task.lock else stored.lock
    return stored == structs.replace(task, lock=lock, expected_tests=stored.expected_tests, notes=stored.notes)


def _without_starter(connection: Connection, task_id: str, version: int) -> Task:
    task = _read_row(connection, task_id, version)
    return structs.replace(get_task(connection, task_id, version), starter={}) if task.starter else task


def _read_row(connection: Connection, task_id: str, version: int) -> Task:
    task: Task | None = connection.scalar(select(tasks.c.task).filter_by(id=task_id, version=version))
    if task is None:
        raise NotFound(f"Task {task_id!r} has no version {version}.")
    return task
