"""What changed from one saved version of a file to the next."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import compress, count, filterfalse
from operator import ne

from msgspec import Struct
from rapidfuzz.distance import Postfix, Prefix

from workprint.analysis.origins.units import from_units, to_units
from workprint.analysis.replay.model import Replay
from workprint.analysis.replay.resent import resent_texts
from workprint.analysis.timeline import Timeline
from workprint.analysis.work.syntax import COMMENT, FUNCTION

Blocks = tuple[str, ...]

# How far from a change the start and end of its function are looked for.
FUNCTION_CHARS = 3000
# A shorter body is a stub, and filling it in is no rewrite.
BODY_LINES = 2


class Revision(Struct, gc=False):
    """Lines are compared without their indentation, and blank ones are left out."""

    position: int
    path: str
    added: list[str]
    removed: list[str]
    # The functions that lost at least half of their lines, and gained new ones.
    rewritten: list[str]

    @property
    def changes_code(self) -> bool:
        """Whether it changed more than comments and spacing."""
        added, removed = ("".join(COMMENT.split(line, 1)[0] for line in lines) for lines in (self.added, self.removed))
        return "".join(added.split()) != "".join(removed.split())


def find_revisions(timeline: Timeline, replayed: Replay) -> list[Revision]:
    """One for each save or snapshot that changed a file, and one for changes that were never saved."""
    states: defaultdict[str, list[tuple[int, Blocks]]] = defaultdict(list)
    for version in replayed.versions:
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
                revisions.append(_revision(position, path, old, new))
            before = after
    return sorted(revisions, key=lambda revision: revision.position)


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
    """Both texts, less the blocks that they share at each end but for the nearest two."""
    shortest = min(len(before), len(after))
    head = next(compress(count(), map(ne, before, after)), shortest)
    tail = min(next(compress(count(), map(ne, reversed(before), reversed(after))), shortest), shortest - head)
    head, tail = max(head - 2, 0), max(tail - 2, 0)
    return "".join(before[head : len(before) - tail]), "".join(after[head : len(after) - tail])


def _revision(position: int, path: str, old: str, new: str) -> Revision:
    start = old.rfind("\n", 0, Prefix.similarity(old, new)) + 1
    shared = min(Postfix.similarity(old, new), min(len(old), len(new)) - start)
    line_end = old.find("\n", len(old) - shared)
    tail = 0 if line_end < 0 else len(old) - line_end

    def middle(text: str, margin: int = 0) -> str:
        return from_units(text[max(start - margin, 0) : len(text) - max(tail - margin, 0)])

    added, removed = line_changes(middle(old), middle(new))
    rewritten = []
    if added and removed:
        bodies = _bodies(middle(new, FUNCTION_CHARS))
        for name, body in _bodies(middle(old, FUNCTION_CHARS)).items():
            if bodies.get(name, body) != body:
                gained, lost = line_changes(body, bodies[name])
                size = sum(1 for _ in _lines(body))
                if gained and size >= BODY_LINES and 2 * len(lost) >= size:
                    rewritten.append(name)
    return Revision(position, path, added, removed, rewritten)


def _bodies(text: str) -> dict[str, str]:
    """Each function's text, from the line after its header up to the next header."""
    text = "\n" + text
    headers = list(FUNCTION.finditer(text))
    ends = [header.start() + 1 for header in headers[1:]] + [len(text)]
    return {
        header[1] or header[2]: text[header.end() : end].partition("\n")[2]
        for header, end in zip(headers, ends, strict=False)
    }
