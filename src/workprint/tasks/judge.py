"""Runs a task's tests on a set of files.

A hidden test's expected value never enters the sandbox. The program is given the question, and its answer is compared
out here, so nothing that it prints, patches or exits with can stand in for the right answer.
"""

from collections.abc import Callable, Mapping
from functools import partial

import msgspec
from msgspec import Struct

from workprint.contract.results import HiddenTests, TestOutcome
from workprint.contract.settings import Settings
from workprint.contract.tasks import HiddenTest, Task, Terms
from workprint.languages.registry import all_languages
from workprint.languages.reports import Outcome, read_test_run
from workprint.sandbox.bubblewrap import SandboxLimits, SandboxResult, SandboxUnavailable, run_sandboxed
from workprint.tasks.comparison import matches, without_texts

# No hidden test starts once a submission has computed and waited for this long. Time lost to a busy server is free.
MAX_TOTAL_SECONDS = 180
# The visible tests run as one program, which gets this many times a hidden test's time limit.
VISIBLE_TESTS_TIME_FACTOR = 3
# A failed run is repeated, up to this many attempts in all, if the server may have caused the failure.
MAX_ATTEMPTS = 3
MAX_OUTPUT_CHARS = 30_000
MAX_VALUE_CHARS = 160

# What a shell reports for a program that was killed.
KILLED_EXIT_CODE = 137


class SandboxFailed(SandboxUnavailable):
    """The server stalled or ran short of memory, so the run says nothing about the candidate's work."""


class TestRun(Struct):
    __test__ = False

    command: str
    exit_code: int
    output: str
    outcome: Outcome


def run_visible_tests(
    settings: Settings, terms: Terms, files: Mapping[str, str], should_cancel: Callable[[], bool] = lambda: False
) -> TestRun:
    limits = SandboxLimits(seconds=VISIBLE_TESTS_TIME_FACTOR * terms.test_seconds)
    command = ["sh", "-c", terms.test_command]
    start = partial(run_sandboxed, settings, command, files, limits, stdout="merge", should_cancel=should_cancel)
    run = _run_with_retries(start, passed=lambda run: run.exit_code == 0)
    output, half = run.stderr, MAX_OUTPUT_CHARS // 2
    if len(output) > MAX_OUTPUT_CHARS:
        output = f"{output[:half]}\n[The middle of this long output is left out]\n{output[-half:]}"
    if run.limit:
        output += f"\nThe run was stopped. {limits.explain(run.limit)}\n"
    exit_code = KILLED_EXIT_CODE if run.exit_code is None else run.exit_code
    return TestRun(terms.test_command, exit_code, output, read_test_run(terms.test_command, exit_code, output))


def run_hidden_tests(settings: Settings, task: Task, files: Mapping[str, str]) -> HiddenTests:
    """Each test has a fresh sandbox, so that one cannot spoil another."""
    outcomes, seconds_used = [], 0.0
    for test in task.hidden:
        if seconds_used < MAX_TOTAL_SECONDS:
            failure, seconds = _run_hidden_test(settings, task.terms, test, files)
            seconds_used += seconds
        else:
            failure = f"Not run: the tests before it took over {MAX_TOTAL_SECONDS} s."
        outcomes.append(TestOutcome(test.name, passed=not failure, detail=failure))
    return HiddenTests(outcomes)


def _run_hidden_test(settings: Settings, terms: Terms, test: HiddenTest, files: Mapping[str, str]) -> tuple[str, float]:
    """Why the test failed, or an empty string, and the seconds that the program used."""
    limits = SandboxLimits(seconds=terms.test_seconds)
    if test.command:
        start = partial(run_sandboxed, settings, ["sh", "-c", test.command], files, limits, stdin=test.input)
    else:
        caller = all_languages()[terms.language].caller
        assert caller, "read_task refuses a `code` test in a language with no caller"
        code = f"{caller.prelude}{test.code}"
        start = partial(run_sandboxed, settings, caller.command, files, limits, stdin=code, stdout="discard")
    run = _run_with_retries(start, passed=lambda run: not _describe_failure(test, run, limits))
    return _describe_failure(test, run, limits), run.seconds


def _run_with_retries(start: Callable[[], SandboxResult], passed: Callable[[SandboxResult], bool]) -> SandboxResult:
    """Gives a run whose failure, if it failed, is the program's own."""
    for _ in range(MAX_ATTEMPTS):
        run = start()
        if run.exit_code is None and not (run.limit or run.stalled):
            raise SandboxFailed(_truncate(run.stderr.strip()))
        # The kernel kills programs when the machine is short of memory. One that is killed every time kills itself.
        was_killed = run.exit_code in (-9, KILLED_EXIT_CODE)
        if not (run.stalled or was_killed) or passed(run):
            return run
    if run.stalled:
        raise SandboxFailed("The server was too busy to finish the tests. Try again in a moment.")
    return run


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
    return text if len(text) <= MAX_VALUE_CHARS else text[:MAX_VALUE_CHARS] + "…"
