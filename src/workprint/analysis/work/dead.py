"""Finds typed code that nothing uses. Beside taken code it would pass for the candidate's share of the work."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from workprint.analysis.work import syntax
from workprint.analysis.work.lines import Line
from workprint.analysis.work.terms import terms, words

# With a comma at its end or no spaces, it is an argument.
_ASSIGNMENT = re.compile(r"\s*(?:(?:const|let|var|val) )?(\w+) :?= .*[^,\s(\[{]\s*")
# A method or an exported function may be called from outside, and so may these.
_FUNCTION = re.compile(r"(?:async )?(?:def|fn|func|function) (?!(?i:test|main\b|setup|teardown|init\b|__))(\w+)")
_NEVER = re.compile(r"\s*(?:if|while) \(?(?:False|false|0)\)? ?[:{]")


def dead_lines(lines: list[Line], texts: Mapping[str, str], task: str) -> set[tuple[str, int]]:
    """Each one's path and number. Where nothing was taken there are none, as there is nothing to water down."""
    if all(line.taken is None for line in lines):
        return set()
    starts = [line for line in lines if line.number and line.taken is None and _may_be_dead(line.code)]
    if not starts:
        return set()
    code = {path: syntax.code_of(path, text, keep_strings=True).split("\n") for path, text in texts.items()}
    uses = Counter(syntax.NAME.findall("\n".join([task, *map("\n".join, code.values())])))
    task_terms = terms(words(task))

    dead: set[tuple[str, int]] = set()
    # From the end, so that a name which only dead code uses is found to be dead too.
    for line in reversed(starts):
        file = code[line.path]
        block = [number for number in _block(file, line.number) if (line.path, number) not in dead]
        inside = syntax.NAME.findall("\n".join([file[number - 1] for number in block]))
        if found := _FUNCTION.match(line.code):
            is_decorated = line.number > 1 and file[line.number - 2].startswith(("@", "#["))
            # A function that is named for the task is the answer to it, whoever calls it.
            is_dead = (
                uses[found[1]] == inside.count(found[1])
                and not is_decorated
                and not terms(words(found[1])) & task_terms
            )
        else:
            found = _ASSIGNMENT.fullmatch(line.code)
            is_dead = found is None or uses[found[1]] == inside.count(found[1])
        if is_dead:
            dead.update((line.path, number) for number in block)
            uses.subtract(inside)
    return dead and dead & {(line.path, line.number) for line in lines if line.taken is None}


def _may_be_dead(code: str) -> bool:
    return bool(_FUNCTION.match(code) or _NEVER.match(code) or _ASSIGNMENT.fullmatch(code))


def _block(file: list[str], first: int) -> Iterator[int]:
    """The line with this number, and those that are indented under it."""
    yield first
    indent = _indent(file[first - 1])
    for number in range(first + 1, len(file) + 1):
        if _indent(line := file[number - 1]) <= indent and line.strip():
            return
        yield number


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
