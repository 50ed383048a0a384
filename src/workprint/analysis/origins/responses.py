"""Collects the AI's responses, and marks the lines that only echo the candidate's files or prompts."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import Any

import msgspec

from workprint.analysis.origins.text_index import MIN_DISTINCTIVE_CHARS, TextIndex
from workprint.analysis.origins.tokens import STANDARD_WORDS, Tokens, Vocabulary, is_name, lines_without_whitespace
from workprint.analysis.origins.units import to_units
from workprint.contract.events import Payload
from workprint.languages.source import Answer

NEW, FROM_FILE, FROM_PROMPT = range(3)

# Tool arguments hold JSON within JSON, but never this deep.
MAX_JSON_DEPTH = 12
# Responses that share more of their names than this are about the same problem.
SAME_SUBJECT_NAME_SHARE = 0.25
_CODE = re.compile(r"^[^`#=(]*[=(][^`#]*(?<![.!?])$")
_ESCAPE = re.compile(r"""\\(u[0-9a-fA-F]{4}|[nrt\\"'`$/])""")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_PATCH = re.compile(r"^(?:@@|\*\*\* (?:Add|Update) File|\+\+\+ )", re.MULTILINE)
_REMOVED_LINE_OR_PLUS = re.compile(r"^(?:-.*\n?|\+)", re.MULTILINE)


class Response:
    def __init__(self, position: int, payload: Payload, tokens: Tokens, echo: bytearray) -> None:
        self.position = position
        self.response_id = payload.response_id
        self.used_tools = bool(payload.tool_calls)
        self.tokens = tokens
        # By token: NEW, FROM_FILE or FROM_PROMPT.
        self.echo = echo

    @cached_property
    def names(self) -> set[str]:
        """The identifiers in its code, without keywords and library names. They show what the response is about."""
        words = self.tokens.words
        in_code = {word for first, end, line in self.tokens.lines if _CODE.search(line) for word in words[first:end]}
        return set(filter(is_name, in_code - STANDARD_WORDS))

    @cached_property
    def own_lines(self) -> list[str]:
        return [line for first, _, line in self.tokens.lines if self.echo[first] == NEW]

    def resembles(self, other: "Response") -> bool:
        return len(self.names & other.names) > SAME_SUBJECT_NAME_SHARE * min(len(self.names), len(other.names))


class Responses:
    """The responses so far. Each is read when it arrives, because what counts as an echo depends on that moment."""

    def __init__(self, own: TextIndex, vocabulary: Vocabulary) -> None:
        self.all: list[Response] = []
        # The latest response to hold each line that the AI wrote first.
        self.by_line: dict[str, Response] = {}
        self.positions: dict[str | None, int] = {}
        self._own = own
        self._vocabulary = vocabulary
        self._asked: set[str] = set()
        self._first_seen: dict[str, int] = {}

    def note_prompt(self, text: str) -> None:
        self._asked.update(lines_without_whitespace(text))

    def add(self, position: int, payload: Payload) -> None:
        """Takes a response, or the editor's report of what was accepted from one."""
        if payload.accepted_text and payload.response_id in self.positions:
            if self.by_line.keys() >= set(filter(None, lines_without_whitespace(to_units(payload.accepted_text)))):
                return
            position = self.positions[payload.response_id]
        elif payload.response_id:
            self.positions[payload.response_id] = position
        parts = [payload.response_text or payload.accepted_text or "", *_strings(payload.tool_calls, 0)]
        tokens = Tokens(Answer(to_units("\n".join(dict.fromkeys(parts)))), self._vocabulary)
        if tokens.words:
            self.all.append(Response(position, payload, tokens, self._echoes(tokens)))
            self.by_line.update((line, self.all[-1]) for _, _, line in tokens.lines if self._first_seen[line] == NEW)

    def _echoes(self, tokens: Tokens) -> bytearray:
        echo = bytearray(len(tokens.words))
        # A line that the AI wrote first stays the AI's, though it has since been in the file or in a prompt.
        for _, _, line in tokens.lines:
            if line not in self._first_seen:
                self._first_seen[line] = FROM_FILE if line in self._own else FROM_PROMPT if line in self._asked else NEW
        for echoed, group in groupby(tokens.lines, lambda line: self._first_seen[line[2]] != NEW):
            lines = list(group) if echoed else []
            if sum(len(line) for _, _, line in lines) >= MIN_DISTINCTIVE_CHARS:
                for first, end, line in lines:
                    echo[first:end] = bytes([self._first_seen[line]]) * (end - first)
        return echo


def _strings(value: Any, depth: int) -> Iterator[str]:
    """Every text that a tool call might write, whichever provider shaped it."""
    if depth > MAX_JSON_DEPTH:
        return
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part, depth + 1)
    elif isinstance(value, str):
        try:
            parsed = msgspec.json.decode(value, type=dict[str, Any])
        except (msgspec.DecodeError, RecursionError):
            parsed = None
        # A deeply nested JSON string may be the content of a file being written, so it is also read as plain text.
        if parsed is None or depth > 2:
            yield from _readings(value)
        yield from _strings(parsed, depth + 1)


def _readings(text: str) -> Iterator[str]:
    """The text as it stands, and as a script or shell would unescape it: once, and once more for a nested quote."""
    for _ in range(3):
        yield _REMOVED_LINE_OR_PLUS.sub("", text) if _PATCH.search(text) else text
        text, escapes = _ESCAPE.subn(_unescape, text.replace("'\\''", "'").replace("'\"'\"'", "'"))
        if not escapes:
            yield text
            return


def _unescape(found: re.Match[str]) -> str:
    escaped = found[1]
    return chr(int(escaped[1:], 16)) if len(escaped) > 1 else _ESCAPED.get(escaped, escaped)
