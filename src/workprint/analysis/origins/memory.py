"""Finds text that has been seen before: line by line however long ago, and any fragment if it was recent."""

from collections import deque

from workprint.analysis.origins.draft import Draft, Passage
from workprint.analysis.origins.ledger import Atoms
from workprint.analysis.origins.tokens import solid_lines

# Amid new text, known lines shorter than this in all are a coincidence, such as `else:` then `return None`.
TELLING_CHARS = 30
# How many passages are searched for a fragment of a line. This bounds the cost of one paste.
RECENT = 300


class Memory:
    def __init__(self) -> None:
        self._lines: dict[str, Passage] = {}
        self._recent: deque[Passage] = deque(maxlen=RECENT)

    def __contains__(self, solid_line: str) -> bool:
        return solid_line in self._lines

    def remember(self, passage: Passage) -> None:
        self._recent.appendleft(passage)
        if len(passage.text) > 3:
            self._lines.update(dict.fromkeys(solid_lines(passage.text), passage))

    def find(self, draft: Draft) -> Atoms | None:
        """The solid atoms of the latest recent passage that holds all of the draft."""
        solid = draft.solid
        return next((passage.find(draft) for passage in self._recent if solid in passage.solid), None)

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
