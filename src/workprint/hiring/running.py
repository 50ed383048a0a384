"""Queues and runs the browser workspace's Run Tests requests. They only wait for the sandbox, so use threads."""

import asyncio
import os
import statistics
import time
from collections import defaultdict, deque
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from msgspec import Meta, Struct

from workprint.contract.errors import Conflict, TooFast, Unavailable
from workprint.contract.files import Files
from workprint.contract.settings import Settings
from workprint.contract.tasks import Task
from workprint.filetree import overlay, text_of
from workprint.hiring.assignments import MAX_WORK_FILES, assigned_task
from workprint.sandbox.bubblewrap import RunCancelled
from workprint.sandbox.isolation import sandbox_problem
from workprint.server.installation import Installation
from workprint.sessions.lifecycle import is_open
from workprint.sessions.listing import get_session
from workprint.tasks.files import MAX_FILES, check_paths
from workprint.tasks.judge import KILLED_EXIT_CODE, TestRun, run_visible_tests

# In each of the two lanes. A run may use half a gibibyte.
MAX_CONCURRENT_RUNS = min(max(os.cpu_count() or 1, 2), 8)
# Each holds its files in memory.
MAX_WAITING = 64 * MAX_CONCURRENT_RUNS
# A run is slow once it has taken this many times as long as is usual for its task, and at least MIN_SLOW_SECONDS.
SLOW_FACTOR = 3
MIN_SLOW_SECONDS = 1.0


class TestRunRequest(Struct):
    files: Annotated[dict[str, str], Meta(max_length=MAX_WORK_FILES)]
    # With this list, `files` need hold only the new and changed ones. Without it, they are all of the text files.
    deleted: Annotated[list[str], Meta(max_length=MAX_FILES)] | None = None

    def laid_over(self, starter: Files) -> Files:
        texts = (path for path, content in starter.items() if text_of(content) is not None)
        return overlay(starter, {**dict.fromkeys(texts if self.deleted is None else self.deleted), **self.files})


class TestQueue:
    """Keeps one person's endless loop from holding up the others.

    A session has one run at a time. It starts in the fast lane. If it turns out slow while others wait, it is stopped
    and starts again in the slow lane, where it runs to its end.
    """

    __test__ = False

    def __init__(self) -> None:
        # Threads of their own, because the few that the server shares also check every request's token.
        self._fast_lane = ThreadPoolExecutor(MAX_CONCURRENT_RUNS, "tests")
        self._slow_lane = ThreadPoolExecutor(MAX_CONCURRENT_RUNS, "slow-tests")
        self._sessions: set[str] = set()
        # Running there or waiting for it.
        self._in_fast_lane = 0
        self._recent_seconds: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=20))

    async def run(self, installation: Installation, session_id: str, work: TestRunRequest) -> TestRun:
        if session_id in self._sessions:
            raise TooFast("Your last test run is still going. Wait for it to end.")
        if len(self._sessions) >= MAX_WAITING:
            raise Unavailable("Many people are running tests. Try again in a moment.")
        self._sessions.add(session_id)
        try:
            task = await asyncio.to_thread(_task_to_run, installation, session_id, work)
            return await self._run_in_lanes(installation.settings, task, work)
        finally:
            self._sessions.discard(session_id)

    async def _run_in_lanes(self, settings: Settings, task: Task, work: TestRunRequest) -> TestRun:
        recent = self._recent_seconds[task.terms.id]
        slow_after = max(MIN_SLOW_SECONDS, SLOW_FACTOR * statistics.median_low(recent or [0]))

        def run(may_cancel: bool) -> tuple[TestRun, float]:
            started = time.monotonic()

            def should_cancel() -> bool:
                return (
                    may_cancel and self._in_fast_lane > MAX_CONCURRENT_RUNS and time.monotonic() - started > slow_after
                )

            result = run_visible_tests(settings, task, work.laid_over(task.starter), should_cancel)
            return result, time.monotonic() - started

        finished: tuple[TestRun, float] | None
        self._in_fast_lane += 1
        try:
            finished = await asyncio.wrap_future(self._fast_lane.submit(run, may_cancel=True))
        except RunCancelled:
            finished = None
        finally:
            self._in_fast_lane -= 1
        if finished is None:
            finished = await asyncio.wrap_future(self._slow_lane.submit(run, may_cancel=False))
        result, seconds = finished
        if result.exit_code != KILLED_EXIT_CODE:
            recent.append(seconds)
        return result


def _task_to_run(installation: Installation, session_id: str, work: TestRunRequest) -> Task:
    check_paths(work.files)
    with installation.db.read() as connection:
        session = get_session(connection, session_id)
        task = assigned_task(connection, session)
    if task is None or not is_open(session):
        raise Conflict("Tests run only while a session from an invitation is open.")
    if sandbox_problem(installation.settings):
        raise Conflict("This server cannot run tests. Your work is still recorded. Please tell the hiring team.")
    return task
