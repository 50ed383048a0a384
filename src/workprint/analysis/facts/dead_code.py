"""Finds typed code that nothing uses, so that padding cannot raise the candidate's share of the code."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from workprint.analysis.facts.lines import Line
from workprint.analysis.facts.runs import Run
from workprint.analysis.facts.syntax import NAME
from workprint.analysis.facts.terms import terms, words
from workprint.analysis.replay.model import FinalFile
from workprint.languages.definitions import Definition, definitions_in
from workprint.languages.registry import is_source, language_of, suffix_of

# A test runner or the language itself calls these.
_ENTRY_POINT = re.compile(r"(?i:test|main$|setup|teardown|init$|__)")


class UnreadCallers:
    """Files that the record never shows, such as a test that nobody opened, may call the candidate's functions."""

    def __init__(self, unread_paths: set[str], runs: list[Run]) -> None:
        self._languages = {language_of(path) or suffix_of(path) for path in unread_paths if is_source(path)}
        tests = [run for run in runs if run.is_test]
        failed_at = max((run.position for run in tests if run.passed is False), default=-1)
        passes = (run for run in tests if run.passed and run.position > failed_at and run.command == tests[-1].command)
        # Unseen files can only have needed code written before this position: the run from which the tests kept passing
        # or, if there is none, the last run.
        self._needed_before = next((run.position for run in passes), runs[-1].position if runs else -1)

    def may_use(self, line: Line) -> bool:
        in_time = line.first_position < self._needed_before
        return in_time and (language_of(line.path) or suffix_of(line.path)) in self._languages


def dead_lines(
    lines: list[Line], files: Mapping[str, FinalFile], task: str, unread: UnreadCallers
) -> set[tuple[str, int]]:
    """The path and number of each typed line that is unreachable, or part of a definition that nothing uses."""
    typed: defaultdict[str, dict[int, Line]] = defaultdict(dict)
    for line in lines:
        if line.number and line.taken is None:
            typed[line.path][line.number] = line
    suspects = [
        (path, definition)
        for path, by_number in typed.items()
        for definition in definitions_in(files[path].source, min(by_number), max(by_number))
        if definition.first_line in by_number
        and not (definition.shared and _is_function(definition) and unread.may_use(by_number[definition.first_line]))
    ]
    if not suspects:
        return set()

    # A name in a string counts as a use, since code can be called by name.
    texts = {path: file.source.code(keep_literals=True) for path, file in files.items()}
    uses = Counter(NAME.findall("\n".join([task, *texts.values()])))
    code = {path: texts[path].split("\n") for path in typed}
    task_terms = terms(words(task))

    dead: set[tuple[str, int]] = set()
    # From the end, so that a name which only dead code uses is found to be dead too.
    for path, definition in reversed(suspects):
        block = [at for at in range(definition.first_line, definition.last_line + 1) if (path, at) not in dead]
        inside = NAME.findall("\n".join([code[path][number - 1] for number in block]))
        if definition.kind == "unreachable" or (
            uses[definition.name] == inside.count(definition.name) and not _is_wanted(definition, task_terms)
        ):
            dead.update((path, number) for number in block)
            uses.subtract(inside)
    return {(path, number) for path, number in dead if number in typed[path]}


def _is_wanted(definition: Definition, task_terms: set[str]) -> bool:
    """Whether a function counts as used with no caller: it is an entry point, or its name has a word of the task."""
    name = definition.name
    return _is_function(definition) and bool(_ENTRY_POINT.match(name) or terms(words(name)) & task_terms)


def _is_function(definition: Definition) -> bool:
    # In JavaScript, a variable of several lines is most often a function.
    return definition.kind == "function" or definition.last_line > definition.first_line
