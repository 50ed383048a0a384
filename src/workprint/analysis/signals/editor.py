"""What was done in the editor."""

from workprint.analysis.replay.edits import EditKind
from workprint.analysis.signals.registry import Category, Reading, count, count_of_runs, mean, positions, ratio
from workprint.analysis.work import Work

EDITOR = Category("IDE Interaction", "ide")


@EDITOR.signal("direct", "edits")
def total_insert_events(work: Work) -> Reading:
    """Edits that put text into a file, by any means."""
    return Reading(work.replay.edits.insertions, work.replay.edits.inserting())


@EDITOR.signal("direct", "edits")
def total_delete_events(work: Work) -> Reading:
    """Edits that took text out of a file. Replacing text counts here and as an insert."""
    return Reading(work.replay.edits.deletions, work.replay.edits.deleting())


@EDITOR.signal("controlled-only", "copies")
def total_copy_events(work: Work) -> Reading:
    """Copies and cuts in the editor."""
    copies = work.timeline.of("ide.clipboard.copy")
    return Reading(len(copies), copies)


@EDITOR.signal("controlled-only", "pastes")
def total_paste_events(work: Work) -> Reading:
    """Pastes into the workspace, from anywhere. One reported both as a paste and as an edit counts once."""
    return count(work.replay.pastes)


@EDITOR.signal("derived", "characters")
def avg_paste_length(work: Work) -> Reading | None:
    """The mean length of a paste."""
    return mean([paste.chars for paste in work.replay.pastes], positions(work.replay.pastes))


@EDITOR.signal("derived", "characters")
def max_paste_length(work: Work) -> Reading | None:
    """The length of the longest paste."""
    longest = max(work.replay.pastes, key=lambda paste: paste.chars, default=None)
    return None if longest is None else Reading(longest.chars, [longest.position])


@EDITOR.signal("derived", "ratio")
def paste_to_insert_ratio(work: Work) -> Reading | None:
    """Pastes, divided by edits that put text in."""
    return ratio(len(work.replay.pastes), work.replay.edits.insertions, positions(work.replay.pastes))


@EDITOR.signal("direct", "edits")
def undo_events(work: Work) -> Reading:
    """Uses of Undo. One reported both as a command and as an edit counts once."""
    return _uses(work, "undo")


@EDITOR.signal("direct", "edits")
def redo_events(work: Work) -> Reading:
    """Uses of Redo, counted in the same way."""
    return _uses(work, "redo")


@EDITOR.signal("direct", "runs")
def run_compile_events(work: Work) -> Reading | None:
    """Times the candidate ran, built or tested the code. Other commands, and runs by an agent, are left out."""
    return count_of_runs(work, work.own_runs)


def _uses(work: Work, kind: EditKind) -> Reading:
    commands = [
        position
        for position in work.timeline.of("ide.command.executed")
        if (work.payload(position).command_id or "").lower().endswith(kind)
    ]
    uses = max(work.replay.edits.of(kind), commands, key=len)
    return Reading(len(uses), uses)
