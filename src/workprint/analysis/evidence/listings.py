"""The final code, line by line with its origins, for a page that does not replay it."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from workprint.analysis.evidence.lines import LinePart
from workprint.analysis.facts import SessionFacts
from workprint.analysis.origins.units import from_units, to_units
from workprint.contract.results import Origin, Span


class ListedLine(Struct):
    parts: list[LinePart]

    @property
    def origins(self) -> list[Origin]:
        return sorted({part.origin for part in self.parts if part.text.strip()} - {"starter"})


def listings(facts: SessionFacts, mask: Callable[[str], str] = str) -> dict[str, list[ListedLine]]:
    """The source files that the session changed. `mask` sees a whole file, in UTF-16 units, before it is split."""
    return {
        path: list(_lines(mask(to_units(file.text)), file.result.spans))
        for path, file in sorted(facts.sources.items())
        if file.text and any(span.origin != "starter" for span in file.result.spans)
    }


def _lines(units: str, spans: list[Span]) -> Iterator[ListedLine]:
    parts: list[LinePart] = []
    for span in spans:
        for index, piece in enumerate(units[span.start : span.end].split("\n")):
            if index:
                yield ListedLine(parts)
                parts = []
            if piece := piece.rstrip("\r"):
                parts.append(LinePart(span.origin, from_units(piece)))
    if parts:
        yield ListedLine(parts)
