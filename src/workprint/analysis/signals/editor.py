"""Signals that count actions in the editor: edits, copies, pastes, undo and runs."""

from workprint.analysis.facts import SessionFacts
from workprint.analysis.replay.edits import EditKind
from workprint.analysis.signals.registry import Category, Measurement, count, count_of_runs, mean, positions, ratio

EDITOR = Category("IDE Interaction", "ide")


@EDITOR.signal("direct", "edits")
def total_insert_events(facts: SessionFacts) -> Measurement:
    """Edits that put text into a file, by any means."""
    return Measurement(facts.replay.edits.insertions, facts.replay.edits.inserting())


@EDITOR.signal("direct", "edits")
def total_delete_events(facts: SessionFacts) -> Measurement:
    """Edits that took text out of a file. Replacing text counts here and as an insert."""
    return Measurement(facts.replay.edits.deletions, facts.replay.edits.deleting())


@EDITOR.signal("controlled-only", "copies")
def total_copy_events(facts: SessionFacts) -> Measurement:
    """Copies and cuts in the editor."""
    copies = facts.timeline.of("ide.clipboard.copy")
    return Measurement(len(copies), copies)


@EDITOR.signal("controlled-only", "pastes")
def total_paste_events(facts: SessionFacts) -> Measurement:
    """Pastes into the workspace, from anywhere. One reported both as a paste and as an edit counts once."""
    return count(facts.replay.pastes)


@EDITOR.signal("derived", "characters")
def avg_paste_length(facts: SessionFacts) -> Measurement | None:
    """The mean length of a paste."""
    return mean([paste.chars for paste in facts.replay.pastes], positions(facts.replay.pastes))


@EDITOR.signal("derived", "characters")
def max_paste_length(facts: SessionFacts) -> Measurement | None:
    """The length of the longest paste."""
    longest = max(facts.replay.pastes, key=lambda paste: paste.chars, default=None)
    return None if longest is None else Measurement(longest.chars, [longest.position])


@EDITOR.signal("derived", "ratio")
def paste_to_insert_ratio(facts: SessionFacts) -> Measurement | None:
    """Pastes, divided by edits that put text in."""
    return ratio(len(facts.replay.pastes), facts.replay.edits.insertions, positions(facts.replay.pastes))


@EDITOR.signal("direct", "edits")
def undo_events(facts: SessionFacts) -> Measurement:
    """Uses of Undo. One reported both as a command and as an edit counts once."""
    return _uses(facts, "undo")


@EDITOR.signal("direct", "edits")
def redo_events(facts: SessionFacts) -> Measurement:
    """Uses of Redo, counted in the same way."""
    return _uses(facts, "redo")


@EDITOR.signal("direct", "runs")
def run_compile_events(facts: SessionFacts) -> Measurement | None:
    """Times the candidate ran, built or tested the code. Other commands, and runs by an agent, are left out."""
    return count_of_runs(facts, facts.own_runs)


def _uses(facts: SessionFacts, kind: EditKind) -> Measurement:
    commands = [
        position
        for position in facts.timeline.of("ide.command.executed")
        if (facts.payload(position).command_id or "").lower().endswith(kind)
    ]
    uses = max(facts.replay.edits.of(kind), commands, key=len)
    return Measurement(len(uses), uses)
