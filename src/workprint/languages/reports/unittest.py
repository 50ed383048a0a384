"""Python's unittest."""

import re
from collections.abc import Iterator

from workprint.languages.reports.cases import read_hook_record
from workprint.languages.reports.runner import Runner, Summary

_TOTALS = re.compile(r"\nRan (\d{1,9}) tests?(?: in [\d.]+s)?\n+(OK|FAILED|NO TESTS RAN)(?: \(skipped=(\d{1,9})\))?")
# unittest reports a name that does not exist as one test that failed.
_MISTYPED_NAME = re.compile(
    r"Failed to import test module: (\S+)\n(?:[ T].*\n){1,8}ModuleNotFoundError: No module named '\1'"
    r"|_FailedTest[^\n]*\n-+\nAttributeError: (?:module|type object) '"
)


def _summaries(output: str) -> Iterator[Summary]:
    for totals in _TOTALS.finditer(output):
        ran = int(totals[1]) - int(totals[3] or 0)
        if ran == 1 and totals[2] == "FAILED" and _MISTYPED_NAME.search(output):
            yield Summary(totals.end())
        else:
            yield Summary(totals.end(), totals[2] == "OK" and ran > 0, totals[2] == "FAILED")


UNITTEST = Runner(
    _summaries,
    usage_errors=("Start directory is not importable: ", " -m unittest: error: "),
    reports={"unittest": read_hook_record},
    test_files=("test.py", "tests.py", "test_*/__init__.py", "*_test/__init__.py"),
    config_files=(
        *("sitecustomize.py", "usercustomize.py", "*.pth", "*.pyc"),
        *("/unittest.py", "/unittest/", "/.venv/"),
    ),
)
