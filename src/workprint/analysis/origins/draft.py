"""Text that has just arrived, while its origins are being worked out."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, compress
from operator import itemgetter

from workprint.analysis.origins.ledger import Atoms, atoms_of
from workprint.analysis.origins.tokens import solid_flags, solid_lines, squeeze

_OPEN = re.compile(b"\1+")
_INDENTED = re.compile(r"(\n)([^\S\n]++)(\S)")


class Passage:
    """Some text that was seen, with an atom for each character."""

    def __init__(self, text: str, atoms: Atoms) -> None:
        self.text = text
        self.atoms = atoms

    @cached_property
    def solid(self) -> str:
        return squeeze(self.text)

    @cached_property
    def solid_atoms(self) -> Atoms:
        return atoms_of(compress(self.atoms, solid_flags(self.text)))

    def find(self, draft: "Draft") -> Atoms:
        """The solid atoms of the draft's text, which this passage holds."""
        # Most often the layout is the same too, and then the rest of the passage need not be read.
        core = draft.text.strip()
        if (at := self.text.find(core)) >= 0:
            return atoms_of(compress(self.atoms[at : at + len(core)], solid_flags(core)))
        start = self.solid.find(draft.solid)
        return self.solid_atoms[start : start + len(draft.solid)]

    @cached_property
    def line_starts(self) -> dict[str, int]:
        """Where each line starts among the solid characters."""
        lines = solid_lines(self.text)
        return dict(zip(lines, accumulate(map(len, lines), initial=0), strict=False))


class Draft:
    """Only solid characters are traced, and offsets count those. White space then goes with its line."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.solid = squeeze(text)
        self.atoms = atoms_of([0]) * len(self.solid)
        self.untraced = len(self.solid)
        # The ranges that were given new atoms: start, end, mark.
        self.minted: list[tuple[int, int, int]] = []
        self._open = bytearray(b"\1") * len(self.solid)

    def is_open(self, offset: int) -> bool:
        return bool(self._open[offset])

    def gaps(self, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
        """The untraced ranges between two offsets."""
        return [found.span() for found in _OPEN.finditer(self._open, start, len(self._open) if end is None else end)]

    def fill(self, start: int, atoms: Atoms) -> None:
        """Gives these atoms to the characters from `start` on, except those already traced."""
        for low, high in self.gaps(start, start + len(atoms)):
            self.atoms[low:high] = atoms[low - start : high - start]
            self._open[low:high] = bytes(high - low)
            self.untraced -= high - low

    def lines(self) -> Iterator[tuple[int, str]]:
        lines = list(filter(None, solid_lines(self.text)))
        return zip(accumulate(map(len, lines), initial=0), lines, strict=False)

    def finished(self) -> Atoms:
        """An atom for every character."""
        if len(self.solid) == len(self.text):
            return self.atoms
        return atoms_of(itemgetter(*self._owners)([self.atoms[0], *self.atoms]))

    def new_chars(self) -> Iterator[tuple[int, int]]:
        """The mark of each range that was given new atoms, and its length with its white space."""
        for start, end, mark in sorted(self.minted):
            yield mark, bisect_right(self._owners, end) - (start and bisect_right(self._owners, start))

    @cached_property
    def _owners(self) -> list[int]:
        """For each character, the solid one whose atom it shares, counting from 1.

        Indentation goes with what follows it, and other space with what precedes.
        """
        parts = _INDENTED.split("\n" + self.text)
        parts[2::4], parts[3::4] = parts[3::4], parts[2::4]
        return list(accumulate(solid_flags("".join(parts))[1:]))
