"""Finds text that has been seen before: line by line however long ago, and any fragment if it was recent."""

from collections import deque
from itertools import compress, repeat
from operator import contains

from rapidfuzz.distance import Postfix, Prefix

from workprint.analysis.origins.draft import Draft, Passage
from workprint.analysis.origins.ledger import Atoms
from workprint.analysis.origins.tokens import solid_lines

# Amid new text, known lines shorter than this in all are a coincidence, such as `else:` then `return None`.
TELLING_CHARS = 30
# How many passages are searched for a fragment of a line. This bounds the cost of one paste.
RECENT = 300
# A long passage is mostly the block of a file that the last long one was, with a small change. So the older one is
# searched only around that change, for the last few characters of the text.
BLOCK_CHARS, SHORT_CHARS = 256, 64


class Memory:
    def __init__(self) -> None:
        self._lines: dict[str, Passage] = {}
        self._recent: deque[Passage] = deque(maxlen=RECENT)
        # Beside each recent passage: its solid characters, and the part of them that its successor does not share.
        self._solids: deque[str] = deque(maxlen=RECENT)
        self._unshared: deque[str] = deque(maxlen=RECENT)
        # The index of the last long passage among the recent ones.
        self._block_age = RECENT

    def __contains__(self, solid_line: str) -> bool:
        return solid_line in self._lines

    def remember(self, passage: Passage) -> None:
        lines = solid_lines(passage.text)
        passage.solid = solid = "".join(lines)
        if len(solid) > BLOCK_CHARS and self._block_age < len(self._solids):
            last = self._solids[self._block_age]
            start, end = Prefix.similarity(last, solid), len(last) - Postfix.similarity(last, solid)
            self._unshared[self._block_age] = last[max(start - SHORT_CHARS, 0) : end + SHORT_CHARS]
        self._recent.appendleft(passage)
        self._solids.appendleft(solid)
        self._unshared.appendleft(solid)
        self._block_age = 0 if len(solid) > BLOCK_CHARS else self._block_age + 1
        if len(passage.text) > 3:
            self._lines.update(zip(lines, repeat(passage)))

    def find(self, draft: Draft) -> Atoms | None:
        """The solid atoms of the latest recent passage that holds all of the draft."""
        passage = self._latest(self._unshared, draft.solid[-SHORT_CHARS:])
        if passage and draft.solid not in passage.solid:
            passage = self._latest(self._solids, draft.solid)
        return passage.find(draft) if passage else None

    def _latest(self, searched: deque[str], solid: str) -> Passage | None:
        return next(compress(self._recent, map(contains, searched, repeat(solid))), None)

    def find_lines(self, draft: Draft, *, however_short: bool) -> list[tuple[int, Atoms]]:
        """Each telling run of known lines: where it starts in the draft, and its atoms.

        `however_short` takes a draft made wholly of known lines at any length.
        """
        runs: list[tuple[int, Atoms]] = []
        passage, at = None, 0
        for start, line in draft.lines():
            # Following on in the same passage tells one `}` from another.
            if passage is None or not passage.solid.startswith(line, at):
                if (passage := self._lines.get(line)) is None:
                    continue
                at = passage.line_starts[line]
            atoms = passage.solid_atoms[at : at + len(line)]
            at += len(line)
            if runs and runs[-1][0] + len(runs[-1][1]) == start:
                runs[-1][1].extend(atoms)
            else:
                runs.append((start, atoms))
        shortest = min(TELLING_CHARS, len(draft.solid)) if however_short else TELLING_CHARS
        return [run for run in runs if len(run[1]) >= shortest]
