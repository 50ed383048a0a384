"""Repeats a sandboxed run that the server may have spoilt, so that only a program's own failures count against it."""

import logging
from collections.abc import Callable

from workprint.contract.errors import WorkprintError
from workprint.contract.settings import Settings
from workprint.contract.tasks import Task
from workprint.sandbox.bubblewrap import Environment, SandboxResult, SandboxUnavailable
from workprint.sandbox.environments import prepare_environment

log = logging.getLogger(__name__)

# A failed run is repeated, up to this many attempts in all, if the server may have caused the failure.
MAX_ATTEMPTS = 3
# What a shell reports for a program that was killed.
KILLED_EXIT_CODE = 137


class SandboxFailed(SandboxUnavailable):
    """The server stalled, ran short of memory or has a broken environment. The run says nothing about the work."""


def task_environment(settings: Settings, task: Task) -> Environment:
    try:
        return prepare_environment(settings, task)
    except WorkprintError as error:
        # Candidates see this message too, so the cause goes to the log.
        log.error("The environment of the task %s could not be built. %s", task.terms.id, error)
        raise SandboxFailed("The server could not set up the programs that this task's tests need.") from error


def run_with_retries(start: Callable[[], SandboxResult], passed: Callable[[SandboxResult], bool]) -> SandboxResult:
    """Gives a run whose failure, if it failed, is the program's own."""
    for _ in range(MAX_ATTEMPTS):
        run = start()
        if run.exit_code is None and not (run.limit or run.stalled):
            raise SandboxFailed(truncate(run.stderr.strip(), 160))
        # The kernel kills programs when the machine is short of memory. One that is killed every time kills itself.
        was_killed = run.exit_code in (-9, KILLED_EXIT_CODE)
        if not (run.stalled or was_killed) or passed(run):
            return run
    if run.stalled:
        raise SandboxFailed("The server was too busy to finish the tests. Try again in a moment.")
    return run


def truncate(text: str, max_chars: int) -> str:
    return text if len(text) <= max_chars else text[:max_chars] + "…"
