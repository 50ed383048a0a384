"""Notes for the reviewer about the limits of the record. Unlike flags, they do not affect the verdict."""

from collections.abc import Iterator

from workprint.analysis.facts import SessionFacts
from workprint.analysis.replay.ending import WORKSPACE_SUBMITTED
from workprint.analysis.replay.resent import paths_with_lost_pastes
from workprint.analysis.set_aside import undelivered_edits
from workprint.analysis.timeline import WITHHELD
from workprint.analysis.wording import counted, duration_text, listed


def notes(facts: SessionFacts) -> list[str]:
    return [*_on_trust(facts), *_on_the_ai(facts), *_on_the_recording(facts)]


def _on_trust(facts: SessionFacts) -> Iterator[str]:
    if facts.context.kind == "supervised":
        yield "The server ran under the candidate's own account, so nothing here is proof unless someone watched."
    if facts.context.kind == "synthetic":
        yield "This session was made by a program, as a sample."
    if facts.late.others and not facts.late.changes:
        yield f"{counted(len(facts.late.others), 'event')} reached the server after submission, and changed no file."
    if aside := undelivered_edits(facts.timeline.record):
        yield (
            f"{counted(len(aside), 'edit')} came from a browser or machine after the task had been continued in "
            "another. They were set aside, and are not part of the submitted work."
        )
    if overtime := len(facts.timeline.after_deadline):
        yield f"{counted(overtime, 'event')} from after submission had no part in the score."


def _on_the_ai(facts: SessionFacts) -> Iterator[str]:
    timeline = facts.timeline
    extensions = {name for at in timeline.of("ide.extensions.active") for name in facts.payload(at).extensions or ()}
    if extensions:
        yield f"AI extensions were active, and their chats are not recorded: {listed(sorted(extensions))}."
    if facts.unread_answers:
        yield "Part of an AI conversation in the browser could not be read, so some AI code may show as from outside."
    if unread := len(timeline.of("ai.capture_partial")):
        yield (
            f"{counted(unread, 'answer')} from the AI could not be read, so some AI code may show as from outside. "
            "No later paste is flagged."
        )
    commands = (command for execution in facts.terminal.executions for command in execution.line.commands)
    agents = {command.invocation.program for command in commands if command.kind == "agent"}
    if agents and "ai" not in facts.source_mix:
        yield f"An agent was started, and the gateway saw none of its traffic: {listed(sorted(agents))}."
    on_disk = {
        line.path for line in facts.lines if line.taken and line.taken.origin == "external" and not line.taken.via
    }
    if on_disk:
        yield f"Code that was neither typed, pasted nor in a recorded answer appeared in {listed(sorted(on_disk))}."


def _on_the_recording(facts: SessionFacts) -> Iterator[str]:
    timeline = facts.timeline
    if withheld := len(timeline.of(WITHHELD)):
        yield (
            f"{counted(withheld, 'event')} could not be delivered, as happens when a proxy objects to size or content. "
            "Code that came from there may show as from outside."
        )
    if drifted := [path for path, file in facts.replay.files.items() if file.result.replay == "drifted"]:
        yield f"The replay of {listed(drifted)} once disagreed with the editor, so origins there are less sure."
    snapshots = (timeline.events[at] for at in timeline.of("ide.snapshot"))
    resent = {event.path for event in snapshots if event.payload.resent and event.payload.change_source != "paste"}
    endings = timeline.of(WORKSPACE_SUBMITTED)
    resent |= {drift.path for drift in facts.replay.drifts if drift.position in endings} - paths_with_lost_pastes(
        timeline
    )
    repairs = (drift for drift in facts.replay.drifts if drift.resynced and drift.path in facts.replay.files)
    if recovered := sorted({drift.path for drift in repairs if drift.path in resent}):
        yield (
            f"The recorder lost edits to {listed(recovered)} and sent the text again. "
            "What could not be traced there counts as typed, though it was not seen being typed."
        )
    if unavailable := [path for path, file in facts.replay.files.items() if file.result.replay == "unavailable"]:
        yield f"Edits to {listed(unavailable)} were recorded without their places, so they cannot be replayed."
    if timeline.unclosed and len(timeline.unclosed) < sum(stream.is_client for stream in timeline.streams):
        sources = listed(sorted({stream.source for stream in timeline.unclosed}))
        yield f"A recorder ({sources}) stopped without signing off, as after a crash. Its last moments may be missing."
    if "ide.terminal.unobserved" in timeline.by_type:
        yield "A terminal was used whose commands could not be recorded. Runs there are not measured, and cost nothing."
    if "browser.recording.interrupted" in timeline.by_type:
        yield "The browser's recorder fell silent and the browser was restarted, so some pages may be missing."
    if slept := sum(sleep.length_ms for sleep in timeline.sleeps):
        yield f"The machine slept for {duration_text(slept / 1000)}, which is left out of all times."
