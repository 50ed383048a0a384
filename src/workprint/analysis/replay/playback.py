"""Turns a replay into the steps that the review page plays, and gives any file's text and origins at any time."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from workprint.analysis.origins.characters import id_array
from workprint.analysis.origins.passages import Passage
from workprint.analysis.origins.segments import mark_runs, spans
from workprint.analysis.origins.units import from_units, to_units
from workprint.analysis.replay.document import Document
from workprint.analysis.replay.model import Keystrokes, Rename, Replay, Splice
from workprint.analysis.replay.turns import PROMPTS
from workprint.analysis.timeline import Timeline
from workprint.contract.events import Change, Event
from workprint.contract.results import Origin, Span, Via


class PlaybackMark(Struct, frozen=True):
    """How some text is coloured, and the response or copy from a page that it came from."""

    origin: Origin
    via: Via | None
    response_id: str | None
    probable: bool
    source_event_id: str | None


class Step(Struct, array_like=True, gc=False):
    """At `offset`, `deleted` UTF-16 units are replaced by `text`. An offset of -1 removes the file."""

    ms: int
    # The index of its event in the timeline.
    position: int
    path: int
    offset: int
    deleted: int
    text: str
    # The origins of `text`, as a flat list of pairs: a length, then an index into the script's `marks`.
    runs: list[int]


class PlaybackScript(Struct):
    """A step's `path` and the marks in its `runs` are indexes into `paths` and `marks`."""

    duration_ms: int
    paths: list[str]
    marks: list[PlaybackMark]
    steps: list[Step]


class FileState(Struct):
    text: str
    spans: list[Span]


class Provenance(Struct):
    """Part of a line: `event` inserted it, from `source`, which is a response to `prompt` or a copy from a page."""

    start: int
    end: int
    origin: Origin
    via: Via | None
    probable: bool
    response_id: str | None
    ms: float
    event: Event
    source: Event | None
    prompt: Event | None


def playback(timeline: Timeline, replayed: Replay) -> PlaybackScript:
    char_table, marked = replayed.char_table, replayed.char_table.marked
    shown_marks: dict[PlaybackMark, int] = {}
    shown_index = []
    for mark in char_table.marks:
        source = None if mark.source is None else timeline.events[mark.source].event_id
        shown = PlaybackMark(mark.origin, mark.via, mark.response_id, mark.probable, source)
        shown_index.append(shown_marks.setdefault(shown, len(shown_marks)))

    paths: dict[str, int] = {}
    steps = []
    for splice in _splices(timeline, replayed):
        if len(splice.char_ids) == 1:
            runs = [1, shown_index[marked[splice.char_ids[0]]]]
        else:
            runs = [
                n
                for start, end, mark in mark_runs(char_table, splice.char_ids)
                for n in (end - start, shown_index[mark])
            ]
        path, ms = paths.setdefault(splice.path, len(paths)), round(timeline.ms[splice.position])
        steps.append(Step(ms, splice.position, path, splice.offset, splice.deleted, from_units(splice.text), runs))
    return PlaybackScript(round(timeline.duration_ms), list(paths), list(shown_marks), steps)


def text_at(timeline: Timeline, replayed: Replay, ms: float) -> dict[str, FileState]:
    """Every file as it stood at that time."""
    return {
        path: FileState(
            from_units(passage.text), spans(replayed.char_table, mark_runs(replayed.char_table, passage.char_ids))
        )
        for path, passage in files_at(timeline, replayed, ms).items()
    }


def explain(timeline: Timeline, replayed: Replay, path: str, line: int, ms: float | None = None) -> list[Provenance]:
    """Where each part of a line came from. Lines count from 1, and without `ms` the text is the final one."""
    passage = files_at(timeline, replayed, timeline.duration_ms if ms is None else ms).get(path)
    lines = passage.text.split("\n") if passage else []
    if passage is None or not 1 <= line <= len(lines):
        return []
    offset = sum(map(len, lines[: line - 1])) + line - 1
    char_ids = passage.char_ids[offset : offset + max(1, len(lines[line - 1]))]
    found = []
    for start, end, number in mark_runs(replayed.char_table, char_ids):
        mark, position = replayed.char_table.marks[number], replayed.char_table.inserted_at[min(char_ids[start:end])]
        found.append(
            Provenance(
                start=offset + start,
                end=offset + end,
                origin=mark.origin,
                via=mark.via,
                probable=mark.probable,
                response_id=mark.response_id,
                ms=timeline.ms[position],
                event=timeline.events[position],
                source=None if mark.source is None else timeline.events[mark.source],
                prompt=_prompt(timeline, mark.source) if mark.origin == "ai" and mark.source is not None else None,
            )
        )
    return found


def _prompt(timeline: Timeline, response: int) -> Event | None:
    prompt_id = timeline.events[response].payload.prompt_id
    earlier = (timeline.events[position] for position in reversed(timeline.of(*PROMPTS)) if position < response)
    return next((event for event in earlier if prompt_id in (None, event.payload.prompt_id)), None)


def _splices(timeline: Timeline, replayed: Replay) -> Iterator[Splice]:
    """The history as splices. A rename becomes a removal and an insertion, so texts are tracked if there is one."""
    renames = any(isinstance(entry, Rename) for entry in replayed.history)
    documents: defaultdict[str, Document] = defaultdict(Document)
    for entry in each_change(timeline, replayed):
        if isinstance(entry, Rename):
            documents[entry.to] = documents.pop(entry.path, Document())
            passage = documents[entry.to].passage()
            yield Splice(entry.position, entry.path, -1, 0, "", id_array())
            yield Splice(entry.position, entry.to, 0, 0, passage.text, passage.char_ids)
        else:
            if renames:
                _apply(documents, entry)
            yield entry


def _apply(documents: defaultdict[str, Document], splice: Splice) -> None:
    if splice.offset < 0:
        documents.pop(splice.path, None)
    else:
        documents[splice.path].splice(splice.offset, splice.deleted, splice.text, splice.char_ids)


def each_change(timeline: Timeline, replayed: Replay) -> Iterator[Splice | Rename]:
    """The history with each keystroke on its own."""
    for entry in replayed.history:
        if not isinstance(entry, Keystrokes):
            yield entry
            continue
        char_id = entry.char_id
        for position in range(entry.first, entry.end):
            payload = timeline.events[position].payload
            if payload.changes:
                change = payload.changes[0]
            elif payload.inserted_text:
                change = Change(entry.appended_at + char_id - entry.char_id, 0, payload.inserted_text)
            else:
                continue
            text = to_units(change.text)
            char_ids = id_array(range(char_id, char_id := char_id + len(text)))
            yield Splice(position, entry.path, change.offset, change.deleted, text, char_ids)


def files_at(timeline: Timeline, replayed: Replay, ms: float) -> dict[str, Passage]:
    # The script's times are whole milliseconds, and asking for one of them must include its step.
    end = bisect_right(timeline.ms, ms + 0.5)
    documents: defaultdict[str, Document] = defaultdict(Document)
    for splice in _splices(timeline, replayed):
        if splice.position >= end:
            break
        _apply(documents, splice)
    return {path: document.passage() for path, document in documents.items()}
