"""Pieces of text with an id for each character: `Passage` when all ids are known, `IncomingText` during tracing."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, compress
from operator import itemgetter

from workprint.analysis.origins.characters import CharIds, id_array
from workprint.analysis.origins.tokens import lines_without_whitespace, nonblank_flags, without_whitespace

_UNTRACED_RUN = re.compile(b"\1+")
_INDENTED = re.compile(r"(\n)([^\S\n]++)(\S)")


class Passage:
    """A piece of text with the id of each of its characters."""

    def __init__(self, text: str, char_ids: CharIds) -> None:
        self.text = text
        self.char_ids = char_ids

    @cached_property
    def nonblank(self) -> str:
        return without_whitespace(self.text)

    @cached_property
    def nonblank_ids(self) -> CharIds:
        return id_array(compress(self.char_ids, nonblank_flags(self.text)))

    def find(self, incoming: "IncomingText") -> CharIds:
        """The ids of the non-blank characters where the incoming text occurs in this passage. It must occur."""
        # Try an exact match first: the white space is usually the same, and this avoids stripping the whole passage.
        core = incoming.text.strip()
        if (at := self.text.find(core)) >= 0:
            return id_array(compress(self.char_ids[at : at + len(core)], nonblank_flags(core)))
        start = self.nonblank.find(incoming.nonblank)
        return self.nonblank_ids[start : start + len(incoming.nonblank)]

    @cached_property
    def line_starts(self) -> dict[str, int]:
        """Where each line starts among the non-blank characters."""
        lines = lines_without_whitespace(self.text)
        return dict(zip(lines, accumulate(map(len, lines), initial=0), strict=False))


class IncomingText:
    """Inserted text whose origins are being worked out.

    Only non-blank characters are traced, and offsets count only those. White space gets a neighbour's id at the end.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.nonblank = without_whitespace(text)
        self.char_ids = id_array([0]) * len(self.nonblank)
        self.untraced = len(self.nonblank)
        # The ranges that were given new ids: start, end, mark.
        self.allocated: list[tuple[int, int, int]] = []
        self._untraced_flags = bytearray(b"\1") * len(self.nonblank)

    def is_untraced(self, offset: int) -> bool:
        return bool(self._untraced_flags[offset])

    def gaps(self, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
        """The untraced ranges between two offsets."""
        return [
            found.span()
            for found in _UNTRACED_RUN.finditer(
                self._untraced_flags, start, len(self._untraced_flags) if end is None else end
            )
        ]

    def fill(self, start: int, char_ids: CharIds) -> None:
        """Gives these ids to the characters from `start` on, except those already traced."""
        for low, high in self.gaps(start, start + len(char_ids)):
            self.char_ids[low:high] = char_ids[low - start : high - start]
            self._untraced_flags[low:high] = bytes(high - low)
            self.untraced -= high - low

    def lines(self) -> Iterator[tuple[int, str]]:
        lines = list(filter(None, lines_without_whitespace(self.text)))
        return zip(accumulate(map(len, lines), initial=0), lines, strict=False)

    def finished(self) -> CharIds:
        """The id of every character, white space included."""
        if len(self.nonblank) == len(self.text):
            return self.char_ids
        return id_array(itemgetter(*self._owners)([self.char_ids[0], *self.char_ids]))

    def new_chars(self) -> Iterator[tuple[int, int]]:
        """The mark of each range that was given new ids, and its length with its white space."""
        for start, end, mark in sorted(self.allocated):
            yield mark, bisect_right(self._owners, end) - (start and bisect_right(self._owners, start))

    @cached_property
    def _owners(self) -> list[int]:
        """For each character, the non-blank one whose id it shares, counting from 1.

        Indentation goes with what follows it, and other space with what precedes.
        """
        parts = _INDENTED.split("\n" + self.text)
        parts[2::4], parts[3::4] = parts[3::4], parts[2::4]
        return list(accumulate(nonblank_flags("".join(parts))[1:]))
