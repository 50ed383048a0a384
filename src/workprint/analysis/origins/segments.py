"""Splits a text into runs of one origin, and finds where the candidate edited AI or external text."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from workprint.analysis.origins.characters import STARTER, TOOL, TYPED, CharTable
from workprint.analysis.origins.passages import Passage
from workprint.analysis.origins.tokens import STANDARD_WORDS, without_whitespace
from workprint.contract.results import Span
from workprint.languages.source import SourceFile

_INDENT = re.compile(r"^[ \t]+(?=\S)", re.MULTILINE)
_WORD = re.compile(r"\w+")
# How far to each side of an edit to look for the ends of the name that it is in.
_MAX_NAME_CHARS = 100

Run = tuple[int, int, int]


def mark_runs(char_table: CharTable, char_ids: Iterable[int]) -> list[Run]:
    """Each run of ids with one mark: start, end, mark."""
    runs, start, marked = [], 0, char_table.marked
    for mark, run in groupby([marked[char_id] for char_id in char_ids]):
        end = start + len(list(run))
        runs.append((start, end, mark))
        start = end
    return runs


def spans(char_table: CharTable, runs: list[Run]) -> list[Span]:
    found: list[Span] = []
    for start, end, number in runs:
        mark = char_table.marks[number]
        last = found[-1] if found else None
        if last and (last.origin, last.via, last.response_id, last.probable) == (
            (mark.origin, mark.via, mark.response_id, mark.probable)
        ):
            last.end = end
        else:
            found.append(Span(start, end, mark.origin, mark.via, mark.response_id, mark.probable))
    return found


def indent_with_lines(char_table: CharTable, passage: Passage) -> None:
    """Gives typed indentation the origin of its line, if that line is AI or external text."""
    marked, char_ids = char_table.marked, passage.char_ids
    for indent in _INDENT.finditer(passage.text):
        if (mark := marked[char_ids[indent.end()]]) > STARTER:
            char_table.mark(
                [char_id for char_id in char_ids[indent.start() : indent.end()] if marked[char_id] <= TOOL], mark
            )


def by_line(text: str, runs: list[Run]) -> Iterator[Run]:
    """The same runs, with typed ones ending at each line's end."""
    for start, end, mark in runs:
        while mark == TYPED and 0 < (cut := text.find("\n", start, end) + 1) < end:
            yield start, cut, mark
            start = cut
        yield start, end, mark


def edits_to_taken_text(source: SourceFile, runs: list[Run]) -> tuple[set[int], dict[int, int]]:
    """Finds what the candidate typed in or beside `ai` and `external` text. The runs must be split at line ends.

    Returns two things: the start of each typed run that only renames or comments, and, by the mark of the text that was
    edited, the number of non-blank characters of real change.
    """
    cosmetic: set[int] = set()
    reworked: dict[int, int] = {}
    taken = [index for index, (_, _, mark) in enumerate(runs) if mark > STARTER]
    if not taken or all(mark != TYPED for _, _, mark in runs):
        return cosmetic, reworked
    text, code = source.text, source.with_comments_masked()
    existing_words = {word for start, end, mark in runs if mark > TOOL for word in _whole_words(text, start, end)}
    for before, after in zip([None, *taken], [*taken, None], strict=True):
        between = runs[0 if before is None else before + 1 : after]
        if not between:
            continue
        left, right = (None if index is None else runs[index][2] for index in (before, after))
        low, high = between[0][0], between[-1][1]
        first_break, last_break = text.find("\n", max(low - 1, 0), high), text.rfind("\n", max(low - 1, 0), high)
        only_comments = not without_whitespace(code[low:high]).strip("\0")
        for start, end, mark in between:
            if mark != TYPED:
                continue
            on_left, on_right = first_break < 0 or start <= first_break, end > last_break + 1
            enclosing_mark = left if left == right or (on_left and left) else right if on_right else None
            size = len(without_whitespace(code[start:end]).replace("\0", ""))
            if (not size and (enclosing_mark or only_comments)) or (
                enclosing_mark and _renames(text, start, end, existing_words)
            ):
                cosmetic.add(start)
            elif enclosing_mark:
                reworked[enclosing_mark] = reworked.get(enclosing_mark, 0) + size
    return cosmetic, reworked


def _whole_words(text: str, start: int, end: int) -> list[str]:
    words = _WORD.findall(text, start, end)
    cut_first = start > 0 and bool(_WORD.fullmatch(text, start - 1, start + 1))
    cut_last = end < len(text) and bool(_WORD.fullmatch(text, end - 1, end + 1))
    return words[cut_first : len(words) - cut_last]


def _renames(text: str, start: int, end: int, existing_words: set[str]) -> bool:
    """Whether the run is a new name or part of one. A change to a name already in use is a change of meaning."""
    if not _WORD.fullmatch(text, start, end):
        return False
    near = _WORD.finditer(text, max(0, start - _MAX_NAME_CHARS), end + _MAX_NAME_CHARS)
    name = next(word[0] for word in near if word.end() >= end)
    return name.isidentifier() and name not in existing_words and (name not in STANDARD_WORDS or len(name) == 1)
