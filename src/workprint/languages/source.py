"""Tells a text's code from its comments and literals."""

import re
from collections.abc import Iterator
from functools import cached_property

import tree_sitter

from workprint.languages import plain
from workprint.languages.parsing import compile_query, parse
from workprint.languages.plain import Kind, TextRange
from workprint.languages.registry import language_of, scanner_of, suffix_for_fence, suffix_of

_FENCED_CODE = re.compile(r"^[ \t]*+```+([\w+#-]*+)[^\n`]*+\n(.*?)(?:^[ \t]*+```|\Z)", re.MULTILINE | re.DOTALL)
_NOT_SPACE = re.compile(r"\S")
_NOT_SPACE_AS_NUL = bytes(code if chr(code).isspace() else 0 for code in range(256))


class Text:
    """Prose and code of no known language. Nothing is read until it is asked for."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def ranges(self) -> list[TextRange]:
        """In order, and none overlaps another. Code within a template or an f-string is in none of them."""
        return list(plain.scanner_for(plain.ANY_STYLE).ranges(self.text))

    @property
    def comments(self) -> list[TextRange]:
        return [each for each in self.ranges if each.kind == "comment"]

    def code(self, *, keep_literals: bool = False) -> str:
        """The text without comments and, unless they are kept, with `""` for each literal. No line changes number."""
        text, pieces, position = self.text, [], 0
        for start, end, kind in self.comments if keep_literals else self.ranges:
            pieces += [text[position:start], '""' if kind == "literal" else "", "\n" * text.count("\n", start, end)]
            position = end
        return "".join([*pieces, text[position:]])

    def with_comments_masked(self) -> str:
        """The text with NUL for each character of a comment, other than white space. No offset changes."""
        text, pieces, position = self.text, [], 0
        for start, end, _ in self.comments:
            pieces += [text[position:start], _masked(text[start:end])]
            position = end
        return "".join([*pieces, text[position:]])


class Excerpt(Text):
    """A part of a file, such as a paste. Many do not parse alone, so all are read by their language's delimiters."""

    def __init__(self, path: str, text: str) -> None:
        super().__init__(text)
        self.path = path

    @cached_property
    def ranges(self) -> list[TextRange]:
        return list(scanner_of(self.path).ranges(self.text))


class SourceFile(Text):
    """A whole file. It is read by its language's grammar if it parses, and otherwise by delimiters."""

    def __init__(self, path: str, text: str) -> None:
        super().__init__(text)
        self.path = path
        self.language = language_of(path)

    @cached_property
    def tree(self) -> tree_sitter.Tree | None:
        return parse(self.language.grammars[suffix_of(self.path)], self.text) if self.language else None

    def query(self, query: str) -> tree_sitter.QueryCursor:
        """A cursor for a tree-sitter query. Call it only if `tree` is not None."""
        assert self.language
        return tree_sitter.QueryCursor(compile_query(self.language.grammars[suffix_of(self.path)], query))

    @cached_property
    def ranges(self) -> list[TextRange]:
        if self.language and self.tree:
            captures = self.query(self.language.text_query).captures(self.tree.root_node)
            if "misread" not in captures:
                return list(_flattened(captures))
        return list(scanner_of(self.path).ranges(self.text))

    @property
    def comments(self) -> list[TextRange]:
        return super().comments if scanner_of(self.path).may_hold_comment(self.text) else []


class Answer(Text):
    """Markdown from an AI. Each fenced block is read alone, in the language that it names."""

    def _parts(self) -> list[tuple[int, Text]]:
        parts: list[tuple[int, Text]] = []
        position = 0
        for fence in _FENCED_CODE.finditer(self.text):
            suffix = suffix_for_fence(fence[1])
            code = Excerpt(suffix, fence[2]) if suffix else Text(fence[2])
            parts += [(position, Text(self.text[position : fence.start(2)])), (fence.start(2), code)]
            position = fence.end(2)
        return [*parts, (position, Text(self.text[position:]))]

    @cached_property
    def ranges(self) -> list[TextRange]:
        return [TextRange(at + start, at + end, kind) for at, part in self._parts() for start, end, kind in part.ranges]


def _masked(comment: str) -> str:
    return (
        comment.encode().translate(_NOT_SPACE_AS_NUL).decode() if comment.isascii() else _NOT_SPACE.sub("\0", comment)
    )


def _flattened(captures: dict[str, list[tree_sitter.Node]]) -> Iterator[TextRange]:
    """Where one capture lies within another, the inner one decides."""
    kinds: dict[str, Kind | None] = {"code": None, "literal": "literal", "comment": "comment"}
    # A docstring is captured both as a literal and as a comment, and the later kind stays.
    found = {node.byte_range: kind for name, kind in kinds.items() for node in captures.get(name, ())}
    enclosing: list[tuple[int, Kind | None]] = []
    position = 0
    for start, end in [*sorted(found, key=lambda each: (each[0], -each[1])), (2**32, 2**32)]:
        while enclosing:
            outer_end, kind = enclosing[-1]
            stop = min(start, outer_end)
            if kind and position < stop:
                yield TextRange(position, stop, kind)
            position = stop
            if outer_end > start:
                break
            enclosing.pop()
        enclosing.append((end, found.get((start, end))))
        position = start
