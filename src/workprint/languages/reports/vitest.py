"""Vitest."""

import re
from collections.abc import Iterator

from workprint.languages.reports.cases import read_jest_json
from workprint.languages.reports.runner import Runner, Summary, count_of

# The running totals that it shows in a terminal have one space after the label, and the final ones have two.
_TOTALS = re.compile(r"\n ?Test Files  (.*)\n +Tests  (.*)(?:\n +Errors  .*)?")
_NONE_FOUND = re.compile(r"\nNo test files found")


def _summaries(output: str) -> Iterator[Summary]:
    for totals in _TOTALS.finditer(output):
        yield Summary(totals.end(), count_of("passed", totals[2]) > 0, count_of("failed|errors?", totals[0]) > 0)
    for notice in _NONE_FOUND.finditer(output):
        yield Summary(notice.end())


VITEST = Runner(
    _summaries,
    usage_errors=("CACError: ",),
    watch_prompts=("ing for file changes...",),
    coverage_errors=("ERROR: Coverage for ",),
    reports={"vitest": read_jest_json},
    config_files=("vite.config.*", "vitest.*"),
)
