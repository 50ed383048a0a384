"""The lines of code that the session added and that survive, each with who wrote it and when."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from workprint.analysis.origins.units import from_units
from workprint.analysis.replay.model import FinalFile, Intake, Stretch
from workprint.analysis.work import syntax
from workprint.analysis.work.given import Given, tokens_by_line
from workprint.languages.source import Text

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
    # Without comments and the contents of strings.
    code: str
    names: tuple[str, ...]
    weight: int
    # The positions of the first event that wrote it, and of the last that changed what it does.
    begun: int
    written: int
    # The AI or external text in it, if any.
    taken: Stretch | Intake | None
    # It was taken, and the candidate then changed its code.
    corrected: bool = False
    # It was typed, and does not read as code.
    noise: bool = False

    @property
    def own(self) -> bool:
        return self.taken is None or self.corrected


def added_lines(files: dict[str, FinalFile], givings: Mapping[str, list[tuple[Text, Intake | None]]]) -> list[Line]:
    """In the order of files and lines. Starter lines, blank lines and comments are left out.

    `givings` has the texts that each file was given: its starter, and what was taken into it.
    """
    lines: list[Line] = []
    everywhere: list[tuple[str, ...]] = []
    untold: list[Line] = []
    for path, file in sorted(files.items()):
        if file.text is None:
            untold += _without_text(path, file)
            continue
        shown, code = file.source.text.split("\n"), file.source.code().split("\n")
        names = [tuple(found) for found in map(syntax.NAME.findall, code)]
        everywhere += names
        found = [
            Line(
                path,
                index + 1,
                from_units(shown[index]),
                code[index],
                names[index],
                min(len(names[index]), MOST_NAMES),
                *how,
            )
            for index, stretches in _stretches_by_line(shown, file.stretches)
            if names[index] and (how := _authorship(stretches))
        ]
        lines += _without_put_back(found, file.source, givings.get(path, []))

    used_elsewhere = syntax.recurring(everywhere)
    copies: Counter[str] = Counter()
    for line in lines:
        if line.taken is None:
            line.noise = not syntax.reads_as_code(line.code, line.names, used_elsewhere)
            key = _WITHOUT_DIGITS.sub("", line.code)
            copies[key] += 1
            if copies[key] > MOST_COPIES and not line.noise:
                line.weight = 0
    return lines + untold


def _without_put_back(lines: list[Line], source: Text, givings: list[tuple[Text, Intake | None]]) -> Iterator[Line]:
    """Deleting a line and typing it again leaves it whose it was."""
    own = {line.number for line in lines if line.own}
    if not own or not givings:
        yield from lines
        return
    given, tokens = Given(), tokens_by_line(source)
    for given_text, giver in givings:
        given.add(tokens_by_line(given_text), giver)
    given.keep(line for number, line in enumerate(tokens, 1) if number not in own)
    for line in lines:
        put_back, giver = given.claim(tokens[line.number - 1], line.written) if line.own else (False, None)
        if giver:
            yield replace(line, begun=giver.position, written=giver.last, taken=giver, corrected=False)
        elif not put_back:
            yield line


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


def _authorship(stretches: list[Stretch]) -> tuple[int, int, Stretch | None, bool] | None:
    """A line's `begun`, `written`, `taken` and `corrected`, or None if nothing of substance in it is new."""
    if len(stretches) == 1 and (only := stretches[0]).origin == "typed":
        return None if only.cosmetic else (only.position, only.last, None, False)
    taken = [stretch for stretch in stretches if stretch.origin in ("ai", "external")]
    typed = [stretch for stretch in stretches if stretch.origin == "typed" and not stretch.cosmetic]
    # A line made wholly by a completion or snippet was still chosen by the candidate.
    writers = taken + typed or [stretch for stretch in stretches if stretch.origin == "tool"]
    if not writers:
        return None
    latest = max(taken, key=lambda stretch: stretch.position, default=None)
    corrected = latest is not None and latest.reworked and any(stretch.position > latest.last for stretch in typed)
    begun = latest.position if latest else min(stretch.position for stretch in writers)
    return begun, max(stretch.last for stretch in writers), latest, corrected


def _without_text(path: str, file: FinalFile) -> Iterator[Line]:
    """Stand-ins for a file of which only the amounts inserted are known."""
    for stretch in file.stretches:
        if stretch.solid and stretch.origin != "starter":
            taken = stretch if stretch.origin in ("ai", "external") else None
            yield Line(path, 0, "", "", (), -(-stretch.solid // CHARS_PER_NAME), stretch.position, stretch.last, taken)
