"""Finds text that has been seen before: line by line however long ago, and any fragment if it was recent."""

from collections import deque
from itertools import compress, repeat
from operator import contains

from rapidfuzz.distance import Postfix, Prefix

from workprint.analysis.origins.characters import CharIds
from workprint.analysis.origins.passages import IncomingText, Passage
from workprint.analysis.origins.tokens import lines_without_whitespace

# Amid new text, known lines shorter than this in all are a coincidence, such as `else:` then `return None`.
MIN_DISTINCTIVE_CHARS = 30
# How many passages are searched for a fragment of a line. This bounds the cost of one paste.
MAX_RECENT_PASSAGES = 300
# A long passage is mostly the block of a file that the last long one was, with a small change. So the older one is
# searched only around that change, for the last few characters of the text.
LONG_PASSAGE_CHARS, SEARCH_SUFFIX_CHARS = 256, 64


class TextIndex:
    def __init__(self) -> None:
        self._lines: dict[str, Passage] = {}
        self._recent: deque[Passage] = deque(maxlen=MAX_RECENT_PASSAGES)
        # Beside each recent passage: its solid characters, and the part of them that its successor does not share.
        self._nonblank_texts: deque[str] = deque(maxlen=MAX_RECENT_PASSAGES)
        self._unshared: deque[str] = deque(maxlen=MAX_RECENT_PASSAGES)
        # The index of the last long passage among the recent ones.
        self._block_age = MAX_RECENT_PASSAGES

    def __contains__(self, nonblank_line: str) -> bool:
        return nonblank_line in self._lines

    def remember(self, passage: Passage) -> None:
        lines = lines_without_whitespace(passage.text)
        passage.nonblank = nonblank = "".join(lines)
        if len(nonblank) > LONG_PASSAGE_CHARS and self._block_age < len(self._nonblank_texts):
            last = self._nonblank_texts[self._block_age]
            start, end = Prefix.similarity(last, nonblank), len(last) - Postfix.similarity(last, nonblank)
            self._unshared[self._block_age] = last[max(start - SEARCH_SUFFIX_CHARS, 0) : end + SEARCH_SUFFIX_CHARS]
        self._recent.appendleft(passage)
        self._nonblank_texts.appendleft(nonblank)
        self._unshared.appendleft(nonblank)
        self._block_age = 0 if len(nonblank) > LONG_PASSAGE_CHARS else self._block_age + 1
        if len(passage.text) > 3:
            self._lines.update(zip(lines, repeat(passage)))

    def find(self, incoming: IncomingText) -> CharIds | None:
        """The solid atoms of the latest recent passage that holds all of the draft."""
        passage = self._latest(self._unshared, incoming.nonblank[-SEARCH_SUFFIX_CHARS:])
        if passage and incoming.nonblank not in passage.nonblank:
            passage = self._latest(self._nonblank_texts, incoming.nonblank)
        return passage.find(incoming) if passage else None

    def _latest(self, searched: deque[str], nonblank: str) -> Passage | None:
        return next(compress(self._recent, map(contains, searched, repeat(nonblank))), None)

    def find_lines(self, incoming: IncomingText, *, any_length: bool) -> list[tuple[int, CharIds]]:
        """Each telling run of known lines: where it starts in the draft, and its atoms.

        `any_length` takes a draft made wholly of known lines at any length.
        """
        runs: list[tuple[int, CharIds]] = []
        passage, at = None, 0
        for start, line in incoming.lines():
            # Following on in the same passage tells one `}` from another.
            if passage is None or not passage.nonblank.startswith(line, at):
                if (passage := self._lines.get(line)) is None:
                    continue
                at = passage.line_starts[line]
            char_ids = passage.nonblank_ids[at : at + len(line)]
            at += len(line)
            if runs and runs[-1][0] + len(runs[-1][1]) == start:
                runs[-1][1].extend(char_ids)
            else:
                runs.append((start, char_ids))
        shortest = min(MIN_DISTINCTIVE_CHARS, len(incoming.nonblank)) if any_length else MIN_DISTINCTIVE_CHARS
        return [run for run in runs if len(run[1]) >= shortest]
