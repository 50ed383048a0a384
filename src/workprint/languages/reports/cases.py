"""One test's outcome, and the formats in which runners give it."""

import json
import re
from collections.abc import Iterator
from typing import Literal

import msgspec
from msgspec import Struct

# not_loaded: a file of tests could not be imported or compiled. `name` is how the names of its tests start.
Status = Literal["passed", "failed", "skipped", "not_loaded"]

# Runners copy a test's output into their reports, including characters that XML does not allow.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:x0*1[bB]|0*27);")


class ReportedTest(Struct, frozen=True):
    name: str
    status: Status
    message: str = ""
    # Its file, class or package, where `name` does not hold that.
    group: str = ""


class _JestTest(Struct, rename="camel"):
    ancestor_titles: list[str]
    title: str
    status: str
    failure_messages: list[str] | None = None


class _JestFile(Struct, rename="camel"):
    name: str
    assertion_results: list[_JestTest]
    message: str = ""


class _JestReport(Struct, rename="camel"):
    test_results: list[_JestFile]


def read_hook_record(text: str) -> Iterator[ReportedTest]:
    """What one of the reporters in hooks/ sent."""
    yield msgspec.convert(_read_json(text), ReportedTest)


def read_jest_json(text: str) -> Iterator[ReportedTest]:
    """Jest's `--json`, which Vitest writes too."""
    statuses: dict[str, Status] = {"passed": "passed", "failed": "failed"}
    for file in msgspec.convert(_read_json(text), _JestReport).test_results:
        if file.message and not file.assertion_results:
            # For a syntax error, Jest gives a page of general advice before the error itself.
            yield ReportedTest("", "not_loaded", file.message.rpartition("Details:")[2], file.name)
        for test in file.assertion_results:
            name = " > ".join(filter(None, [*test.ancestor_titles, test.title]))
            message = "\n".join(test.failure_messages or []).partition("\n    at ")[0]
            yield ReportedTest(name, statuses.get(test.status, "skipped"), message, file.name)


def read_junit_xml(text: str) -> Iterator[ReportedTest]:
    from junitparser import JUnitXml, JUnitXmlError, Skipped

    # An entity that the report defined could expand to fill the memory. In a test's output, this is only text.
    text = text.replace("<!ENTITY", "&lt;!ENTITY")
    try:
        report = JUnitXml.fromstring(_NOT_XML.sub("", text).strip().encode())
    except (SyntaxError, LookupError, JUnitXmlError) as error:
        raise ValueError(f"This is not JUnit XML: {error}") from None
    for case in (case for suite in report for case in suite):
        name, group = case.name or "", case.classname or ""
        # GoogleTest and CTest mark a disabled test by an attribute that junitparser has no name for.
        is_disabled = case._elem.get("status") in ("notrun", "disabled")
        status: Status = "skipped" if case.result or is_disabled else "passed"
        message = ""
        if failure := next((result for result in case.result if not isinstance(result, Skipped)), None):
            # Java gives a message and then its stack. C++ runners give less in the message than in the text.
            details = (failure.text or "").strip().partition("\n\tat ")[0]
            status, message = "failed", details or failure.message or case.system_out or ""
        yield ReportedTest(name, status, message, "" if group == name else group)


def _read_json(text: str) -> object:
    """JavaScript can cut a message in the middle of a character. The half that is left becomes a question mark."""
    return json.loads(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace"))
