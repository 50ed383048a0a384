"""Tries a task before candidates do, and reports everything that is wrong with it at once."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec import structs

from workprint.contract.errors import BadInput
from workprint.contract.settings import Settings
from workprint.contract.tasks import Task
from workprint.filetree import overlay
from workprint.languages.reports import without_escapes
from workprint.sandbox.environments import prepare_environment
from workprint.sandbox.isolation import require_sandbox
from workprint.sandbox.limits import check_limits
from workprint.tasks.judge import run_answer_tests, run_hidden_tests, run_visible_tests
from workprint.tasks.leftovers import describe_left_out
from workprint.tasks.reading import solved_files
from workprint.tasks.restoring import as_candidate_solves, configuration_from_solution
from workprint.tasks.runs import KILLED_EXIT_CODE
from workprint.tasks.suite import Baseline, display_names, find_baseline, run_suite

MAX_LISTED_TESTS = 10
MAX_OUTPUT_LINES = 40
MAX_LINE_CHARS = 200


@dataclass
class TaskCheck:
    # With its `lock`, `expected_tests` and `notes` filled in.
    task: Task
    starter_passes: int = 0
    # What the author should know, though the task can be used.
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        if not self.task.has_hidden_tests:
            return "it has no hidden tests, so reviewers alone will judge whether the work is right."
        count = self.task.hidden_test_count
        return f"the solution passes all {count} hidden tests, and the starter {self.starter_passes}."


def check_task(settings: Settings, task: Task, progress: Callable[[str], None] = lambda _: None) -> TaskCheck:
    """Raises `BadInput` with every problem found."""
    require_sandbox(settings)
    check_limits(settings, task.terms)
    task = structs.replace(task, lock=prepare_environment(settings, task, progress).lock)
    check = TaskCheck(task)
    progress("Running the visible tests on the starter")
    has_solution = bool(task.solution or task.terms.solution_deletes)
    _check_starter_runs(settings, check)
    if has_solution:
        progress("Running the tests on the solution")
        baseline = _check_suite(settings, check) if task.has_hidden_suite else None
        _check_solution_passes_visible(settings, check, baseline)
        _check_answer_tests(settings, check)
        progress("Running the hidden tests on the starter")
        _check_starter_fails(settings, check)
    elif task.has_hidden_tests:
        check.problems.append("The task has hidden tests, and no solution/ to show that they can be passed. Add one.")
    if check.problems:
        problems = [*check.problems, *([describe_left_out(task)] if task.left_out else [])]
        heading = [f"The task has {len(check.problems)} problems."] if len(check.problems) > 1 else []
        raise BadInput("\n\n".join([*heading, *problems]))
    check.task = structs.replace(check.task, notes=check.notes)
    return check


def _check_starter_runs(settings: Settings, check: TaskCheck) -> None:
    """The first Run Tests that a candidate presses may fail, but it must start and end."""
    run = run_visible_tests(settings, check.task, check.task.starter)
    if run.outcome == "not_started":
        check.problems.append(f"`{run.command}` does not start on the starter:\n{_quote(run.output)}")
    elif run.exit_code == KILLED_EXIT_CODE:
        check.notes.append(f"On the starter, `{run.command}` is stopped at a limit. Candidates will meet that first.")
    elif run.outcome == "no_tests":
        check.notes.append(f"`{run.command}` finds no tests in the starter.")


def _check_suite(settings: Settings, check: TaskCheck) -> Baseline:
    baseline = find_baseline(settings, check.task)
    run, terms = baseline.first_run, check.task.terms
    command = terms.hidden_command or terms.test_command
    check.task = structs.replace(check.task, expected_tests=baseline.expected)
    if run.stopped:
        check.problems.append(f"The hidden tests were stopped on the solution. {run.stopped}\n{_quote(run.output)}")
    elif not run.reported:
        check.problems.append(
            f"With the solution, `{command}` reported no test. It must start a known test runner, or write JUnit XML "
            f"to $WORKPRINT_JUNIT. It printed:\n{_quote(run.output)}"
        )
    elif not baseline.expected:
        check.problems.append(
            f"The solution passes none of the hidden tests. `{command}` printed:\n{_quote(run.output)}"
        )
    elif baseline.failing:
        failures = {name: run.failure(test) for test, name in display_names(baseline.failing).items()}
        check.notes.append(f"The solution fails these tests, so they do not count:\n{_list(failures)}")
    if baseline.flaky:
        names = dict.fromkeys(display_names(baseline.flaky).values(), "")
        check.notes.append(
            f"These tests are flaky: the solution passes them only at times. They do not count:\n{_list(names)}"
        )
    if given := configuration_from_solution(check.task):
        check.notes.append(f"Everyone's work is tested with the solution's {', '.join(given)}, in place of their own.")
    return baseline


def _check_solution_passes_visible(settings: Settings, check: TaskCheck, baseline: Baseline | None) -> None:
    task = check.task
    work = as_candidate_solves(task) if baseline else solved_files(task)
    run = run_visible_tests(settings, task, work)
    if not run.exit_code or (run.outcome == "not_started" and any(run.command in each for each in check.problems)):
        return
    if baseline and baseline.flaky:
        again = run_suite(settings, task, work, hidden=False)
        if again.passed and set(again.failed) <= set(baseline.flaky):
            return
    # A fix may change what an existing test expects. The starter then has the test's old form, and hidden/ its new one.
    updated = overlay(work, {path: content for path, content in task.hidden_files.items() if path in task.starter})
    if updated != work and not run_visible_tests(settings, task, overlay(work, task.hidden_files)).exit_code:
        check.notes.append(
            "A right answer fails visible tests that hidden/ replaces. Say in the statement that they are out of date. "
            f"`{run.command}` printed:\n{_quote(run.output)}"
        )
    else:
        check.problems.append(f"The solution fails `{run.command}`:\n{_quote(run.output)}")


def _check_answer_tests(settings: Settings, check: TaskCheck) -> None:
    first, second = (run_answer_tests(settings, check.task, solved_files(check.task)) for _ in range(2))
    pairs = list(zip(first, second, strict=True))
    if failed := {one.name: one.detail for one, other in pairs if not (one.passed or other.passed)}:
        check.problems.append(f"The solution fails {len(failed)} of the hidden tests:\n{_list(failed)}")
    if flaky := {one.name: one.detail or other.detail for one, other in pairs if one.passed != other.passed}:
        check.problems.append(
            f"These tests in hidden.toml are flaky. The solution passes them only at times:\n{_list(flaky)}"
        )


def _check_starter_fails(settings: Settings, check: TaskCheck) -> None:
    task = check.task
    if not task.hidden_test_count or (task.has_hidden_suite and not task.expected_tests):
        return
    untouched = run_hidden_tests(settings, task, task.starter, verify_environment=False)
    check.starter_passes = sum(each.passed for each in untouched.outcomes)
    if untouched.all_passed:
        advice = "\n".join(["Add a test that needs the candidate's work.", *check.notes])
        check.problems.append(f"The starter already passes every hidden test. {advice}")


def _list(details: Mapping[str, str]) -> str:
    lines = [
        f"- {name!r}" + (":" + ("\n" + _quote(detail) if "\n" in detail else f" {detail}") if detail else "")
        for name, detail in list(details.items())[:MAX_LISTED_TESTS]
    ]
    more = len(details) - len(lines)
    return "\n".join([*lines, f"- and {more} more"] if more else lines)


def _quote(output: str) -> str:
    """Indented, in whole lines. A long output keeps its start, where compilers complain, and its end."""
    lines: Sequence[str] = [line[:MAX_LINE_CHARS] for line in without_escapes(output).strip("\n").splitlines()]
    if len(lines) > MAX_OUTPUT_LINES:
        head = MAX_OUTPUT_LINES // 3
        lines = [*lines[:head], f"[{len(lines) - MAX_OUTPUT_LINES} lines left out]", *lines[head - MAX_OUTPUT_LINES :]]
    return textwrap.indent("\n".join(lines) or "(nothing)", "    ")
