"""pytest, alone or under pytest-watcher."""

import re
from collections.abc import Iterator

from workprint.languages.reports.cases import read_hook_record
from workprint.languages.reports.runner import Runner, Summary, count_of

_COUNT = r"\d+ (?:subtests )?(?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|reruns?)"
_TOTALS = re.compile(rf"\n=* ?((?:{_COUNT}(?:, )?)+|no tests ran) in \d[\d.]*(?:s| seconds)")
# With `-qq`, or cut short by `head`, a report has these and no totals.
_FAILURE = re.compile(r"\n(?:=+ (?:FAILURES|ERRORS) =|FAILED \S+::)")


def _summaries(output: str) -> Iterator[Summary]:
    end = 0
    for totals in _TOTALS.finditer(output):
        end = totals.end()
        yield Summary(end, count_of("passed|xpassed|xfailed", totals[1]) > 0, count_of("failed|errors?", totals[1]) > 0)
    if failure := _FAILURE.search(output, end):
        yield Summary(failure.end(), has_failures=True)


PYTEST = Runner(
    _summaries,
    usage_errors=(
        "No module named 'pytest'",
        "ERROR: usage: ",
        "ERROR: file or directory not found: ",
        "ERROR: Wrong expression passed to",
    ),
    watch_prompts=("pytest-watcher version", "Current runner args: "),
    coverage_errors=("Required test coverage of", "Coverage failure: total of"),
    reports={"pytest": read_hook_record},
    test_files=("test_*.py", "*_test.py"),
    config_files=(
        *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml"),
        *(".pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"),
        *("/pytest.py", "/pytest/", "/_pytest/", "entry_points.txt"),
    ),
)
