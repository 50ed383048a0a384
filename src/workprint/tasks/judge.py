"""Runs a task's tests on a set of files.

A hidden test's expected value never enters the sandbox. The program is given the question, and its answer is compared
out here, so nothing that it prints, patches or exits with can stand in for the right answer.
"""

import math
import time
from collections.abc import Mapping

import msgspec
from msgspec import Struct

from workprint.contract.results import HiddenTests, TestOutcome
from workprint.contract.settings import Settings
from workprint.contract.tasks import HiddenTest, Language, Task, Terms
from workprint.sandbox.bubblewrap import Limits, Run, SandboxOff, run_sandboxed

# One submission holds a worker no longer than this, plus one test.
ALL_TESTS_SECONDS = 180
# The visible tests run as one program, which gets the time of this many hidden ones.
VISIBLE_TESTS = 3
SHOWN_OUTPUT_CHARS = 30_000
SHOWN_VALUE_CHARS = 160

_PYTHON = """
import json, os, sys
def answer(value):
    with open(3, "w") as channel:
        json.dump(value, channel, default=str)
    os._exit(0)
sys.path.insert(0, os.getcwd())
exec(compile(sys.stdin.read(), "test", "exec"), {"answer": answer, "__name__": "test"})
"""
_JAVASCRIPT = (
    'const require = (await import("node:module")).createRequire(process.cwd() + "/"); '
    'const answer = (value) => { require("node:fs").writeFileSync(3, JSON.stringify(value ?? null)); '
    "process.exit(0); };"
)
# Each reads the test's code from its standard input, after the given first line.
_CALLERS: dict[Language, tuple[list[str], str]] = {
    "python": (["python3", "-I", "-c", _PYTHON], ""),
    "javascript": (["node", "--input-type=module"], _JAVASCRIPT),
}
# What a shell reports for a program that was killed.
_STOPPED = 137


class SandboxBroke(SandboxOff):
    """It ended with no report, as when the machine is short of memory. That says nothing about the work."""


class TestRun(Struct):
    __test__ = False

    command: str
    exit_code: int
    output: str


def run_visible_tests(settings: Settings, terms: Terms, files: Mapping[str, str]) -> TestRun:
    limits = Limits(seconds=VISIBLE_TESTS * terms.test_seconds)
    run = run_sandboxed(settings, ["sh", "-c", terms.test_command], files, limits, merge_output=True)
    output, half = run.stdout + run.stderr, SHOWN_OUTPUT_CHARS // 2
    if len(output) > SHOWN_OUTPUT_CHARS:
        output = f"{output[:half]}\n[{len(output) - 2 * half:,} characters left out]\n{output[-half:]}"
    if run.limit:
        output += f"\nThe run was stopped. {limits.explain(run.limit)}\n"
    return TestRun(terms.test_command, _STOPPED if run.exit_code is None else run.exit_code, output)


def run_hidden_tests(settings: Settings, task: Task, files: Mapping[str, str]) -> HiddenTests:
    """Each test has a fresh sandbox, so that one cannot spoil another."""
    give_up = time.monotonic() + ALL_TESTS_SECONDS
    outcomes = []
    for test in task.hidden:
        if time.monotonic() < give_up:
            fault = _fault(settings, task.terms, test, files)
        else:
            fault = f"Not run: the tests before it took over {ALL_TESTS_SECONDS} s."
        outcomes.append(TestOutcome(test.name, passed=not fault, detail=fault))
    return HiddenTests(outcomes)


def _fault(settings: Settings, terms: Terms, test: HiddenTest, files: Mapping[str, str]) -> str:
    """What went wrong, for the reviewer. Empty if the test passed."""
    limits = Limits(seconds=terms.test_seconds)
    caller, first_line = _CALLERS[terms.language]
    command = ["sh", "-c", test.command] if test.command else caller
    run = run_sandboxed(settings, command, files, limits, stdin=first_line + test.code if test.code else test.input)
    if run.limit:
        return limits.explain(run.limit)
    if run.exit_code is None:
        raise SandboxBroke(_short(run.stderr.strip()))
    if run.exit_code != 0:
        return f"It failed: {_complaint(run)}"
    if test.output is not None:
        return _difference(_lines(test.output), _lines(run.stdout))
    expected = msgspec.json.decode(test.expect_json) if test.expect_json else test.expect
    try:
        return _difference(expected, msgspec.json.decode(run.answer))
    except (msgspec.DecodeError, RecursionError):
        return f"Its answer was not JSON: {_short(run.answer)}" if run.answer else "It ended without an answer."


def _complaint(run: Run) -> str:
    lines = run.stderr.strip().splitlines() or [f"exit status {run.exit_code}"]
    # Node.js ends with a stack and its own version, so the last line may not name the error.
    named = [line for line in lines if "Error" in line and not line.startswith(" ")]
    return _short((named or lines)[-1])


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().splitlines()]


def _difference(expected: object, actual: object) -> str:
    if _same(expected, actual):
        return ""
    wanted, got = (_short(msgspec.json.encode(value).decode()) for value in (expected, actual))
    return f"Expected {wanted}, got {got}."


def _same(expected: object, actual: object) -> bool:
    """As JSON values: true is not 1, and a fraction may differ by rounding."""
    match expected, actual:
        case (bool(), _) | (_, bool()):
            return expected is actual
        case float(one), float(other):
            return math.isclose(one, other)
        case list(one), list(other):
            return len(one) == len(other) and all(map(_same, one, other))
        case dict(one), dict(other):
            return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    return expected == actual


def _short(text: str) -> str:
    return text if len(text) <= SHOWN_VALUE_CHARS else text[:SHOWN_VALUE_CHARS] + "…"
