"""The functions and variables that a file defines, and the blocks in it that can never run."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import tree_sitter

from workprint.languages.source import SourceFile

Kind = Literal["function", "variable", "unreachable"]
_KINDS: tuple[Kind, ...] = ("function", "variable", "unreachable")

_FUNCTION_START = (
    r"(?:def|fn|func|function)[ \t]+(?:\([^)\n]*\)[ \t]*)?(\w+)|(?:public|private|static)\b[^(\n=]{0,200}?(\w+)\("
)
# It begins with the line end before it, which is searched for many times faster than the start of a line.
_FUNCTION_HEADER = re.compile(rf"\n[ \t]*+(?:(?:async|pub|export|default)[ \t]+)*(?:{_FUNCTION_START})")
# How each kind begins in most languages. With a comma at its end, or no spaces, an assignment is an argument.
_FIRST_LINES: dict[Kind, re.Pattern[str]] = {
    "function": re.compile(r"(?:async )?(?:def|fn|func|fun|function) (?P<name>\w+)"),
    "variable": re.compile(r"\s*+(?:(?:const|let|var|val) )?(?P<name>\w++) :?= .*[^,\s(\[{]\s*$"),
    "unreachable": re.compile(r"\s*+(?:if|while) \(?(?:False|false|0)\)? ?[:{]"),
}


class Definition(NamedTuple):
    """Lines are numbered from 1. An unreachable block has no name."""

    first_line: int
    last_line: int
    kind: Kind
    name: str
    # Other files can use it.
    shared: bool


def definitions_in(source: SourceFile, first_line: int, last_line: int) -> list[Definition]:
    """Those that start within these lines, in order. What is exported, decorated or a method is left out."""
    if source.language and source.tree:
        found = _from_tree(source, source.tree, source.language.definitions_query, first_line, last_line)
    else:
        found = _from_indentation(source.code().split("\n"), first_line, last_line)
    return sorted(each for each in found if first_line <= each.first_line <= last_line)


def function_bodies(excerpt: str) -> dict[str, str]:
    """Each function's text, from the line after its header up to the next header. An excerpt cannot be parsed."""
    text = "\n" + excerpt
    headers = list(_FUNCTION_HEADER.finditer(text))
    ends = [header.start() + 1 for header in headers[1:]] + [len(text)]
    return {
        header[1] or header[2]: text[header.end() : end].partition("\n")[2]
        for header, end in zip(headers, ends, strict=False)
    }


def _from_tree(source: SourceFile, tree: tree_sitter.Tree, query: str, first: int, last: int) -> Iterator[Definition]:
    cursor = source.query(query)
    cursor.set_point_range((first - 1, 0), (last, 0))
    matches = [captures for _, captures in cursor.matches(tree.root_node)]
    shared = {node.id for captures in matches for node in captures.get("shared", ())}
    exported = {node.id for captures in matches for node in captures.get("exported", ())}
    for captures in matches:
        name = "".join([source.text[node.start_byte : node.end_byte] for node in captures.get("name", ())])
        for kind in _KINDS:
            for node in captures.get(kind, ()):
                if node.id not in exported:
                    yield Definition(node.start_point[0] + 1, node.end_point[0] + 1, kind, name, node.id in shared)


def _from_indentation(lines: list[str], first: int, last: int) -> Iterator[Definition]:
    for number, line in enumerate(lines[first - 1 : last], first):
        is_decorated = number > 1 and lines[number - 2].startswith(("@", "#["))
        for kind, pattern in _FIRST_LINES.items():
            if not is_decorated and (found := pattern.match(line)):
                name = found.groupdict().get("name", "")
                yield Definition(number, _last_line_under(lines, number), kind, name, shared=not _indent(line))


def _last_line_under(lines: list[str], number: int) -> int:
    indent = _indent(lines[number - 1])
    while number < len(lines) and (_indent(lines[number]) > indent or not lines[number].strip()):
        number += 1
    return number


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
