"""An index of text seen earlier in the session. It finds whole lines of any age, and parts of lines if recent."""

from collections import deque
from itertools import compress, repeat
from operator import contains

from rapidfuzz.distance import Postfix, Prefix

from workprint.analysis.origins.characters import CharIds
from workprint.analysis.origins.passages import IncomingText, Passage
from workprint.analysis.origins.tokens import lines_without_whitespace

# Matching lines that are shorter than this in total may be a coincidence, such as `else:` then `return None`.
MIN_DISTINCTIVE_CHARS = 30
# How many passages are searched for a fragment of a line. This bounds the cost of one paste.
MAX_RECENT_PASSAGES = 300
# Successive long passages are usually one block of a file with a small change. To save time, the older one is searched
# only around that change, and only for the last `SEARCH_SUFFIX_CHARS` characters of the wanted text.
LONG_PASSAGE_CHARS, SEARCH_SUFFIX_CHARS = 256, 64


class TextIndex:
    def __init__(self) -> None:
        self._lines: dict[str, Passage] = {}
        self._recent: deque[Passage] = deque(maxlen=MAX_RECENT_PASSAGES)
        # Beside each recent passage: its non-blank characters, and the part of them that its successor does not share.
        self._nonblank_texts: deque[str] = deque(maxlen=MAX_RECENT_PASSAGES)
        self._unshared: deque[str] = deque(maxlen=MAX_RECENT_PASSAGES)
        # The index of the last long passage among the recent ones.
        self._last_long_index = MAX_RECENT_PASSAGES

    def __contains__(self, nonblank_line: str) -> bool:
        return nonblank_line in self._lines

    def remember(self, passage: Passage) -> None:
        lines = lines_without_whitespace(passage.text)
        passage.nonblank = nonblank = "".join(lines)
        if len(nonblank) > LONG_PASSAGE_CHARS and self._last_long_index < len(self._nonblank_texts):
            last = self._nonblank_texts[self._last_long_index]
            start, end = Prefix.similarity(last, nonblank), len(last) - Postfix.similarity(last, nonblank)
            self._unshared[self._last_long_index] = last[
                max(start - SEARCH_SUFFIX_CHARS, 0) : end + SEARCH_SUFFIX_CHARS
            ]
        self._recent.appendleft(passage)
        self._nonblank_texts.appendleft(nonblank)
        self._unshared.appendleft(nonblank)
        self._last_long_index = 0 if len(nonblank) > LONG_PASSAGE_CHARS else self._last_long_index + 1
        if len(passage.text) > 3:
            self._lines.update(zip(lines, repeat(passage)))

    def find(self, incoming: IncomingText) -> CharIds | None:
        """The ids of the text's non-blank characters, from the latest recent passage that holds all of it."""
        passage = self._latest(self._unshared, incoming.nonblank[-SEARCH_SUFFIX_CHARS:])
        if passage and incoming.nonblank not in passage.nonblank:
            passage = self._latest(self._nonblank_texts, incoming.nonblank)
        return passage.find(incoming) if passage else None

    def _latest(self, searched: deque[str], nonblank: str) -> Passage | None:
        return next(compress(self._recent, map(contains, searched, repeat(nonblank))), None)

    def find_lines(self, incoming: IncomingText, *, any_length: bool) -> list[tuple[int, CharIds]]:
        """Each run of known lines that is too long to be chance: its offset in the incoming text, and its ids.

        With `any_length`, a short text also matches if it consists wholly of known lines.
        """
        runs: list[tuple[int, CharIds]] = []
        passage, at = None, 0
        for start, line in incoming.lines():
            # Continue in the same passage if possible, so that a common line such as `}` gets the right ids.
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
