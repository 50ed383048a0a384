"""Gets each test's outcome from whichever runners a command starts, however it starts them.

The command is run by hooks/run.sh, which asks every known runner for a report on a channel apart from the console.
"""

import functools
import re
import secrets
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import structs

from workprint.contract.files import Files
from workprint.contract.tasks import TestId
from workprint.languages.reports import RUNNERS, without_escapes
from workprint.languages.reports.cases import ReportedTest, read_junit_xml

# The name under which the file at $WORKPRINT_JUNIT is sent.
OWN_XML = "xml"

_HOOKS = Path(__file__).with_name("hooks")
_HOOKS_IN_WORK = ".workprint-hooks"
# Hooks that take time to set up, and the suffixes of the files that call for them.
_OPTIONAL_HOOKS = {"preload.c": (".cpp", ".cc", ".cxx", "CMakeLists.txt"), "reports.gradle": (".gradle", ".gradle.kts")}
_READERS = {OWN_XML: read_junit_xml} | {name: read for runner in RUNNERS for name, read in runner.reports.items()}
# Where a test is reported twice, as a pass and then as an error in its clean-up, the later of these holds.
_PRECEDENCE = ("passed", "skipped", "failed", "not_loaded")
_MAVEN_SUFFIX = re.compile(r"\(wp[0-9a-f]{16}\)")
_WORK_FOLDER = re.compile(r"(?:file://)?/tmp/work/")


def reporting_command(command: str) -> list[str]:
    """It runs in files from `with_hooks`, and writes to descriptor 3 what `read_outcomes` reads."""
    return ["sh", f"{_HOOKS_IN_WORK}/run.sh", command, secrets.token_hex(8)]


def with_hooks(files: Files, task_paths: Collection[str], expected: Iterable[TestId]) -> Files:
    hooks = {
        name: text
        for name, text in _read_hooks().items()
        if name not in _OPTIONAL_HOOKS or any(path.endswith(_OPTIONAL_HOOKS[name]) for path in task_paths)
    }
    hooks["expected.json"] = msgspec.json.encode(list(expected)).decode()
    # Whatever the work itself has in that folder would be taken for a hook or a report.
    work = {path: content for path, content in files.items() if not path.startswith(_HOOKS_IN_WORK)}
    return work | {f"{_HOOKS_IN_WORK}/{name}": text for name, text in hooks.items()}


def read_outcomes(reports: str) -> dict[TestId, ReportedTest]:
    """In the order reported. A report that is cut short or malformed gives no tests."""
    outcomes: dict[TestId, ReportedTest] = {}
    for report in reports.split("\x1e"):
        runner, _, text = report.partition("\x1f")
        with suppress(ValueError, RecursionError):
            for test in _READERS[runner](text) if runner in _READERS else ():
                key = TestId(runner, tidy(_MAVEN_SUFFIX.sub("", test.group)), tidy(test.name))
                if key not in outcomes or _PRECEDENCE.index(test.status) > _PRECEDENCE.index(outcomes[key].status):
                    outcomes[key] = structs.replace(test, message=tidy(test.message))
    return outcomes


def without_repeats(tests: Collection[TestId]) -> list[TestId]:
    """Where two reports cover the same tests, keeps the one that is harder to pass by exiting or by writing a file."""
    has_framework = any(test.runner in ("catch", "googletest") for test in tests)
    names = {re.split(r"::| > |\.(?=\w+$)", test.name)[-1] for test in tests if test.runner != OWN_XML}
    names |= {test.name for test in tests if test.runner != OWN_XML}
    names |= {name.replace(" > ", " ") for name in names}
    return [
        test
        for test in tests
        if not (test.runner == "ctest" and has_framework) and not (test.runner == OWN_XML and test.name in names)
    ]


def tidy(text: str) -> str:
    """Without colours, the sandbox's own folder, or the character that no database's text can hold."""
    return _WORK_FOLDER.sub("", without_escapes(text)).replace("\0", "").strip()


@functools.cache
def _read_hooks() -> dict[str, str]:
    paths = (path for path in _HOOKS.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(_HOOKS).as_posix(): path.read_text(encoding="utf-8") for path in paths}
