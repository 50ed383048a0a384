"""The history of one line of code: where it came from, how it changed, and whether it was run."""

import functools
from bisect import bisect_left
from collections import Counter
from itertools import groupby

from msgspec import Struct

from workprint.analysis.evidence.activity import tool_calls
from workprint.analysis.evidence.citations import Citation, Citations
from workprint.analysis.facts import SessionFacts
from workprint.analysis.facts.runs import Run
from workprint.analysis.origins.characters import OriginMark
from workprint.analysis.origins.passages import Passage
from workprint.analysis.origins.units import from_units
from workprint.analysis.replay.playback import files_at
from workprint.contract.errors import NotFound
from workprint.contract.results import Origin

# When a line has several origins, its history is about the first of these that it has.
_ORIGIN_PRIORITY: tuple[Origin, ...] = ("ai", "external", "typed", "tool", "starter")


class LinePart(Struct):
    origin: Origin
    text: str


class Outcome(Struct):
    ms: int
    run: Run


class LineHistory(Struct):
    parts: list[LinePart]
    # The mark of the line's main part, chosen by `_ORIGIN_PRIORITY`.
    mark: OriginMark
    arrival: Citation
    # The response or the copy from a page that it came from, and the prompt that the response answered.
    source: Citation | None
    prompt: Citation | None
    tool_calls: list[str]
    # The line's text when that part was inserted, if it is AI or external text and has changed since.
    at_first: str | None
    # The line when the session ended. None if it was deleted.
    at_last: str | None
    # The first run of the line in this form, and the candidate's first passing run if that is a later one.
    runs: list[Outcome]
    may_have_run_unseen: bool

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)


def line_history(facts: SessionFacts, citations: Citations, path: str, number: int, ms: float) -> LineHistory:
    """The history of line `number`, counting from 1, of the file as it stood at `ms`."""
    timeline, char_table = facts.timeline, facts.replay.char_table
    passage = files_at(timeline, facts.replay, ms).get(path)
    lines = passage.text.split("\n") if passage else []
    if passage is None or not 1 <= number <= len(lines) or not lines[number - 1].strip():
        raise NotFound("There is no code on that line at that moment.")
    text = lines[number - 1].rstrip("\r")
    start = sum(map(len, lines[: number - 1])) + number - 1
    char_ids = passage.char_ids[start : start + len(text)]
    marks = [char_table.marks[char_table.marked[char_id]] for char_id in char_ids]
    nonblank = {char_id: mark for char_id, mark, unit in zip(char_ids, marks, text, strict=True) if not unit.isspace()}

    amounts = Counter(nonblank.values())
    mark = min(amounts, key=lambda mark: (_ORIGIN_PRIORITY.index(mark.origin), -amounts[mark]))
    main_ids = [char_id for char_id in nonblank if nonblank[char_id] == mark]
    arrived = max(char_table.inserted_at[char_id] for char_id in main_ids)
    at_first = _line_at(facts, timeline.ms[arrived], main_ids) if mark.origin in ("ai", "external") else None
    return LineHistory(
        parts=[
            LinePart(origin, from_units("".join(unit for _, unit in same)))
            for origin, same in groupby(zip(marks, text, strict=True), lambda pair: pair[0].origin)
        ],
        mark=mark,
        arrival=citations.at(arrived),
        source=None if mark.source is None else citations.at(mark.source),
        prompt=_prompt(facts, citations, mark),
        tool_calls=[] if mark.source is None else tool_calls(facts.payload(mark.source)),
        at_first=None if at_first == from_units(text) else at_first,
        at_last=_line_at(facts, timeline.duration_ms, list(nonblank)),
        runs=_runs_of(facts, path, ms, from_units(text), list(nonblank)),
        may_have_run_unseen=facts.may_have_run_unseen(arrived),
    )


def _prompt(facts: SessionFacts, citations: Citations, mark: OriginMark) -> Citation | None:
    for turn in facts.conversation.turns:
        ids = {facts.payload(at).response_id for at in turn.responses} - {None}
        if mark.origin == "ai" and (mark.source in turn.responses or mark.response_id in ids):
            return citations.at(turn.position)
    return None


def _runs_of(facts: SessionFacts, path: str, ms: float, text: str, char_ids: list[int]) -> list[Outcome]:
    """The runs to show for a line. One counts only if the line had the same text then as at `ms`, spacing aside."""
    times, inserted_at = facts.timeline.ms, facts.replay.char_table.inserted_at

    @functools.cache
    def had_same_text(position: int) -> bool:
        return (_line_at(facts, times[position], char_ids) or "").split() == text.split()

    saved = facts.saves.saved_at(path, max(inserted_at[char_id] for char_id in char_ids))
    runs = [run for run in facts.runs if run.position > saved]
    # A deletion allocates no id, so the line may have reached this form after some of these runs. Each check replays
    # the session, so bisect.
    earlier = sum(times[run.position] <= ms for run in runs)
    runs = runs[bisect_left(runs, True, hi=earlier, key=lambda run: had_same_text(run.position)) :]
    passing = [run for run in runs if run.passed and not run.by_agent]
    chosen = {run.position: run for run in (*runs[:1], *passing[:1])}
    return [Outcome(round(times[run.end_position]), run) for position, run in chosen.items() if had_same_text(position)]


def _line_at(facts: SessionFacts, ms: float, char_ids: list[int]) -> str | None:
    """The line, in any file, that holds most of these ids at that time."""
    wanted = set(char_ids)
    holding: Counter[str] = Counter()
    for passage in files_at(facts.timeline, facts.replay, ms).values():
        if not wanted.isdisjoint(passage.char_ids):
            holding |= _lines_holding(passage, wanted)
    return from_units(holding.most_common(1)[0][0].rstrip("\r")) if holding else None


def _lines_holding(passage: Passage, wanted: set[int]) -> Counter[str]:
    holding: Counter[str] = Counter()
    start = 0
    for line in passage.text.split("\n"):
        if held := len(wanted.intersection(passage.char_ids[start : start + len(line)])):
            holding[line] = max(holding[line], held)
        start += len(line) + 1
    return holding
