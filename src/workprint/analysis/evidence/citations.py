"""Describes an event in plain words for the review page, and says who reported it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from msgspec import Struct

from workprint.analysis.facts import SessionFacts
from workprint.analysis.replay.edits import EditKind
from workprint.analysis.replay.kinds import inserted_texts
from workprint.analysis.wording import duration_text
from workprint.contract.events import Event

# Who reported an event. Only `server` is proof: a candidate's machine or an imported file can say anything.
Witness = Literal["server", "client", "imported", "synthetic"]

_EDITS: dict[EditKind, str] = {
    "typing": "Typed",
    "paste": "Pasted",
    "completion": "Accepted a completion",
    "ai_accept": "Applied an AI's edit",
    "undo": "Undid an edit",
    "redo": "Redid an edit",
    "format": "Formatted",
    "disk": "Changed on disk",
    "bulk": "Added in bulk",
}
_TITLES = {
    "session.started": "The session started",
    "session.heartbeat": "The recorder checked in",
    "session.ended": "The session ended",
    "stream.closed": "A recorder signed off",
    "stream.withheld": "An event could not be delivered",
    "os.focus.changed": "Switched window",
    "os.idle": "Came back after no input",
    "os.suspended": "The machine woke from sleep",
    "ide.workspace.opened": "Opened the workspace",
    "ide.workspace.fetched": "Fetched a starter file",
    "ide.file.created": "Created a file",
    "ide.file.renamed": "Renamed a file",
    "ide.file.deleted": "Deleted a file",
    "ide.document.opened": "Opened a file",
    "ide.document.changed": "Edited",
    "ide.document.saved": "Saved",
    "ide.snapshot": "The editor reported a file's text",
    "ide.clipboard.copy": "Copied",
    "ide.clipboard.paste": "Pasted",
    "ide.diagnostics.changed": "The editor's error count changed",
    "ide.task.started": "Started a command",
    "ide.task.ended": "A command ended",
    "ide.terminal.unobserved": "Used a terminal whose commands could not be recorded",
    "ide.command.executed": "Used an editor command",
    "ide.focus.changed": "Entered or left the editor",
    "ide.extensions.active": "AI extensions were active",
    "ide.ai.accepted": "Accepted an AI's code",
    "browser.navigation": "Opened a page",
    "browser.search": "Searched",
    "browser.clipboard.copy": "Copied from a page",
    "browser.focus.changed": "Entered or left the browser",
    "browser.ai.capture_partial": "Part of this AI conversation could not be read",
    "ai.capture_partial": "The AI's answer to this request could not be read in full",
    "ai.side_response": "The AI answered the agent",
    "ai.tool_result": "The agent ran a command",
    **dict.fromkeys(("ai.prompt", "ide.ai.prompt", "browser.ai.prompt"), "Asked the AI"),
    **dict.fromkeys(("ai.response", "ide.ai.response", "browser.ai.response"), "The AI answered"),
}


class Citation(Struct):
    """`quote` is the candidate's or the AI's text, whole."""

    ms: int
    title: str
    quote: str
    witness: Witness
    event: Event


@dataclass
class Citations:
    facts: SessionFacts
    imported: bool
    # By position: what to quote in place of an edit's own text, where that holds part of a hidden name.
    masked_edits: Mapping[int, str] = field(default_factory=dict)

    def at(self, position: int) -> Citation:
        event = self.facts.timeline.events[position]
        title = _TITLES.get(event.event_type, event.event_type)
        if event.event_type == "ide.document.changed" and (kind := self._edit_kinds.get(position)):
            title = _EDITS[kind]
            if kind == "typing" and not any(inserted_texts(event.payload)) and not event.payload.inserted_chars:
                title = "Deleted"
        elif event.event_type == "ide.task.ended" and event.payload.exit_code is not None:
            passed = self._outcomes.get(position)
            title = {True: "A command succeeded", False: "A command failed", None: title}[passed]
        witness = witness_for(event.event_type, self.witness(event))
        quote = _quote(event)
        if event.event_type == "ide.document.changed":
            quote = self.masked_edits.get(position, quote)
        return Citation(round(self.facts.timeline.ms[position]), title, quote, witness, event)

    def of(self, event_ids: list[str]) -> list[Citation]:
        return [self.at(self._positions[name]) for name in event_ids if name in self._positions]

    def witness(self, event: Event) -> Witness:
        kind, receipt = self.facts.context.kind, self.facts.timeline.receipt(event)
        if kind == "synthetic":
            return "synthetic"
        if self.imported or receipt is None or receipt.writer == "admin":
            return "imported"
        return "server" if receipt.writer == "server" and kind != "supervised" else "client"

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {event.event_id: position for position, event in enumerate(self.facts.timeline.events)}

    @cached_property
    def _outcomes(self) -> dict[int, bool | None]:
        return {run.end_position: run.passed for run in self.facts.runs}

    @cached_property
    def _edit_kinds(self) -> dict[int, EditKind]:
        edits = self.facts.replay.edits
        return {position: edits.kinds.get(index, "typing") for index, position in enumerate(edits.positions)}


def witness_for(event_type: str, writer: Witness) -> Witness:
    """Who an event rests on. The gateway records an agent's run, but its result comes from the candidate's machine."""
    return "client" if (event_type, writer) == ("ai.tool_result", "server") else writer


def _quote(event: Event) -> str:
    said = event.payload
    if seconds := said.idle_seconds or said.seconds:
        return duration_text(seconds)
    if said.errors is not None:
        return f"Errors: {said.errors:,}"
    texts = (
        *(said.prompt_text, said.response_text, said.pasted_text, said.selected_text, said.accepted_text),
        *(said.query, said.url, said.domain, said.command, said.command_id, said.app_name, said.to),
        ", ".join(said.extensions or ()),
        "".join(inserted_texts(said)),
    )
    return next(filter(None, texts), "")
