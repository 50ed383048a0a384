"""Runs the replay, and sums up each file's final text and everything that came from outside."""

from collections import Counter
from typing import get_args

from workprint.analysis.origins import stretches
from workprint.analysis.origins.draft import Passage
from workprint.analysis.origins.ledger import STARTER, Ledger
from workprint.analysis.origins.retyping import mark_retyping
from workprint.analysis.origins.tokens import squeeze
from workprint.analysis.origins.units import from_units
from workprint.analysis.replay.editor import File
from workprint.analysis.replay.model import FinalFile, Intake, Replay, Stretch
from workprint.analysis.replay.workspace import Workspace, sha256
from workprint.analysis.timeline import Timeline
from workprint.contract.results import FileResult, Origin
from workprint.languages.source import SourceFile


def replay(timeline: Timeline) -> Replay:
    workspace = Workspace(timeline)
    workspace.run()
    editor, ledger = workspace.editor, workspace.editor.ledger
    passages = {path: workspace.files[path].document.passage() for path in sorted(workspace.files)}
    sources = {path: SourceFile(path, passage.text) for path, passage in passages.items()}
    discarded = [(SourceFile(path, passage.text), passage) for path, passage in editor.discarded]
    mark_retyping(editor.tracer, [*zip(sources.values(), passages.values(), strict=True), *discarded])
    if len(ledger.marks) > STARTER + 1:
        for passage in passages.values():
            stretches.indent_with_lines(ledger, passage)

    surviving: Counter[int] = Counter()
    reworked: Counter[int] = Counter()
    files = {
        path: _final_file(workspace.files[path], sources[path], passage, ledger, surviving, reworked)
        for path, passage in passages.items()
    }
    intakes = [
        Intake(
            position=mark.position,
            last=editor.tracer.finished.get(number, mark.position),
            ms=timeline.ms[mark.position],
            path=mark.path,
            origin=mark.origin,
            via=mark.via,
            response_id=mark.response_id,
            source=mark.source,
            probable=mark.probable,
            chars=chars,
            surviving=min(chars, surviving[number]),
            reworked=reworked[number],
        )
        for number, chars in editor.tracer.arrived.items()
        if (mark := ledger.marks[number]).position is not None
    ]
    return Replay(
        files=files,
        edits=editor.edits,
        pastes=workspace.pastes,
        intakes=sorted(intakes, key=lambda intake: intake.position),
        versions=workspace.versions,
        starters=workspace.starters,
        unread_paths=_unread_paths(timeline, files),
        drifts=editor.drifts,
        round_trips=editor.earlier_texts.round_trips,
        ignored_files=len(workspace.ignored),
        history=editor.history,
        ledger=ledger,
    )


def _unread_paths(timeline: Timeline, files: dict[str, FinalFile]) -> set[str]:
    events = timeline.events
    listed = {path for at in timeline.of("ide.workspace.opened") for path in events[at].payload.files or ()}
    gone = {events[at].path for at in timeline.of("ide.file.deleted", "ide.file.renamed")}
    return (listed - gone - files.keys()) | {path for path, file in files.items() if file.text is None}


def _final_file(
    file: File, source: SourceFile, passage: Passage, ledger: Ledger, surviving: Counter[int], reworked: Counter[int]
) -> FinalFile:
    text, born, all_atoms = passage.text, ledger.born, passage.atoms.tolist()
    runs = stretches.mark_runs(ledger, all_atoms)
    lines = list(stretches.by_line(text, runs))
    cosmetic, changed = stretches.retouches(source, lines) if file.known else (set(), {})
    reworked.update(changed)

    found = []
    chars: dict[Origin, int] = dict.fromkeys(get_args(Origin), 0)

    def add(start: int, end: int, number: int, first: int, last: int, solid: int) -> None:
        mark = ledger.marks[number]
        chars[mark.origin] += end - start
        surviving[number] += end - start
        judged = (mark.origin, mark.via, mark.response_id, mark.probable)
        found.append(
            Stretch(start, end, *judged, first, last, mark.source, solid, number in changed, start in cosmetic)
        )

    for start, end, number in lines:
        # Atoms are mostly in order already, which makes sorting quicker than finding the least and the greatest.
        atoms = sorted(all_atoms[start:end])
        add(start, end, number, born[atoms[0]], born[atoms[-1]], len(squeeze(text[start:end])))
    end = len(text)
    for unread in file.uncounted:
        add(end, end := end + unread.size, unread.mark, unread.position, unread.last, unread.size)

    result = FileResult(
        sha256=sha256(text) if file.known else file.saved_sha256,
        replay="unavailable" if file.blind else "drifted" if file.drifted else "exact",
        chars_by_origin=chars,
        spans=stretches.spans(ledger, runs) if file.known else [],
    )
    return FinalFile(from_units(text) if file.known else None, result, file.language_id, found, source)
