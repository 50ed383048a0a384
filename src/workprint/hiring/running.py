"""Run Tests, for the browser workspace. The server only waits for the sandbox, so it needs no worker."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from msgspec import Meta, Struct

from workprint.contract.errors import Conflict, TooFast, Unavailable
from workprint.hiring.assignments import MAX_WORK_FILES, assigned_task
from workprint.sandbox.isolation import sandbox_problem
from workprint.sessions.installation import Installation
from workprint.sessions.lifecycle import is_open
from workprint.sessions.listing import get_session
from workprint.tasks.files import check_paths
from workprint.tasks.judge import TestRun, run_visible_tests

# Each may use half a gibibyte.
AT_ONCE = min(max(os.cpu_count() or 1, 2), 8)
# Each holds its files in memory.
MAX_WAITING = 32 * AT_ONCE


class Work(Struct):
    files: Annotated[dict[str, str], Meta(max_length=MAX_WORK_FILES)]


class TestQueue:
    """One run for each session at a time, so that nobody's endless loop keeps the others out."""

    __test__ = False

    def __init__(self) -> None:
        # Its own, because the few threads that the server shares also check every request's token.
        self._threads = ThreadPoolExecutor(AT_ONCE, "tests")
        self._sessions: set[str] = set()

    async def run(self, installation: Installation, session_id: str, work: Work) -> TestRun:
        if session_id in self._sessions:
            raise TooFast("Your last test run is still going. Wait for it to end.")
        if len(self._sessions) >= MAX_WAITING:
            raise Unavailable("Many people are running tests. Try again in a moment.")
        self._sessions.add(session_id)
        try:
            return await asyncio.wrap_future(self._threads.submit(_run, installation, session_id, work))
        finally:
            self._sessions.discard(session_id)


def _run(installation: Installation, session_id: str, work: Work) -> TestRun:
    check_paths(work.files)
    with installation.db.read() as connection:
        session = get_session(connection, session_id)
        task = assigned_task(connection, session)
    if task is None or not is_open(session):
        raise Conflict("Tests run only while a session from an invitation is open.")
    if sandbox_problem(installation.settings):
        raise Conflict("This server cannot run tests. Your work is still recorded. Please tell the hiring team.")
    return run_visible_tests(installation.settings, task.terms, work.files)
