"""cargo test, which sums up each test program and the documentation's examples apart."""

import re
from collections.abc import Iterator

from workprint.languages.reports.cases import read_hook_record
from workprint.languages.reports.runner import Runner, Summary

_TOTALS = re.compile(r"\ntest result: (ok|FAILED)\. (\d{1,9}) passed;")
_DID_NOT_RUN = re.compile(r"\nerror: (?:could not compile `|test failed, to rerun)")


def _summaries(output: str) -> Iterator[Summary]:
    for totals in _TOTALS.finditer(output):
        yield Summary(totals.end(), int(totals[2]) > 0, totals[1] == "FAILED")
    if error := _DID_NOT_RUN.search(output):
        yield Summary(error.end(), has_failures=True)


CARGO_TEST = Runner(
    _summaries,
    usage_errors=("error: no such command: ", "error: could not find `Cargo.toml`"),
    reports={"cargo": read_hook_record},
    test_files=("tests.rs",),
    config_files=("Cargo.toml", "Cargo.lock", ".cargo/", "rust-toolchain*"),
    build_files=("/build.rs",),
)
