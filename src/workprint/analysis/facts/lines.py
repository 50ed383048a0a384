"""Lists the lines that the session added and that are in the final code, each with who wrote it and when."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from workprint.analysis.facts import syntax
from workprint.analysis.facts.provided_lines import ProvidedLines, tokens_by_line
from workprint.analysis.origins.units import from_units
from workprint.analysis.replay.model import FinalFile, Segment, TakenText
from workprint.languages.source import Text

# When only a file's length is known, this many characters are counted as one name.
CHARS_PER_NAME = 6
# A typed line that is repeated more often than this, ignoring digits and spacing, is padding and gets no weight.
MAX_LINE_COPIES = 2
# One enormous line is data or minified, and weighs no more than a long line of code.
MAX_NAMES_PER_LINE = 30

_WITHOUT_DIGITS = re.compile(r"[\d\s]+")


class Line(Struct, gc=False):
    """One added line of code. `weight` counts its names and keywords, so long names and comments add nothing."""

    path: str
    number: int
    text: str
    # Without comments and the contents of strings.
    code: str
    names: tuple[str, ...]
    weight: int
    # The indexes in the timeline of the first event that wrote it, and of the last that changed what it does.
    first_position: int
    last_position: int
    # The AI or external text in it, if any.
    taken: Segment | TakenText | None
    # It was taken, and the candidate then changed code on this very line.
    corrected: bool = False
    # It was typed, and does not read as code.
    noise: bool = False

    @property
    def own(self) -> bool:
        """Whether the line is credited to the candidate."""
        return self.taken is None or self.corrected


def added_lines(
    files: dict[str, FinalFile], provided_texts: Mapping[str, list[tuple[Text, TakenText | None]]]
) -> list[Line]:
    """The added lines in order of file and line, without starter lines, blank lines and comments.

    `provided_texts` has, for each file, its starter and the AI or external texts that were inserted into it.
    """
    lines: list[Line] = []
    names_by_line: list[tuple[str, ...]] = []
    textless: list[Line] = []
    for path, file in sorted(files.items()):
        if file.text is None:
            textless += _without_text(path, file)
            continue
        shown, code = file.source.text.split("\n"), file.source.code().split("\n")
        names = [tuple(found) for found in map(syntax.NAME.findall, code)]
        names_by_line += names
        found = [
            Line(
                path,
                index + 1,
                from_units(shown[index]),
                code[index],
                names[index],
                min(len(names[index]), MAX_NAMES_PER_LINE),
                *authorship,
            )
            for index, segments in _segments_by_line(shown, file.segments)
            if names[index] and (authorship := _authorship(segments))
        ]
        lines += _reattribute_retyped(found, file.source, provided_texts.get(path, []))

    used_elsewhere = syntax.recurring(names_by_line)
    copies: Counter[str] = Counter()
    for line in lines:
        if line.taken is None:
            line.noise = not syntax.reads_as_code(line.code, line.names, used_elsewhere)
            key = _WITHOUT_DIGITS.sub("", line.code)
            copies[key] += 1
            if copies[key] > MAX_LINE_COPIES and not line.noise:
                line.weight = 0
    return lines + textless


def _reattribute_retyped(
    lines: list[Line], source: Text, provided_texts: list[tuple[Text, TakenText | None]]
) -> Iterator[Line]:
    """Gives a line that was deleted and typed again its earlier origin. Retyped starter lines are dropped."""
    own = {line.number for line in lines if line.own}
    if not own or not provided_texts:
        yield from lines
        return
    provided, tokens = ProvidedLines(), tokens_by_line(source)
    for provided_text, provided_by in provided_texts:
        provided.add(tokens_by_line(provided_text), provided_by)
    provided.keep(line for number, line in enumerate(tokens, 1) if number not in own)
    for line in lines:
        is_retyped, provided_by = (
            provided.claim(tokens[line.number - 1], line.last_position) if line.own else (False, None)
        )
        if provided_by:
            yield replace(
                line,
                first_position=provided_by.position,
                last_position=provided_by.last_position,
                taken=provided_by,
                corrected=False,
            )
        elif not is_retyped:
            yield line


def _segments_by_line(lines: list[str], segments: list[Segment]) -> Iterator[tuple[int, list[Segment]]]:
    """The segments that give each line something other than blanks."""
    first = 0
    for index, (line, after) in enumerate(zip(lines, accumulate(len(line) + 1 for line in lines), strict=True)):
        start = after - len(line) - 1
        while first < len(segments) and segments[first].end <= start:
            first += 1
        found = []
        at = first
        while at < len(segments) and (segment := segments[at]).start < after - 1:
            if segment.origin != "starter" and line[max(segment.start - start, 0) : segment.end - start].strip():
                found.append(segment)
            at += 1
        if found:
            yield index, found


def _authorship(segments: list[Segment]) -> tuple[int, int, Segment | None, bool] | None:
    """A line's `first_position`, `last_position`, `taken` and `corrected`, or None if no code in it is new."""
    if len(segments) == 1 and (only := segments[0]).origin == "typed":
        return None if only.cosmetic else (only.position, only.last_position, None, False)
    taken = [segment for segment in segments if segment.origin in ("ai", "external")]
    typed = [segment for segment in segments if segment.origin == "typed" and not segment.cosmetic]
    # A line made wholly by a completion or snippet was still chosen by the candidate.
    writers = taken + typed or [segment for segment in segments if segment.origin == "tool"]
    if not writers:
        return None
    latest = max(taken, key=lambda segment: segment.position, default=None)
    corrected = (
        latest is not None and latest.reworked and any(segment.position > latest.last_position for segment in typed)
    )
    first_position = latest.position if latest else min(segment.position for segment in writers)
    return first_position, max(segment.last_position for segment in writers), latest, corrected


def _without_text(path: str, file: FinalFile) -> Iterator[Line]:
    """Placeholder lines for a file of which only the number of inserted characters is known."""
    for segment in file.segments:
        if segment.nonblank_chars and segment.origin != "starter":
            taken = segment if segment.origin in ("ai", "external") else None
            weight = math.ceil(segment.nonblank_chars / CHARS_PER_NAME)
            yield Line(path, 0, "", "", (), weight, segment.position, segment.last_position, taken)
