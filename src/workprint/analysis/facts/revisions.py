"""What changed from one saved version of a file to the next."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import compress, count, filterfalse
from operator import ne

from msgspec import Struct
from rapidfuzz.distance import Postfix, Prefix

from workprint.analysis.origins.tokens import without_whitespace
from workprint.analysis.origins.units import from_units, to_units
from workprint.analysis.replay.model import Replay, SavedVersion
from workprint.analysis.replay.resent import resent_texts
from workprint.analysis.timeline import Timeline
from workprint.languages.definitions import function_bodies
from workprint.languages.registry import is_source, scanner_of
from workprint.languages.source import SourceFile

Blocks = tuple[str, ...]

# How far from a change the start and end of its function are looked for.
FUNCTION_SEARCH_CHARS = 3000
# A shorter body is a stub, and filling it in is no rewrite.
MIN_BODY_LINES = 2
# A longer file is not read whole for each revision: its changed lines are read alone.
MAX_CONTEXT_CHARS = 50_000
# An editor saves by itself at every pause in typing. Only a pause of this length ends a revision.
AUTO_SAVE_PAUSE_MS = 30_000


class Revision(Struct, gc=False):
    """The difference between two saved versions of a file, ignoring indentation and blank lines."""

    # The index in the timeline of the save or snapshot, or of the last edit if it was never saved.
    position: int
    path: str
    added: list[str]
    removed: list[str]
    # The functions that lost at least half of their lines, and gained new ones.
    rewritten: list[str]
    before: Blocks
    after: Blocks

    @property
    def changes_code(self) -> bool:
        """Whether it changed more than comments and spacing. It parses both versions, so ask only where it matters."""
        old, new = (SourceFile(self.path, text).code(keep_literals=True) for text in self.texts())
        added, removed = line_changes(old, new)
        return without_whitespace("".join(added)) != without_whitespace("".join(removed))

    def texts(self) -> tuple[str, str]:
        if max(sum(map(len, self.before)), sum(map(len, self.after))) > MAX_CONTEXT_CHARS:
            return "\n".join(self.removed), "\n".join(self.added)
        return "".join(self.before), "".join(self.after)


def find_revisions(timeline: Timeline, replayed: Replay) -> list[Revision]:
    """One for each save or snapshot that changed a file, and one for changes that were never saved."""
    states: defaultdict[str, list[tuple[int, Blocks]]] = defaultdict(list)
    for version in _without_interim_saves(timeline, replayed.versions):
        file = replayed.files.get(version.path)
        if file is None or file.result.replay != "unavailable":
            states[version.path].append((version.position, version.blocks))
    resent = resent_texts(timeline)
    for position in timeline.of("ide.snapshot"):
        event = timeline.events[position]
        if event.path and event.payload.content is not None:
            states[event.path].append((position, (to_units(resent.get(position, event.payload.content)),)))
    last_edit = replayed.edits.last_in

    revisions = []
    for path in sorted(states.keys() | last_edit.keys()):
        versions = sorted(states[path])
        file = replayed.files.get(path)
        if file and file.text is not None and last_edit.get(path, -1) > (versions[-1][0] if versions else -1):
            versions.append((last_edit[path], (to_units(file.text),)))
        before: Blocks = (to_units(replayed.starters.get(path, "")),)
        for position, after in versions:
            old, new = _around_change(before, after)
            if old != new:
                revisions.append(Revision(position, path, *_changes(old, new), before, after))
            before = after
    return sorted(revisions, key=lambda revision: revision.position)


def _without_interim_saves(timeline: Timeline, versions: list[SavedVersion]) -> Iterator[SavedVersion]:
    """Leaves out each automatic save that was soon followed by another of its file, with nothing run in between."""
    runs = timeline.of("ide.task.started")
    next_save: dict[str, SavedVersion] = {}
    for version in reversed(versions):
        later, next_save[version.path] = next_save.get(version.path), version
        if not (
            later
            and timeline.events[version.position].payload.automatic
            and later.ms - version.ms < AUTO_SAVE_PAUSE_MS
            and bisect_left(runs, version.position) == bisect_left(runs, later.position)
        ):
            yield version


def added_comments(revisions: list[Revision]) -> Iterator[int]:
    """The position of a revision, once for each comment that it added beyond those that it removed."""
    counters = {path: _CommentCounter(path) for path in {each.path for each in revisions} if is_source(path)}
    for revision in revisions:
        counter = counters.get(revision.path)
        if counter and counter.scanner.may_hold_comment("\n".join(revision.added)):
            old, new = revision.texts()
            start = old.rfind("\n", 0, Prefix.similarity(old, new)) + 1
            tail = min(Postfix.similarity(old, new), min(len(old), len(new)) - start)
            before, after = (counter.count(text, start, len(text) - tail) for text in (old, new))
            yield from [revision.position] * (after - before)


class _CommentCounter:
    """Counts comments in successive versions of one file.

    It scans for delimiters, since half-typed code seldom parses, and resumes from where the versions first differ.
    """

    def __init__(self, path: str) -> None:
        self.scanner = scanner_of(path)
        self._text = ""
        # Offsets into that text at which no comment or literal is open.
        self._safe_starts = [0]

    def count(self, text: str, start: int, end: int) -> int:
        """The comments that begin between these offsets."""
        unchanged = min(start, Prefix.similarity(self._text, text))
        del self._safe_starts[max(bisect_left(self._safe_starts, unchanged), 1) :]
        self._text, comments = text, 0
        for found in self.scanner.ranges(text, self._safe_starts[-1]):
            if found.start >= end:
                break
            self._safe_starts.append(found.end)
            comments += found.kind == "comment" and found.start >= start
        return comments


def line_changes(old: str, new: str) -> tuple[list[str], list[str]]:
    """The lines added and the lines removed. One that only moved is neither."""
    before, after = Counter(_lines(old)), Counter(_lines(new))
    return _surplus(after, before), _surplus(before, after)


def _surplus(lines: Counter[str], other: Counter[str]) -> list[str]:
    differing = filterfalse(other.items().__contains__, lines.items())
    return [line for line, copies in differing for _ in range(copies - other.get(line, 0))]


def _lines(text: str) -> Iterator[str]:
    return filter(None, map(str.strip, text.split("\n")))


def _around_change(before: Blocks, after: Blocks) -> tuple[str, str]:
    """Both texts, trimmed to the blocks that differ and two blocks of context on each side."""
    shortest = min(len(before), len(after))
    # How many blocks are equal at the start, and at the end. `compress` finds the first index at which they differ.
    head = next(compress(count(), map(ne, before, after)), shortest)
    tail = min(next(compress(count(), map(ne, reversed(before), reversed(after))), shortest), shortest - head)
    head, tail = max(head - 2, 0), max(tail - 2, 0)
    return "".join(before[head : len(before) - tail]), "".join(after[head : len(after) - tail])


def _changes(old: str, new: str) -> tuple[list[str], list[str], list[str]]:
    """The lines added, the lines removed and the functions rewritten."""
    start = old.rfind("\n", 0, Prefix.similarity(old, new)) + 1
    shared = min(Postfix.similarity(old, new), min(len(old), len(new)) - start)
    line_end = old.find("\n", len(old) - shared)
    tail = 0 if line_end < 0 else len(old) - line_end

    def middle(text: str, margin: int = 0) -> str:
        return from_units(text[max(start - margin, 0) : len(text) - max(tail - margin, 0)])

    added, removed = line_changes(middle(old), middle(new))
    rewritten = []
    if added and removed:
        bodies = function_bodies(middle(new, FUNCTION_SEARCH_CHARS))
        for name, body in function_bodies(middle(old, FUNCTION_SEARCH_CHARS)).items():
            if bodies.get(name, body) != body:
                gained, lost = line_changes(body, bodies[name])
                size = sum(1 for _ in _lines(body))
                if gained and size >= MIN_BODY_LINES and 2 * len(lost) >= size:
                    rewritten.append(name)
    return added, removed, rewritten
