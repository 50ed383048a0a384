"""The lines of code that the session added and that survive, each with who wrote it and when."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from msgspec import Struct

from workprint.analysis.origins.units import from_units, to_units
from workprint.analysis.replay.model import FinalFile, Stretch
from workprint.analysis.work import syntax

# Without a file's text, this many characters stand for one name.
CHARS_PER_NAME = 6
# Further copies of a typed line, whatever numbers they hold, are padding.
MOST_COPIES = 2
# One enormous line is data or minified, and weighs no more than a long line of code.
MOST_NAMES = 30

_WITHOUT_DIGITS = re.compile(r"[\d\s]+")


class Line(Struct, gc=False):
    """`weight` counts names and keywords, so long names, spacing and comments add nothing."""

    path: str
    number: int
    text: str
    names: tuple[str, ...]
    weight: int
    # The position of the last event that changed what it does.
    written: int
    # The AI or external text in it, if any.
    taken: Stretch | None
    # It was taken, and the candidate then changed its code.
    corrected: bool = False
    # It was typed, and does not read as code.
    noise: bool = False

    @property
    def own(self) -> bool:
        return self.taken is None or self.corrected


def added_lines(files: dict[str, FinalFile]) -> list[Line]:
    """In the order of files and lines. Starter lines, blank lines and comments are left out."""
    lines: list[Line] = []
    codes: list[str] = []
    everywhere: list[tuple[str, ...]] = []
    untold: list[Line] = []
    for path, file in sorted(files.items()):
        if file.text is None:
            untold += _without_text(path, file)
            continue
        text = to_units(file.text)
        shown, code = text.split("\n"), syntax.code_of(path, text).split("\n")
        names = [tuple(found) for found in map(syntax.NAME.findall, code)]
        everywhere += names
        for index, stretches in _stretches_by_line(shown, file.stretches):
            if names[index] and (line := _line(path, index + 1, shown[index], names[index], stretches)):
                lines.append(line)
                codes.append(code[index])

    used_elsewhere = syntax.recurring(everywhere)
    copies: Counter[str] = Counter()
    for line, code_text in zip(lines, codes, strict=True):
        if line.taken is None:
            line.noise = not syntax.reads_as_code(code_text, line.names, used_elsewhere)
            key = _WITHOUT_DIGITS.sub("", code_text)
            copies[key] += 1
            if copies[key] > MOST_COPIES and not line.noise:
                line.weight = 0
    return lines + untold


def _stretches_by_line(lines: list[str], stretches: list[Stretch]) -> Iterator[tuple[int, list[Stretch]]]:
    """The stretches that give each line something other than blanks."""
    first = 0
    for index, (line, after) in enumerate(zip(lines, accumulate(len(line) + 1 for line in lines), strict=True)):
        start = after - len(line) - 1
        while first < len(stretches) and stretches[first].end <= start:
            first += 1
        found = []
        at = first
        while at < len(stretches) and (stretch := stretches[at]).start < after - 1:
            if stretch.origin != "starter" and line[max(stretch.start - start, 0) : stretch.end - start].strip():
                found.append(stretch)
            at += 1
        if found:
            yield index, found


def _line(path: str, number: int, text: str, names: tuple[str, ...], stretches: list[Stretch]) -> Line | None:
    taken = [stretch for stretch in stretches if stretch.origin in ("ai", "external")]
    typed = [stretch for stretch in stretches if stretch.origin == "typed" and not stretch.cosmetic]
    # A line made wholly by a completion or snippet was still chosen by the candidate.
    writers = taken + typed or [stretch for stretch in stretches if stretch.origin == "tool"]
    if not writers:
        return None
    latest = max(taken, key=lambda stretch: stretch.position, default=None)
    corrected = latest is not None and latest.reworked and any(stretch.position > latest.last for stretch in typed)
    written = max(stretch.last for stretch in writers)
    return Line(path, number, from_units(text), names, min(len(names), MOST_NAMES), written, latest, corrected)


def _without_text(path: str, file: FinalFile) -> Iterator[Line]:
    """Stand-ins for a file of which only the amounts inserted are known."""
    for stretch in file.stretches:
        if stretch.solid and stretch.origin != "starter":
            taken = stretch if stretch.origin in ("ai", "external") else None
            yield Line(path, 0, "", (), -(-stretch.solid // CHARS_PER_NAME), stretch.last, taken)
