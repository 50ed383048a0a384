"""go test, which ends each package with one line. A terminal turns that line's tabs into spaces."""

import re
from collections.abc import Iterator

from workprint.languages.reports.cases import read_hook_record
from workprint.languages.reports.runner import Runner, Summary

_PACKAGE = re.compile(
    r"\n(ok|FAIL|\?)(?: *\t| {2,})\S+[ \t]+"
    r"(?:\d[\d.]*s\b|\(cached\)|\[(?:build failed|setup failed|no test files)\])(.*)"
)
_FAILED_TEST = re.compile(r"\n--- FAIL: ")
# Run without a package name, it says this above an ordinary `ok`.
_NONE_SELECTED = "testing: warning: no tests to run\nPASS"


def _summaries(output: str) -> Iterator[Summary]:
    end = 0
    for package in _PACKAGE.finditer(output):
        end = package.end()
        ran_none = "[no tests to run]" in package[2] or output.endswith(_NONE_SELECTED, 0, package.start())
        yield Summary(end, package[1] == "ok" and not ran_none, package[1] == "FAIL")
    if failure := _FAILED_TEST.search(output, end):
        yield Summary(failure.end(), has_failures=True)


GO_TEST = Runner(
    _summaries,
    usage_errors=(": unknown command\nRun 'go help", "go.mod file not found in ", "\nno Go files in "),
    reports={"go": read_hook_record},
    test_files=("*_test.go",),
    config_files=("go.mod", "go.sum", "go.work", "/vendor/"),
)
