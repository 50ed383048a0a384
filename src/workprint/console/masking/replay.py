"""Masks a name in a replay. Any character that is ever part of the name is shown as a dot from when it is typed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from msgspec.structs import replace

from workprint.analysis.origins.characters import id_array
from workprint.analysis.origins.units import from_units, to_units
from workprint.analysis.replay.document import Document
from workprint.analysis.replay.model import Keystrokes, Rename, Replay, Splice
from workprint.analysis.replay.playback import each_change
from workprint.analysis.timeline import Timeline
from workprint.console.masking.text import MASK, NameMask

# How many characters on each side of an edit are searched for a name that the edit may have completed.
SEARCH_RADIUS = 80


def mask_replay(mask: NameMask, timeline: Timeline, replayed: Replay) -> Replay:
    """Returns the replay with names masked. Every text keeps its length, so offsets and origins stay valid."""
    history = list(each_change(timeline, replayed))
    finder = _NameFinder(mask)
    for change in history:
        finder.follow(change)
    finder.search()

    masked: list[Splice | Keystrokes | Rename] = []
    first = 0
    for change in history:
        if isinstance(change, Splice):
            hidden = finder.hidden[first : (first := first + len(change.text))]
            if 1 in hidden:
                text = "".join(MASK if hide else unit for unit, hide in zip(change.text, hidden, strict=True))
                change = replace(change, text=text)
        masked.append(change)
    return replace(replayed, history=masked)


def masked_edits(masked: Replay) -> dict[int, str]:
    """The inserted text of each event that has a masked character, by its position."""
    inserted: defaultdict[int, str] = defaultdict(str)
    for change in masked.history:
        if isinstance(change, Splice):
            inserted[change.position] += change.text
    return {position: from_units(text) for position, text in inserted.items() if MASK in text}


def mask_units(mask: NameMask, units: str) -> str:
    """Masks a text given in UTF-16 units, keeping its length in those units."""
    masked = list(units)
    for start, end in _unit_spans(mask, units):
        masked[start:end] = MASK * (end - start)
    return "".join(masked)


def mask_paths(mask: NameMask, paths: list[str]) -> dict[str, str]:
    """Maps each path to its masked name. Paths that would get the same name are numbered."""
    shown: dict[str, str] = {}
    taken = set(paths)
    for path in paths:
        name = masked = mask(path)
        suffix, number = PurePosixPath(masked).suffix, 1
        while name != path and name in taken:
            number += 1
            name = f"{masked.removesuffix(suffix)} ({number}){suffix}"
        shown[path] = name
        taken.add(name)
    return shown


def _unit_spans(mask: NameMask, units: str) -> Iterator[tuple[int, int]]:
    text, done, offset = from_units(units), 0, 0
    for start, end in mask.spans(text):
        first = offset + len(to_units(text[done:start]))
        done, offset = end, first + len(to_units(text[start:end]))
        yield first, offset


@dataclass
class _KeystrokeRun:
    """Consecutive keystrokes at one place in a file. They have changed the text from `start` to `caret`."""

    path: str
    start: int
    caret: int
    deleting: bool


@dataclass
class _NameFinder:
    """Numbers every character that is ever inserted, and notes those that are at some time part of a name.

    It searches at the end of each run of typing or deleting, and not after each key. Otherwise someone called Li could
    not type `List`.
    """

    mask: NameMask
    # One flag for each inserted character, by its number: 1 if it must be masked.
    hidden: bytearray = field(default_factory=bytearray)
    _documents: defaultdict[str, Document] = field(default_factory=lambda: defaultdict(Document))
    _run: _KeystrokeRun | None = None

    def follow(self, change: Splice | Rename) -> None:
        if not self._continues(change):
            self.search()
        if isinstance(change, Rename):
            self._documents[change.to] = self._documents.pop(change.path, Document())
        elif change.offset < 0:
            self._documents.pop(change.path, None)
        else:
            numbers = id_array(range(len(self.hidden), len(self.hidden) + len(change.text)))
            self.hidden.extend(bytes(len(numbers)))
            self._documents[change.path].splice(change.offset, change.deleted, change.text, numbers)
            start = min(change.offset, self._run.start) if self._run else change.offset
            self._run = _KeystrokeRun(change.path, start, change.offset + len(change.text), deleting=not change.text)

    def search(self) -> None:
        """Ends the current run, and looks for names around it."""
        run, self._run = self._run, None
        if run is None:
            return
        document = self._documents[run.path]
        start, end = max(run.start - SEARCH_RADIUS, 0), min(run.caret + SEARCH_RADIUS, document.length)
        near = document.read(start, end - start)
        for first, last in _unit_spans(self.mask, near.text):
            # Skip a match at the edge of the searched text, where a longer word may have been cut to look like a name.
            if (first or not start) and (last < end - start or end == document.length):
                for number in near.char_ids[first:last]:
                    self.hidden[number] = 1

    def _continues(self, change: Splice | Rename) -> bool:
        run = self._run
        if run is None or isinstance(change, Rename) or change.offset < 0:
            return False
        if change.path != run.path or change.offset + change.deleted != run.caret:
            return False
        document = self._documents[run.path]
        # When typing inside a word, search after every key: one key may form a name that the next one breaks.
        if run.caret < document.length and document.read(run.caret, 1).text.isalnum():
            return False
        if not change.deleted or (run.deleting and not change.text):
            return True
        # A completion replaces the start of a word with the whole of it.
        return change.text.startswith(document.read(change.offset, change.deleted).text)
