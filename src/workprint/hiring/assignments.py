"""Which task a session is for, and the files that its candidate has made of it."""

import hashlib

import msgspec
from sqlalchemy import Connection, select

from workprint.contract.records import Record, SessionContext
from workprint.contract.results import HiddenTests
from workprint.contract.sessions import Session
from workprint.contract.tasks import Task
from workprint.sandbox.bubblewrap import SandboxLimits
from workprint.sandbox.isolation import sandbox_problem
from workprint.server.installation import Installation
from workprint.sessions.deliveries import as_record, read_stored
from workprint.sessions.listing import get_session, session_manifest
from workprint.sessions.results import starting_context
from workprint.store.database import insert_if_absent
from workprint.store.tables.hiring import hidden_runs, invitations
from workprint.tasks.files import path_problem
from workprint.tasks.judge import SandboxFailed, run_hidden_tests
from workprint.tasks.library import get_task
from workprint.tasks.reading import practice_task, task_languages

# Half of the sandbox's disk and files, which leaves the program room to write.
MAX_WORK_BYTES = SandboxLimits.disk_bytes // 2
MAX_WORK_FILES = SandboxLimits.files // 4


def assigned_task(connection: Connection, session: Session, *, keep_leftovers: bool = False) -> Task | None:
    if session.kind == "practice":
        language = session_manifest(connection, session.id).language
        return practice_task(language if language in task_languages() else "python")
    invited = select(invitations.c.task_id, invitations.c.task_version).filter_by(session_id=session.id)
    row = connection.execute(invited).first()
    return get_task(connection, row.task_id, row.task_version, keep_leftovers=keep_leftovers) if row else None


def work_so_far(installation: Installation, session_id: str) -> dict[str, str]:
    """Replays the record, so it runs in a worker."""
    with installation.db.read() as connection:
        task = assigned_task(connection, get_session(connection, session_id))
        record = as_record(read_stored(connection, session_id), starting_context(installation, connection, session_id))
    return _files_of(record, task.starter if task else {})


def add_hidden_tests(installation: Installation, session: Session, record: Record) -> SessionContext:
    """Tests the final files, and also the files without any changes that arrived late."""
    from workprint.analysis.lateness import on_time_part

    with installation.db.read() as connection:
        task = None if session.kind == "practice" else assigned_task(connection, session, keep_leftovers=True)
    if task is None or not task.has_hidden_tests:
        return record.session_context
    files, on_time = _files_of(record, task.starter), on_time_part(record)
    files_on_time = _files_of(on_time, task.starter) if on_time else files
    return msgspec.structs.replace(
        record.session_context,
        hidden_tests=_tested(installation, session.id, task, files),
        hidden_tests_on_time=None if files_on_time == files else _tested(installation, session.id, task, files_on_time),
    )


def _tested(installation: Installation, session_id: str, task: Task, files: dict[str, str]) -> HiddenTests:
    files_sha256 = hashlib.sha256(msgspec.json.encode(files, order="sorted")).hexdigest()
    key = {"session_id": session_id, "files_sha256": files_sha256}
    with installation.db.read() as connection:
        earlier: HiddenTests | None = connection.scalar(select(hidden_runs.c.outcome).filter_by(**key))
    if earlier:
        return earlier
    if cause := sandbox_problem(installation.settings) or _too_much(files):
        return HiddenTests(not_run=cause)
    try:
        outcome = run_hidden_tests(installation.settings, task, files)
    except SandboxFailed as error:
        return HiddenTests(not_run=str(error))
    with installation.db.write() as connection:
        get_session(connection, session_id, lock=True)
        connection.execute(insert_if_absent(connection, hidden_runs), {**key, "outcome": outcome})
    return outcome


def _too_much(files: dict[str, str]) -> str | None:
    if len(files) > MAX_WORK_FILES or sum(len(text.encode()) for text in files.values()) > MAX_WORK_BYTES:
        return f"The work is over {MAX_WORK_FILES:,} files or {MAX_WORK_BYTES // 2**20} MiB, which is too much to run."
    return None


def _files_of(record: Record, starter: dict[str, str]) -> dict[str, str]:
    from workprint.analysis.replay import replay
    from workprint.analysis.replay.ending import final_files
    from workprint.analysis.timeline import build_timeline

    timeline = build_timeline(record)
    files = final_files(timeline, replay(timeline), starter)
    return {path: text for path, text in files.items() if not path_problem(path, files)}
