"""node:test, whose totals start with `ℹ` in a terminal and with `#` in a pipe."""

import re
from collections.abc import Iterator

from workprint.languages.reports.cases import read_hook_record
from workprint.languages.reports.runner import Runner, Summary

_TOTALS = re.compile(r"\n[ℹ#] pass (\d{1,9})\n[ℹ#] fail (\d{1,9})\n(?:[ℹ#] cancelled (\d{1,9}))?")
# In a terminal the failures follow the totals, and may push them out of what is kept.
_FAILURES = "\n✖ failing tests:"


def _summaries(output: str) -> Iterator[Summary]:
    found = list(_TOTALS.finditer(output))
    for totals in found:
        # A test that ran out of time counts as cancelled.
        yield Summary(totals.end(), int(totals[1]) > 0, int(totals[2]) + int(totals[3] or 0) > 0)
    if not found and _FAILURES in output:
        yield Summary(output.index(_FAILURES), has_failures=True)


NODE_TEST = Runner(
    _summaries,
    usage_errors=("\nCould not find '", "node: bad option: "),
    reports={"node": read_hook_record},
    test_files=("*.test.*[jt]s", "*.test.[jt]sx", "*_test.*js", "*-test.*js", "test.*js"),
    config_files=("package.json", ".npmrc", "node.config.json", "node_modules/", "tsconfig*.json"),
)
