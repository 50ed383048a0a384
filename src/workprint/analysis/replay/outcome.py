"""Runs the replay and builds its result: each file's final text and origins, and all AI and external insertions."""

from collections import Counter
from typing import get_args

from workprint.analysis.origins import segments
from workprint.analysis.origins.characters import STARTER, CharTable
from workprint.analysis.origins.passages import Passage
from workprint.analysis.origins.retyping import mark_retyping
from workprint.analysis.origins.tokens import without_whitespace
from workprint.analysis.origins.units import from_units
from workprint.analysis.replay.model import FinalFile, Replay, Segment, TakenText
from workprint.analysis.replay.workspace import Workspace, sha256
from workprint.analysis.timeline import Timeline
from workprint.contract.results import FileResult, Origin
from workprint.languages.source import SourceFile


def replay(timeline: Timeline) -> Replay:
    workspace = Workspace(timeline)
    workspace.run()
    editor, char_table = workspace.editor, workspace.editor.char_table
    passages = {path: workspace.files[path].document.passage() for path in sorted(workspace.files)}
    sources = {path: SourceFile(path, passage.text) for path, passage in passages.items()}
    discarded = [(SourceFile(path, passage.text), passage) for path, passage in editor.discarded]
    mark_retyping(editor.tracer, [*zip(sources.values(), passages.values(), strict=True), *discarded])
    if len(char_table.marks) > STARTER + 1:
        for passage in passages.values():
            segments.indent_with_lines(char_table, passage)

    surviving: Counter[int] = Counter()
    reworked: Counter[int] = Counter()
    files = {
        path: _final_file(workspace, sources[path], passage, char_table, surviving, reworked)
        for path, passage in passages.items()
    }
    taken_texts = [
        TakenText(
            position=mark.position,
            last_position=editor.tracer.finished.get(number, mark.position),
            ms=timeline.ms[mark.position],
            path=mark.path,
            origin=mark.origin,
            via=mark.via,
            response_id=mark.response_id,
            source_position=mark.source,
            probable=mark.probable,
            chars=chars,
            surviving=min(chars, surviving[number]),
            reworked=reworked[number],
        )
        for number, chars in editor.tracer.arrived.items()
        if (mark := char_table.marks[number]).position is not None
    ]
    return Replay(
        files=files,
        edits=editor.edits,
        pastes=workspace.pastes,
        taken_texts=sorted(taken_texts, key=lambda taken_text: taken_text.position),
        versions=workspace.versions,
        starters=workspace.starters,
        unread_paths=_unread_paths(timeline, files),
        drifts=editor.drifts,
        round_trips=editor.earlier_texts.round_trips,
        ignored_files=len(workspace.ignored),
        history=editor.history,
        char_table=char_table,
    )


def _unread_paths(timeline: Timeline, files: dict[str, FinalFile]) -> set[str]:
    events = timeline.events
    listed = {path for at in timeline.of("ide.workspace.opened") for path in events[at].payload.files or ()}
    gone = {events[at].path for at in timeline.of("ide.file.deleted", "ide.file.renamed")}
    return (listed - gone - files.keys()) | {path for path, file in files.items() if file.text is None}


def _final_file(
    workspace: Workspace,
    source: SourceFile,
    passage: Passage,
    char_table: CharTable,
    surviving: Counter[int],
    reworked: Counter[int],
) -> FinalFile:
    file = workspace.files[source.path]
    text, inserted_at, all_ids = passage.text, char_table.inserted_at, passage.char_ids.tolist()
    runs = segments.mark_runs(char_table, all_ids)
    lines = list(segments.by_line(text, runs))
    cosmetic, changed = segments.edits_to_taken_text(source, lines) if file.text_is_known else (set(), {})
    reworked.update(changed)

    found = []
    chars: dict[Origin, int] = dict.fromkeys(get_args(Origin), 0)

    def add(start: int, end: int, number: int, first: int, last: int, nonblank_chars: int) -> None:
        mark = char_table.marks[number]
        chars[mark.origin] += end - start
        surviving[number] += end - start
        judged = (mark.origin, mark.via, mark.response_id, mark.probable)
        found.append(
            Segment(start, end, *judged, first, last, mark.source, nonblank_chars, number in changed, start in cosmetic)
        )

    for start, end, number in lines:
        # Ids are mostly in order already, which makes sorting quicker than finding the least and the greatest.
        char_ids = sorted(all_ids[start:end])
        add(
            start,
            end,
            number,
            inserted_at[char_ids[0]],
            inserted_at[char_ids[-1]],
            len(without_whitespace(text[start:end])),
        )
    for start, end, counted in workspace.offsetless.counted_ranges(file):
        add(start, end, counted.mark, counted.position, counted.last_position, counted.size)

    result = FileResult(
        sha256=sha256(text) if file.text_is_known else file.saved_sha256,
        replay="unavailable" if file.lacks_offsets else "drifted" if file.drifted else "exact",
        chars_by_origin=chars,
        spans=segments.spans(char_table, runs) if file.text_is_known else [],
    )
    return FinalFile(from_units(text) if file.text_is_known else None, result, file.language_id, found, source)
