"""What went on beside the code: the conversation, the pages visited, and the terminal."""

import re
from typing import Literal

import msgspec
from msgspec import Struct

from workprint.analysis.evidence.citations import Citation, Citations
from workprint.analysis.work import Work
from workprint.contract.events import Payload
from workprint.languages.reports import without_escapes

_PAGES = ("browser.navigation", "browser.search", "browser.clipboard.copy")
_GAPS = ("ai.capture_partial", "browser.ai.capture_partial", "ide.extensions.active")


class Message(Struct):
    kind: Literal["prompt", "response", "aside", "page", "gap"]
    cited: Citation
    # For a response: the characters of it that went into the workspace, and what it had an agent do.
    taken: int = 0
    tool_calls: list[str] = []


class Command(Struct):
    ms: int
    command: str
    output: str
    exit_code: int | None
    by_agent: bool
    # It ran the code, and that failed. Other exit codes, such as that of Ctrl-C, say nothing about the code.
    failed: bool


def messages(work: Work, citations: Citations) -> list[Message]:
    conversation = work.conversation
    found = {turn.position: Message("prompt", citations.at(turn.position)) for turn in conversation.turns}
    for at in conversation.responses:
        taken = sum(intake.chars for intake in conversation.taken.get(at, ()))
        found[at] = Message("response", citations.at(at), taken, tool_calls(work.payload(at)))
    for at in work.timeline.of("ai.side_response"):
        found[at] = Message("aside", citations.at(at))
    for at in work.timeline.of(*_PAGES):
        if not work.payload(at).redirect:
            found[at] = Message("page", citations.at(at))
    for at in work.timeline.of(*_GAPS):
        if work.payload(at).extensions != []:
            found[at] = Message("gap", citations.at(at))
    return [found[at] for at in sorted(found)]


def tool_calls(response: Payload) -> list[str]:
    """Providers give these in shapes of their own, so each is shown whole, with its line breaks as line breaks."""
    shown = (msgspec.json.format(msgspec.json.encode(call), indent=1).decode() for call in response.tool_calls or ())
    return [
        re.sub(r"\\(.)", lambda found: {"n": "\n", '"': '"', "\\": "\\"}.get(found[1], found[0]), call)
        for call in shown
    ]


def commands(work: Work) -> list[Command]:
    failures = {run.end for run in work.runs if run.passed is False}
    return [
        Command(
            round(work.timeline.ms[each.end]),
            each.payload.command or "",
            without_escapes(each.payload.output or "").rstrip(),
            each.payload.exit_code,
            each.by_agent,
            each.end in failures,
        )
        for each in sorted(work.terminal.executions, key=lambda execution: execution.end)
        if each.payload.command or each.payload.output
    ]
