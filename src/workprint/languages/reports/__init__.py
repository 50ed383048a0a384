"""Reads how a run ended from its output and its exit code. To add a test runner, add a module and list it below."""

import re
from typing import Literal, NamedTuple

from workprint.languages.reports.cargo import CARGO_TEST
from workprint.languages.reports.cpp import CPP_TESTS
from workprint.languages.reports.go import GO_TEST
from workprint.languages.reports.jest import JEST
from workprint.languages.reports.junit import JUNIT
from workprint.languages.reports.mocha import MOCHA
from workprint.languages.reports.node import NODE_TEST
from workprint.languages.reports.pytest import PYTEST
from workprint.languages.reports.runner import Summary, count_of
from workprint.languages.reports.unittest import UNITTEST
from workprint.languages.reports.vitest import VITEST
from workprint.languages.shell import read_repeated_line

RUNNERS = (PYTEST, UNITTEST, NODE_TEST, JEST, VITEST, MOCHA, GO_TEST, CARGO_TEST, JUNIT, CPP_TESTS)

# not_started: the command was mistyped or its program is missing. unknown: neither output nor exit code says.
Outcome = Literal["passed", "failed", "no_tests", "interrupted", "not_started", "unknown"]

# A report ends with its verdict. This is a little more than the browser workspace shows.
MAX_OUTPUT_CHARS = 32_000
# A complaint about the command line is short. In longer output, the same words came from the program itself.
MAX_USAGE_ERROR_CHARS = 3000

# Colours, cursor movements and window titles.
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)?)")
_CARRIAGE_RETURNS = re.compile(r"\r\r*\n?")
# Not executable or not found, from a POSIX shell and from cmd.exe.
_NOT_STARTED_CODES = (126, 127, 9009)
# SIGINT and SIGTERM, as shells and Python report them, and Ctrl-C on Windows, unsigned and signed.
_INTERRUPTED_CODES = (130, 143, -2, -15, 0xC000013A, 0xC000013A - 2**32)
_LAUNCH_ERRORS = (
    ": command not found",
    "' is not recognized as ",
    "cannot be loaded because running scripts is disabled",
    "Python was not found; run without arguments",
    ": can't open file '",
    "requireStack: []",
    "Missing script: ",
    'Unknown command: "',
    "Error: no test specified",
    "No rule to make target",
)
_LAUNCH_ERROR_PATTERNS = (
    # Python's own complaint about `-m` starts with its path. The same words from an `import` are a fault in the code.
    re.compile(r": No module named (?<!Error: No module named )"),
    re.compile(r"cd: .{0,300}[Nn]o such file"),
    re.compile(r"sh: \d+: \S+: not found"),
)
_USAGE_ERRORS = tuple(error for runner in RUNNERS for error in runner.usage_errors)
_INTERRUPTIONS = ("^C", "\nKeyboardInterrupt\n", "! KeyboardInterrupt !", "\nsignal: interrupt\n")
# Totals such as `3 passed`, from a runner that has no module here. Any other program may print that as its answer.
_BARE_TOTALS = re.compile(r"\n(?:\d+ (?:passed|failed|skipped|errors?)(?:, )?)+(?=\n)")
# A traceback that a program logged and went on from is not the last that it printed. `echo $?` may follow.
_CRASH = re.compile(r"Traceback \(most recent call last\):\n(?: .*\n)++.+(?:\n.{0,12}\d)?\s*\Z")


class Report(NamedTuple):
    # For a watcher, that of its last run.
    outcome: Outcome
    # A test runner's summary was found, whatever the command looked like.
    is_test: bool = False
    # For a watcher, the outcome of each run that the output still shows. None for any other command.
    watched: tuple[Outcome, ...] | None = None


def without_escapes(output: str) -> str:
    return _ESCAPES.sub("", output)


def read_test_run(command: str, exit_code: int | None, output: str) -> Outcome:
    """The outcome of a command line that is known to run tests, such as a task's `test_command`."""
    line = read_repeated_line(command)
    index = next((at for at, each in enumerate(line.commands) if each.kind == "test"), None)
    owns_code = index is None or exit_code is None or line.exit_code_is_from(index, exit_code)
    watches = index is not None and line.commands[index].invocation.watches
    return read_report(output, exit_code, owns_exit_code=owns_code, is_test=True, watches=watches).outcome


def read_report(
    output: str, exit_code: int | None, *, owns_exit_code: bool, is_test: bool, watches: bool = False
) -> Report:
    """`owns_exit_code` is false where the code is another command's, as in `pytest | tail`."""
    text = _CARRIAGE_RETURNS.sub("\n", f"\n{without_escapes(output[-MAX_OUTPUT_CHARS:])}\n")
    summaries = sorted(summary for runner in RUNNERS for summary in runner.summaries(text))
    if is_test and not summaries:
        summaries = [_bare_summary(totals) for totals in _BARE_TOTALS.finditer(text)]
    if not summaries and exit_code in _NOT_STARTED_CODES:
        return Report("not_started")
    ran_tests = any(summary.has_passes or summary.has_failures for summary in summaries)
    if not ran_tests and (exit_code != 0 or not owns_exit_code) and _is_launch_error(text):
        return Report("not_started")

    if watches or any(prompt in text for runner in RUNNERS for prompt in runner.watch_prompts):
        # A watcher's exit code tells only how it was quit.
        watched = tuple(_verdict([each]) for each in summaries if each.has_passes or each.has_failures)
        return Report(watched[-1] if watched else "no_tests" if summaries else "unknown", bool(summaries), watched)
    stopped = (exit_code != 0 or not owns_exit_code) and any(sign in text for sign in _INTERRUPTIONS)
    if stopped or exit_code in _INTERRUPTED_CODES:
        return Report("interrupted", bool(summaries))
    return Report(_outcome(text, summaries, exit_code if owns_exit_code else None), bool(summaries))


def _outcome(text: str, summaries: list[Summary], own_exit_code: int | None) -> Outcome:
    if not summaries:
        if own_exit_code is not None:
            return "failed" if own_exit_code else "passed"
        return "failed" if _CRASH.search(text[-MAX_USAGE_ERROR_CHARS:]) else "unknown"
    verdict = _verdict(summaries)
    if verdict == "passed" and own_exit_code:
        # The tests that it reports passed, yet something went wrong. Too little coverage is no fault in the code.
        is_gate = any(error in text for runner in RUNNERS for error in runner.coverage_errors)
        return "passed" if is_gate else "unknown"
    return verdict


def _verdict(summaries: list[Summary]) -> Outcome:
    if any(summary.has_failures for summary in summaries):
        return "failed"
    return "passed" if any(summary.has_passes for summary in summaries) else "no_tests"


def _bare_summary(totals: re.Match[str]) -> Summary:
    return Summary(totals.end(), count_of("passed", totals[0]) > 0, count_of("failed|errors?", totals[0]) > 0)


def _is_launch_error(text: str) -> bool:
    if len(text) > MAX_USAGE_ERROR_CHARS:
        return False
    is_named = any(map(text.__contains__, _LAUNCH_ERRORS + _USAGE_ERRORS))
    return is_named or any(pattern.search(text) for pattern in _LAUNCH_ERROR_PATTERNS)
