"""JUnit: under Maven, from JUnit 5's console launcher, and from JUnit 4's own runner."""

import re
from collections.abc import Iterator

from workprint.languages.reports.cases import read_junit_xml
from workprint.languages.reports.runner import Runner, Summary

# Maven prints such a line for each class and one for all. JUnit 4 prints a shorter one, on failure alone.
_TOTALS = re.compile(r"Tests run: (\d{1,9}), +Failures: (\d{1,9})(?:, Errors: (\d{1,9}), Skipped: (\d{1,9}))?")
_JUNIT_4_PASSED = re.compile(r"\nOK \((\d{1,9}) tests?\)")
_CONSOLE = re.compile(
    r"\n\[ +(\d{1,9}) containers failed +\]\n(?:\[.*\n){4}"
    r"\[ +(\d{1,9}) tests successful +\]\n\[ +(\d{1,9}) tests failed"
)
_NONE_FOUND = re.compile(r"\n\[INFO\] No tests to run\.")
_DID_NOT_COMPILE = re.compile(r"\n\[ERROR\] (?:COMPILATION ERROR|Failed to execute goal \S+maven-compiler-plugin)")


def _summaries(output: str) -> Iterator[Summary]:
    for totals in _TOTALS.finditer(output):
        ran, failures, errors, skipped = (int(number or 0) for number in totals.groups())
        yield Summary(totals.end(), ran > failures + errors + skipped, failures + errors > 0)
    for totals in _JUNIT_4_PASSED.finditer(output):
        yield Summary(totals.end(), int(totals[1]) > 0)
    for totals in _CONSOLE.finditer(output):
        yield Summary(totals.end(), int(totals[2]) > 0, int(totals[1]) + int(totals[3]) > 0)
    if notice := _NONE_FOUND.search(output):
        yield Summary(notice.end())
    if error := _DID_NOT_COMPILE.search(output):
        yield Summary(error.end(), has_failures=True)


JUNIT = Runner(
    _summaries,
    usage_errors=("Unknown lifecycle phase", "Error: Unable to access jarfile"),
    reports={"junit": read_junit_xml},
    test_files=("*Test.java", "*Tests.java", "!**/src/main/**/*.java"),
    config_files=(
        *("pom.xml", ".mvn/", "mvnw", "gradlew"),
        *("*.gradle", "*.gradle.kts", "gradle.properties", "/buildSrc/"),
        *("junit-platform.properties", "org.junit.*", "**/org/junit/", "*.class"),
    ),
)
