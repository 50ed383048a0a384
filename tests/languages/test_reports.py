"""What real test runners printed on tiny projects, in reports/, with neutral paths put in.

Output from a terminal is as its screen and scrollback held it, which is what VS Code reports. unittest, go test,
cargo test and JUnit have no watch mode of their own. pytest has none either, and ran under pytest-watcher.
"""

import json
from pathlib import Path

import pytest

from workprint.languages.reports import read_report, read_test_run
from workprint.languages.shell import read_command_line

REPORTS = {
    f"{file.stem}: {row['case']}": {**row, "output": "\n".join(row["output"])}
    for file in sorted(Path(__file__).with_name("reports").glob("*.json"))
    for row in json.loads(file.read_text(encoding="utf-8"))
}
RUNNERS = ["pytest", "unittest", "node", "jest", "vitest", "mocha", "go", "cargo", "junit-maven", "junit-console"]
WATCHERS = ["pytest", "node", "jest", "vitest", "mocha"]


@pytest.mark.parametrize("name", REPORTS)
def test_real_output_is_read_rightly(name):
    row = REPORTS[name]
    assert read_test_run(row["command"], row["exit_code"], row["output"]) == row["outcome"]
    assert read_test_run(row["command"], row["exit_code"], row["output"].replace("\n", "\r\n")) == row["outcome"]
    assert "mistyped" in name or read_command_line(row["command"]).task_type == "test"


def test_the_table_has_every_runner_in_every_state():
    states = ["passed", "failed", "none found", "interrupted", "piped, passed", "piped, failed", "piped, none found"]
    wanted = {f"{runner}: {state}" for runner in RUNNERS for state in states}
    wanted |= {f"{runner}: watching, {state}" for runner in WATCHERS for state in ("fixed", "broken")}
    assert wanted <= REPORTS.keys()


@pytest.mark.parametrize("name", [name for name in REPORTS if name.endswith(": interrupted")])
def test_ctrl_c_is_no_failure_whatever_the_output_ends_with(name):
    assert read_test_run(REPORTS[name]["command"], 130, REPORTS[name]["output"] + "\n$ ") == "interrupted"


@pytest.mark.parametrize(
    ("output", "exit_code", "outcome"),
    [
        ("2 failed", 0, "passed"),
        ("FAIL payment 3\nok  all done", 0, "passed"),
        ("usage: cd: no such file", 0, "passed"),
        ("Traceback (most recent call last):\n  File 'a'\nModuleNotFoundError: No module named 'totals'", 1, "failed"),
    ],
)
def test_a_programs_own_words_are_no_report(output, exit_code, outcome):
    assert read_report(output, exit_code, owns_exit_code=True, is_test=False) == (outcome, False, None)


def test_passing_tests_with_an_unexplained_error_are_unknown():
    assert read_test_run("pytest", 3, REPORTS["pytest: passed"]["output"]) == "unknown"
    assert read_test_run("pytest && ruff check", 1, REPORTS["pytest: passed"]["output"]) == "passed"
    assert read_test_run("ruff check && pytest", 1, "Found 1 error.") == "unknown"
    assert read_test_run("pytest | grep FAILED", 1, "") == "unknown"
