"""Builds the environments that this node lacks, as after a restore, before a candidate has to wait for one."""

import logging
import threading
from datetime import timedelta

from sqlalchemy import select

from workprint.contract.errors import WorkprintError
from workprint.contract.tasks import WEEK_MINUTES
from workprint.sandbox.environments import needs_environment, prepare_environment
from workprint.sandbox.isolation import sandbox_problem
from workprint.server.installation import Installation
from workprint.store.schema import now
from workprint.store.tables.hiring import invitations
from workprint.tasks.library import get_task, get_terms
from workprint.tasks.reading import practice_task

log = logging.getLogger(__name__)

_running = threading.Lock()
# By task and version. Looking one up again would load its whole starter.
_ready: set[tuple[str, int]] = set()


def start_rebuilding(installation: Installation) -> None:
    """On a thread of its own, which holds up neither the server's other checks nor its exit."""
    threading.Thread(target=rebuild_environments, args=[installation], name="environments", daemon=True).start()


def rebuild_environments(installation: Installation) -> None:
    """For each task that someone may yet start, or may still be working on, and for its practice run."""
    if not _running.acquire(blocking=False):
        return
    try:
        is_live = invitations.c.expires_at > now() - timedelta(minutes=WEEK_MINUTES)
        live = select(invitations.c.task_id, invitations.c.task_version).where(is_live).distinct()
        with installation.db.read() as connection:
            versions = {(task_id, version) for task_id, version in connection.execute(live)}
        for task_id, version in sorted(versions - _ready):
            _rebuild(installation, task_id, version)
    finally:
        _running.release()


def _rebuild(installation: Installation, task_id: str, version: int) -> None:
    with installation.db.read() as connection:
        terms = get_terms(connection, task_id, version)
        own = [get_task(connection, task_id, version)] if terms.packages or terms.setup else []
    needed = list(filter(needs_environment, [*own, practice_task(terms.language)]))
    if not needed or sandbox_problem(installation.settings):
        return
    try:
        for task in needed:
            prepare_environment(installation.settings, task)
    except WorkprintError as error:
        log.warning("The tests of %s cannot run on this node. %s", task.terms.id, error)
    else:
        _ready.add((task_id, version))
