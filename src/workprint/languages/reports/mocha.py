"""Mocha."""

import re
from collections.abc import Iterator

from workprint.languages.reports.cases import read_hook_record
from workprint.languages.reports.runner import Runner, Summary

_TOTALS = re.compile(r"\n *(\d{1,9}) passing(?: \(\w+\))?\n(?: +\d+ pending\n)?( +\d+ failing\n)?")
_NONE_FOUND = re.compile(r"\nError: No test files found")
_DID_NOT_LOAD = re.compile(r"\n ?Exception during run: ")


def _summaries(output: str) -> Iterator[Summary]:
    for totals in _TOTALS.finditer(output):
        yield Summary(totals.end(), int(totals[1]) > 0, totals[2] is not None)
    for notice in _NONE_FOUND.finditer(output):
        yield Summary(notice.end())
    for error in _DID_NOT_LOAD.finditer(output):
        yield Summary(error.end(), has_failures=True)


MOCHA = Runner(
    _summaries,
    watch_prompts=("[mocha] waiting for changes",),
    reports={"mocha": read_hook_record},
    config_files=(".mocharc.*", "mocha.opts"),
)
