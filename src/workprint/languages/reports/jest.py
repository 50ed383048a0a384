"""Jest."""

import re
from collections.abc import Iterator

from workprint.languages.reports.cases import read_jest_json
from workprint.languages.reports.runner import Runner, Summary, count_of

# A suite that does not load fails though none of its tests does.
_TOTALS = re.compile(r"\n(?:Test Suites: (.*)\n)?Tests: +(\d.* total)\n")
_NONE_FOUND = re.compile(r"\nNo tests found")


def _summaries(output: str) -> Iterator[Summary]:
    for totals in _TOTALS.finditer(output):
        yield Summary(totals.end(), count_of("passed", totals[2]) > 0, count_of("failed", totals[0]) > 0)
    for notice in _NONE_FOUND.finditer(output):
        yield Summary(notice.end())


JEST = Runner(
    _summaries,
    usage_errors=("● Unrecognized CLI Parameter", "--watch is not supported without git"),
    watch_prompts=("\nWatch Usage",),
    coverage_errors=("Jest: Coverage for ", "coverage threshold for "),
    reports={"jest": read_jest_json},
    test_files=("*.spec.*[jt]s", "*.spec.[jt]sx", "*.snap"),
    config_files=(
        *("jest.config.*", "jest.setup.*", "setupTests.*", "__mocks__/"),
        *("babel.config.*", ".babelrc*", ".swcrc"),
    ),
)
