"""What went on beside the code: the conversation, the pages visited, and the terminal."""

import re
from typing import Literal

import msgspec
from msgspec import Struct

from workprint.analysis.evidence.citations import Citation, Citations
from workprint.analysis.work import Work
from workprint.analysis.work.runs import tasks
from workprint.contract.events import Payload

_PAGES = ("browser.navigation", "browser.search", "browser.clipboard.copy")
_GAPS = ("ai.capture_partial", "browser.ai.capture_partial", "ide.extensions.active")
# Colours, cursor movements and window titles.
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)?)")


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
    timeline = work.timeline
    return [
        Command(
            round(timeline.ms[end]),
            task.command or "",
            _ESCAPES.sub("", task.output or "").rstrip(),
            task.exit_code,
            timeline.events[end].event_type == "ai.tool_result",
        )
        for _, end, task in sorted(tasks(timeline), key=lambda found: found[1])
        if task.command or task.output
    ]
