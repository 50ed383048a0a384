"""Runs a task's tests on a set of files.

Hidden tests are of two kinds. Test files are run by suite.py. For a test in hidden.toml, the expected value never
enters the sandbox: the program is given the question, and its answer is compared out here, so nothing that it prints,
patches or exits with can stand in for the right answer.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import msgspec
from msgspec import Struct

from workprint.contract.files import Files
from workprint.contract.results import HiddenTests, TestOutcome
from workprint.contract.settings import Settings
from workprint.contract.tasks import HiddenTest, Task
from workprint.languages.registry import all_languages
from workprint.languages.reports import Outcome, read_test_run
from workprint.sandbox.bubblewrap import SandboxResult, run_sandboxed
from workprint.sandbox.limits import SandboxLimits, task_limits
from workprint.tasks.comparison import matches, without_texts
from workprint.tasks.runs import KILLED_EXIT_CODE as KILLED_EXIT_CODE
from workprint.tasks.runs import SandboxFailed as SandboxFailed
from workprint.tasks.runs import run_with_retries, task_environment, truncate
from workprint.tasks.suite import suite_outcomes

# No hidden test starts once a submission has computed and waited for this long. Time lost to a busy server is free.
MAX_TOTAL_SECONDS = 180
MAX_OUTPUT_CHARS = 30_000
MAX_VALUE_CHARS = 160


class TestRun(Struct):
    __test__ = False

    command: str
    exit_code: int
    output: str
    outcome: Outcome


def run_visible_tests(
    settings: Settings, task: Task, files: Files, should_cancel: Callable[[], bool] = lambda: False
) -> TestRun:
    terms, limits = task.terms, task_limits(settings, task.terms)
    start = partial(
        run_sandboxed,
        settings,
        ["sh", "-c", terms.test_command],
        files,
        limits,
        environment=task_environment(settings, task),
        stdout="merge",
        should_cancel=should_cancel,
    )
    run = run_with_retries(start, passed=lambda run: run.exit_code == 0)
    output, half = run.stderr, MAX_OUTPUT_CHARS // 2
    if len(output) > MAX_OUTPUT_CHARS:
        output = f"{output[:half]}\n[The middle of this long output is left out]\n{output[-half:]}"
    if run.limit:
        output += f"\nThe run was stopped. {limits.explain(run.limit)}\n"
    exit_code = KILLED_EXIT_CODE if run.exit_code is None else run.exit_code
    return TestRun(terms.test_command, exit_code, output, read_test_run(terms.test_command, exit_code, output))


def run_hidden_tests(settings: Settings, task: Task, files: Files, *, verify_environment: bool = True) -> HiddenTests:
    """An outcome for each of the task's hidden tests, always in the same order. `files` is all of the work.

    Raises `SandboxFailed` if the server is at fault. To tell, the solution is run too when a test file's test fails.
    A caller that runs many versions in a row needs that only once, and may turn it off with `verify_environment`.
    """
    suite = (
        suite_outcomes(settings, task, files, verify_environment=verify_environment) if task.has_hidden_suite else []
    )
    return HiddenTests([*suite, *run_answer_tests(settings, task, files)])


def run_answer_tests(settings: Settings, task: Task, files: Files) -> list[TestOutcome]:
    """The tests in hidden.toml. Each has a fresh sandbox, so that one cannot spoil another."""
    outcomes, seconds_used = [], 0.0
    for test in task.hidden:
        if seconds_used < MAX_TOTAL_SECONDS:
            failure, seconds = _run_answer_test(settings, task, test, files)
            seconds_used += seconds
        else:
            failure = f"Not run: the tests before it took over {MAX_TOTAL_SECONDS} s."
        outcomes.append(TestOutcome(test.name, passed=not failure, detail=failure))
    return outcomes


def _run_answer_test(settings: Settings, task: Task, test: HiddenTest, files: Files) -> tuple[str, float]:
    """Why the test failed, or an empty string, and the seconds that the program used."""
    terms = task.terms
    limits = replace(task_limits(settings, terms), seconds=terms.test_seconds)
    run_program = partial(run_sandboxed, settings, environment=task_environment(settings, task))
    if test.command:
        start = partial(run_program, ["sh", "-c", test.command], files, limits, stdin=test.input)
    else:
        caller = all_languages()[terms.language].caller
        assert caller, "read_task refuses a `code` test in a language with no caller"
        code = f"{caller.prelude}{test.code}"
        start = partial(run_program, caller.command, files, limits, stdin=code, stdout="discard")
    run = run_with_retries(start, passed=lambda run: not _describe_failure(test, run, limits))
    return _describe_failure(test, run, limits), run.seconds


def _describe_failure(test: HiddenTest, run: SandboxResult, limits: SandboxLimits) -> str:
    """What went wrong, for the reviewer. Empty if the test passed."""
    if run.limit:
        return limits.explain(run.limit)
    if run.exit_code != 0:
        return f"It failed: {_error_summary(run)}"
    if test.output is not None:
        return _describe_mismatch(_stripped_lines(test.output), _stripped_lines(run.stdout))
    expected = msgspec.json.decode(test.expect_json) if test.expect_json else test.expect
    try:
        return _describe_mismatch(expected, msgspec.json.decode(run.answer))
    except (msgspec.DecodeError, RecursionError):
        return f"Its answer was not JSON: {_truncate(run.answer)}" if run.answer else "It ended without an answer."


def _error_summary(run: SandboxResult) -> str:
    lines = run.stderr.strip().splitlines() or [f"exit status {run.exit_code}"]
    # Node.js ends with a stack and its own version, so the last line may not name the error.
    named = [line for line in lines if "Error" in line and not line.startswith(" ")]
    return _truncate((named or lines)[-1])


def _stripped_lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().splitlines()]


def _describe_mismatch(expected: object, actual: object) -> str:
    if matches(expected, actual):
        return ""
    wanted, got = (_truncate(msgspec.json.encode(value).decode()) for value in (expected, without_texts(actual)))
    return f"Expected {wanted}, got {got}."


def _truncate(text: str) -> str:
    return truncate(text, MAX_VALUE_CHARS)
