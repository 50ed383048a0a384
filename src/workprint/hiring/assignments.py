"""Finds a session's task, rebuilds the candidate's files from the record, and runs the hidden tests on them."""

import codecs
import hashlib
from collections.abc import Mapping
from functools import partial

import msgspec
from sqlalchemy import Connection, select

from workprint.contract.files import Content, Files
from workprint.contract.records import Record, SessionContext
from workprint.contract.results import HiddenTests
from workprint.contract.sessions import Session
from workprint.contract.tasks import Task
from workprint.filetree import as_file, changes_between, overlay
from workprint.sandbox.isolation import sandbox_problem
from workprint.sandbox.limits import SandboxLimits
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

# For what the candidate added or changed: half of the smallest sandbox's disk, so the program has room to write.
MAX_WORK_BYTES = SandboxLimits.disk_bytes // 2
MAX_WORK_FILES = SandboxLimits.files // 4


def assigned_task(connection: Connection, session: Session, *, keep_leftovers: bool = False) -> Task | None:
    if session.kind == "practice":
        language = session_manifest(connection, session.id).language
        return practice_task(language if language in task_languages() else "python")
    invited = select(invitations.c.task_id, invitations.c.task_version).filter_by(session_id=session.id)
    row = connection.execute(invited).first()
    return get_task(connection, row.task_id, row.task_version, keep_leftovers=keep_leftovers) if row else None


def changes_so_far(installation: Installation, session_id: str) -> tuple[Task | None, dict[str, Content | None]]:
    """The session's task, and what the candidate has changed in its starter. Replays the record."""
    with installation.db.read() as connection:
        task = assigned_task(connection, get_session(connection, session_id))
        record = as_record(read_stored(connection, session_id), starting_context(installation, connection, session_id))
    return task, _changes_of(record, task.starter if task else {})


def add_hidden_tests(installation: Installation, session: Session, record: Record) -> SessionContext:
    """Tests the final files, and also the files without any changes that arrived late."""
    from workprint.analysis.lateness import on_time_part

    with installation.db.read() as connection:
        task = None if session.kind == "practice" else assigned_task(connection, session, keep_leftovers=True)
    if task is None or not task.has_hidden_tests:
        return record.session_context
    changes, on_time = _changes_of(record, task.starter), on_time_part(record)
    changes_on_time = _changes_of(on_time, task.starter) if on_time else changes
    tested = partial(_tested, installation, session.id, task)
    return msgspec.structs.replace(
        record.session_context,
        hidden_tests=tested(changes),
        hidden_tests_on_time=None if changes_on_time == changes else tested(changes_on_time),
    )


def _tested(
    installation: Installation, session_id: str, task: Task, changes: Mapping[str, Content | None]
) -> HiddenTests:
    files = overlay(task.starter, changes)
    key = {"session_id": session_id, "files_sha256": _json_sha256(files)}
    with installation.db.read() as connection:
        earlier: HiddenTests | None = connection.scalar(select(hidden_runs.c.outcome).filter_by(**key))
    if earlier:
        return earlier
    if cause := sandbox_problem(installation.settings) or _too_much(changes):
        return HiddenTests(not_run=cause)
    try:
        outcome = run_hidden_tests(installation.settings, task, files)
    except SandboxFailed as error:
        return HiddenTests(not_run=str(error))
    with installation.db.write() as connection:
        get_session(connection, session_id, lock=True)
        connection.execute(insert_if_absent(connection, hidden_runs), {**key, "outcome": outcome})
    return outcome


def _json_sha256(files: Files) -> str:
    """The digest of the files as sorted JSON, which is how stored runs are keyed, without building all of that JSON."""
    digest = hashlib.sha256(b"{")
    for number, path in enumerate(sorted(files)):
        digest.update(b"," * bool(number) + msgspec.json.encode({path: files[path]})[1:-1])
    digest.update(b"}")
    return digest.hexdigest()


def _too_much(changes: Mapping[str, Content | None]) -> str | None:
    sizes = [len(as_file(content).data) for content in changes.values() if content is not None]
    if len(sizes) > MAX_WORK_FILES or sum(sizes) > MAX_WORK_BYTES:
        return f"The work is over {MAX_WORK_FILES:,} files or {MAX_WORK_BYTES // 2**20} MiB, which is too much to run."
    return None


def _changes_of(record: Record, starter: Files) -> dict[str, Content | None]:
    from workprint.analysis.replay import replay
    from workprint.analysis.replay.ending import final_files
    from workprint.analysis.timeline import build_timeline

    timeline = build_timeline(record)
    files = final_files(timeline, replay(timeline), starter)
    return {
        path: content
        for path, content in changes_between(starter, files).items()
        if content is None or not (path_problem(path, files) or _is_only_decoded(starter.get(path), content))
    }


def _is_only_decoded(before: Content | None, after: Content) -> bool:
    """An editor reports a file that it merely opened as UTF-8 with no byte-order mark, whatever its bytes are."""
    if before is None:
        return False
    data = as_file(before).data
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    decoded = data.decode("utf-16" if is_wide else "utf-8-sig", "replace").encode()
    return decoded != data and decoded == as_file(after).data
