"""What the module for each test runner provides."""

import re
from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from workprint.languages.reports.cases import ReportedTest


class Summary(NamedTuple):
    """A runner's verdict on one suite. With neither passes nor failures, it found no tests to run."""

    # Where it stands in the output.
    offset: int
    has_passes: bool = False
    has_failures: bool = False


class Runner(NamedTuple):
    """Its patterns see output without colours, with a line break before the first line and after the last.

    They start with a fixed text, such as that line break, which makes a search many times quicker than `^` does.
    """

    summaries: Callable[[str], Iterable[Summary]] = lambda _: ()
    # Texts that it prints when its command line is wrong, so that nothing ran.
    usage_errors: tuple[str, ...] = ()
    # Texts that it prints while it waits for a file to change.
    watch_prompts: tuple[str, ...] = ()
    # Texts that it prints when it exits with an error for too little coverage.
    coverage_errors: tuple[str, ...] = ()
    # The readers of its machine-readable reports, by the name that hooks/run.sh sends each under.
    reports: Mapping[str, Callable[[str], Iterable[ReportedTest]]] = MappingProxyType({})
    # The rest are patterns as in .gitignore. These are the files that it takes for tests.
    test_files: tuple[str, ...] = ()
    # Files that change how it runs, or that would be loaded in its place.
    config_files: tuple[str, ...] = ()
    # Configuration that also lists source files, so that changing it can be part of the work.
    build_files: tuple[str, ...] = ()


def count_of(label: str, counts: str) -> int:
    """`count_of("failed", "1 failed, 2 passed")` is 1. `label` is a regular expression."""
    return sum(map(int, re.findall(rf"\b(\d{{1,9}}) (?:{label})\b", counts)))
