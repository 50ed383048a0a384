"""One line's past and future: where it came from, what was done to it, and whether it was run."""

import functools
from bisect import bisect_left
from collections import Counter
from itertools import groupby

from msgspec import Struct

from workprint.analysis.evidence.activity import tool_calls
from workprint.analysis.evidence.citations import Citation, Citations
from workprint.analysis.origins.draft import Passage
from workprint.analysis.origins.ledger import Mark
from workprint.analysis.origins.units import from_units
from workprint.analysis.replay.playback import files_at
from workprint.analysis.work import Work
from workprint.analysis.work.runs import Run
from workprint.contract.errors import NotFound
from workprint.contract.results import Origin

# What a reviewer most wants to hear about a line with several origins.
_INTEREST: tuple[Origin, ...] = ("ai", "external", "typed", "tool", "starter")


class Part(Struct):
    origin: Origin
    text: str


class Outcome(Struct):
    ms: int
    run: Run


class LineHistory(Struct):
    parts: list[Part]
    # Of the most telling part.
    mark: Mark
    arrival: Citation
    # The response or the copy from a page that it came from, and the prompt that the response answered.
    source: Citation | None
    prompt: Citation | None
    tool_calls: list[str]
    # The line when that part arrived, if it was taken and reads otherwise now.
    at_first: str | None
    # The line when the session ended. None if it was deleted.
    at_last: str | None
    # The first run of it as it stands and, if that was not the candidate's own passing run, the first such.
    runs: list[Outcome]
    may_have_run_unseen: bool

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)


def line_history(work: Work, citations: Citations, path: str, number: int, ms: float) -> LineHistory:
    """`number` counts from 1 in the file as it stood at `ms`."""
    timeline, ledger = work.timeline, work.replay.ledger
    passage = files_at(timeline, work.replay, ms).get(path)
    lines = passage.text.split("\n") if passage else []
    if passage is None or not 1 <= number <= len(lines) or not lines[number - 1].strip():
        raise NotFound("There is no code on that line at that moment.")
    text = lines[number - 1].rstrip("\r")
    start = sum(map(len, lines[: number - 1])) + number - 1
    atoms = passage.atoms[start : start + len(text)]
    marks = [ledger.marks[ledger.marked[atom]] for atom in atoms]
    solid = {atom: mark for atom, mark, unit in zip(atoms, marks, text, strict=True) if not unit.isspace()}

    amounts = Counter(solid.values())
    mark = min(amounts, key=lambda mark: (_INTEREST.index(mark.origin), -amounts[mark]))
    telling = [atom for atom in solid if solid[atom] == mark]
    arrived = max(ledger.born[atom] for atom in telling)
    at_first = _line_at(work, timeline.ms[arrived], telling) if mark.origin in ("ai", "external") else None
    return LineHistory(
        parts=[
            Part(origin, from_units("".join(unit for _, unit in same)))
            for origin, same in groupby(zip(marks, text, strict=True), lambda pair: pair[0].origin)
        ],
        mark=mark,
        arrival=citations.at(arrived),
        source=None if mark.source is None else citations.at(mark.source),
        prompt=_prompt(work, citations, mark),
        tool_calls=[] if mark.source is None else tool_calls(work.payload(mark.source)),
        at_first=None if at_first == from_units(text) else at_first,
        at_last=_line_at(work, timeline.duration_ms, list(solid)),
        runs=_runs_of(work, path, ms, from_units(text), list(solid)),
        may_have_run_unseen=work.may_have_run_unseen(arrived),
    )


def _prompt(work: Work, citations: Citations, mark: Mark) -> Citation | None:
    for turn in work.conversation.turns:
        ids = {work.payload(at).response_id for at in turn.responses} - {None}
        if mark.origin == "ai" and (mark.source in turn.responses or mark.response_id in ids):
            return citations.at(turn.position)
    return None


def _runs_of(work: Work, path: str, ms: float, text: str, atoms: list[int]) -> list[Outcome]:
    """A run counts only if the line read then as it does at `ms`, spacing aside."""
    times, born = work.timeline.ms, work.replay.ledger.born

    @functools.cache
    def stood_at(position: int) -> bool:
        return (_line_at(work, times[position], atoms) or "").split() == text.split()

    saved = work.saves.saved_at(path, max(born[atom] for atom in atoms))
    runs = [run for run in work.runs if run.position > saved]
    # A deletion adds no atom, so the line may have taken this form only after some of these. Each look is a replay.
    earlier = sum(times[run.position] <= ms for run in runs)
    runs = runs[bisect_left(runs, True, hi=earlier, key=lambda run: stood_at(run.position)) :]
    passing = [run for run in runs if run.passed and not run.by_agent]
    chosen = {run.position: run for run in (*runs[:1], *passing[:1])}
    return [Outcome(round(times[run.end]), run) for position, run in chosen.items() if stood_at(position)]


def _line_at(work: Work, ms: float, atoms: list[int]) -> str | None:
    """The line, in any file, that holds most of these atoms at that time."""
    wanted = set(atoms)
    holding: Counter[str] = Counter()
    for passage in files_at(work.timeline, work.replay, ms).values():
        if not wanted.isdisjoint(passage.atoms):
            holding |= _lines_holding(passage, wanted)
    return from_units(holding.most_common(1)[0][0].rstrip("\r")) if holding else None


def _lines_holding(passage: Passage, wanted: set[int]) -> Counter[str]:
    holding: Counter[str] = Counter()
    start = 0
    for line in passage.text.split("\n"):
        if held := len(wanted.intersection(passage.atoms[start : start + len(line)])):
            holding[line] = max(holding[line], held)
        start += len(line) + 1
    return holding
