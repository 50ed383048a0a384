"""Runs a task's ordinary test files with their usual runner, and gives an outcome for each test."""

import dataclasses
import functools
import re
from collections import Counter
from collections.abc import Collection, Sequence

from workprint.contract.files import Files
from workprint.contract.results import TestOutcome
from workprint.contract.settings import Settings
from workprint.contract.tasks import Task, TestId
from workprint.languages.reports.cases import ReportedTest
from workprint.languages.reports.outcomes import read_outcomes, reporting_command, tidy, with_hooks, without_repeats
from workprint.sandbox.bubblewrap import SandboxResult, run_sandboxed
from workprint.sandbox.limits import MIB, task_limits
from workprint.tasks.reading import solved_files
from workprint.tasks.restoring import editable_rust_sources, replaced_configuration, with_task_tests
from workprint.tasks.runs import SandboxFailed, run_with_retries, task_environment, truncate

# To find flaky tests, the solution is run this many times, and then again for as long as that is quick.
MIN_SOLUTION_RUNS, MAX_SOLUTION_RUNS, QUICK_SECONDS = 3, 10, 2
MAX_REPORT_BYTES = 32 * MIB
MAX_DETAIL_CHARS = 600

# The first line of a compiler's or an interpreter's complaint.
_ERROR_LINE = re.compile(
    r"^.*(?:\berror(?:\[E\d+\]| TS\d+)?: |Error\b.*: |\.go:\d+:\d+: |\.java:\[\d+|undefined reference).*", re.MULTILINE
)


@dataclasses.dataclass(frozen=True)
class SuiteRun:
    reported: dict[TestId, ReportedTest]
    exit_code: int | None
    output: str
    # Why the sandbox stopped the run, if it did.
    stopped: str
    seconds: float
    # The work's own configuration files that gave way to the task's.
    replaced: list[str]

    @property
    def passed(self) -> list[TestId]:
        return [test for test, found in self.reported.items() if found.status == "passed"]

    @property
    def failed(self) -> list[TestId]:
        return [test for test, found in self.reported.items() if found.status in ("failed", "not_loaded")]

    def failure(self, test: TestId) -> str:
        """Why the test did not pass, for the reviewer. Empty if it did."""
        found = self.reported.get(test)
        if found is None:
            replaced = f"\nThe work's changes to {', '.join(self.replaced[:5])} were not used." if self.replaced else ""
            return truncate(self._why_missing(test), MAX_DETAIL_CHARS) + replaced
        if found.status == "skipped":
            return "It was skipped."
        return "" if found.status == "passed" else truncate(found.message, MAX_DETAIL_CHARS) or "It failed."

    def _why_missing(self, test: TestId) -> str:
        for file, message in self._load_errors:
            if file.group == test.group and test.name.startswith(file.name):
                return f"It could not be loaded: {message}"
        if self.stopped:
            return f"The run was stopped before this test reported. {self.stopped}"
        error = f" Its first error was:\n{self._first_error}" if self._first_error else ""
        return f"The run ended without this test's result.{error}"

    @functools.cached_property
    def _load_errors(self) -> list[tuple[TestId, str]]:
        return [(file, found.message) for file, found in self.reported.items() if found.status == "not_loaded"]

    @functools.cached_property
    def _first_error(self) -> str:
        # Long lines are cut first, since searching them takes time that grows with the square of their length.
        output = "\n".join(line[:300] for line in self.output.splitlines())
        error = _ERROR_LINE.search(output)
        return "\n".join(output[error.start() :].splitlines()[:6]) if error else ""


@dataclasses.dataclass(frozen=True)
class Baseline:
    """How the solution does on the hidden run."""

    expected: list[TestId]
    flaky: list[TestId]
    failing: list[TestId]
    first_run: SuiteRun


def run_suite(
    settings: Settings, task: Task, work: Files, *, hidden: bool = True, expected: Collection[TestId] = ()
) -> SuiteRun:
    command = (task.terms.hidden_command if hidden else None) or task.terms.test_command
    restored = with_task_tests(task, work, command, hidden=hidden)
    replaced = replaced_configuration(work, restored, task)
    files = with_hooks(restored, [*task.starter, *task.hidden_files], expected)
    limits = dataclasses.replace(task_limits(settings, task.terms), output_bytes=MAX_REPORT_BYTES)

    def read(run: SandboxResult) -> SuiteRun:
        stopped = limits.explain(run.limit) if run.limit else ""
        return SuiteRun(read_outcomes(run.answer), run.exit_code, tidy(run.stderr), stopped, run.seconds, replaced)

    def passed(run: SandboxResult) -> bool:
        found = read(run)
        return run.exit_code == 0 and not found.failed and set(expected) <= set(found.passed)

    def start() -> SandboxResult:
        environment = task_environment(settings, task)
        return run_sandboxed(
            settings, reporting_command(command), files, limits, environment=environment, stdout="merge"
        )

    return read(run_with_retries(start, passed))


def find_baseline(settings: Settings, task: Task) -> Baseline:
    """A test is expected of candidates if the solution passed it every time."""
    solved = solved_files(task)
    runs = [run_suite(settings, task, solved)]
    while runs[0].passed and len(runs) < MAX_SOLUTION_RUNS:
        if len(runs) >= MIN_SOLUTION_RUNS and sum(run.seconds for run in runs) > QUICK_SECONDS:
            break
        runs.append(run_suite(settings, task, solved))
    passes = Counter(test for run in runs for test in run.passed)
    reported = without_repeats(dict.fromkeys(test for run in runs for test in run.reported))
    tests = _without_editable(task, reported)
    failed = {test for run in runs for test in run.failed}
    return Baseline(
        expected=[test for test in tests if passes[test] == len(runs)],
        flaky=[test for test in tests if 0 < passes[test] < len(runs)],
        failing=[test for test in tests if not passes[test] and test in failed],
        first_run=runs[0],
    )


def suite_outcomes(settings: Settings, task: Task, work: Files, *, verify_environment: bool) -> list[TestOutcome]:
    expected = task.expected_tests or find_baseline(settings, task).expected
    if not expected:
        raise SandboxFailed("The task's own solution passes none of its hidden tests on this server.")
    run = run_suite(settings, task, work, expected=expected)
    if verify_environment and not set(expected) <= set(run.passed):
        _require_solution_passes(settings, task, expected, run)
    failures = {test: run.failure(test) for test in expected}
    return [TestOutcome(name, not failures[test], failures[test]) for test, name in display_names(expected).items()]


def display_names(tests: Sequence[TestId]) -> dict[TestId, str]:
    """Each test's name as reviewers see it. No two are the same."""
    uses: Counter[str] = Counter()
    names = {}
    for test in tests:
        name = " > ".join(filter(None, [test.group, test.name]))
        uses[name] += 1
        names[test] = name if uses[name] == 1 else f"{name} ({test.runner})"
    return names


def _require_solution_passes(settings: Settings, task: Task, expected: Sequence[TestId], run: SuiteRun) -> None:
    """A test that the solution now fails as well shows a fault in the server, and not in the work."""
    control = run_suite(settings, task, solved_files(task), expected=expected)
    for test in expected:
        if run.failure(test) and (failure := control.failure(test)):
            name = display_names(expected)[test]
            raise SandboxFailed(f"The task's own solution now fails {name!r} on this server. {failure}")


def _without_editable(task: Task, tests: Sequence[TestId]) -> list[TestId]:
    """Leaves out tests that are written inside the source files, which candidates may change or not have."""
    functions = {name for text in editable_rust_sources(task) for name in re.findall(r"\bfn (\w+)\(\)", text)}

    def is_editable(test: TestId) -> bool:
        module, _, function = test.name.rpartition("::")
        if test.runner == "pytest":
            # A doctest is named for the module that holds it, as in orders.py::orders.total.
            return module.endswith(".py") and re.fullmatch(r"\w+(\.\w+)+", function) is not None
        # Tests in a source file are in a module, such as tests::adds. Those in the tests/ folder need none.
        return test.runner == "cargo" and bool(module) and function in functions

    return [test for test in tests if not is_editable(test)]
