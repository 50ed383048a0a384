"""Lists the conversation with the AI, the pages visited and the terminal's commands, for the review page."""

import re
from typing import Literal

import msgspec
from msgspec import Struct

from workprint.analysis.evidence.citations import Citation, Citations
from workprint.analysis.facts import SessionFacts
from workprint.contract.events import Payload
from workprint.languages.reports import without_escapes

_PAGES = ("browser.navigation", "browser.search", "browser.clipboard.copy")
_GAPS = ("ai.capture_partial", "browser.ai.capture_partial", "ide.extensions.active")


class FeedEntry(Struct):
    kind: Literal["prompt", "response", "aside", "page", "gap"]
    cited: Citation
    # For a response: the characters of it that went into the workspace, and what it had an agent do.
    taken: int = 0
    tool_calls: list[str] = []


class TerminalEntry(Struct):
    ms: int
    command: str
    output: str
    exit_code: int | None
    by_agent: bool
    # It ran the code, and that failed. Other exit codes, such as that of Ctrl-C, say nothing about the code.
    failed: bool


def messages(facts: SessionFacts, citations: Citations) -> list[FeedEntry]:
    conversation = facts.conversation
    found = {turn.position: FeedEntry("prompt", citations.at(turn.position)) for turn in conversation.turns}
    for at in conversation.responses:
        taken = sum(taken_text.chars for taken_text in conversation.taken.get(at, ()))
        found[at] = FeedEntry("response", citations.at(at), taken, tool_calls(facts.payload(at)))
    for at in facts.timeline.of("ai.side_response"):
        found[at] = FeedEntry("aside", citations.at(at))
    for at in facts.timeline.of(*_PAGES):
        if not facts.payload(at).redirect:
            found[at] = FeedEntry("page", citations.at(at))
    for at in facts.timeline.of(*_GAPS):
        if facts.payload(at).extensions != []:
            found[at] = FeedEntry("gap", citations.at(at))
    return [found[at] for at in sorted(found)]


def tool_calls(response: Payload) -> list[str]:
    """The response's tool calls as readable JSON. Each is shown whole, because their format differs by provider."""
    shown = (msgspec.json.format(msgspec.json.encode(call), indent=1).decode() for call in response.tool_calls or ())
    return [
        re.sub(r"\\(.)", lambda found: {"n": "\n", '"': '"', "\\": "\\"}.get(found[1], found[0]), call)
        for call in shown
    ]


def commands(facts: SessionFacts) -> list[TerminalEntry]:
    failures = {run.end_position for run in facts.runs if run.passed is False}
    return [
        TerminalEntry(
            round(facts.timeline.ms[each.end]),
            each.payload.command or "",
            without_escapes(each.payload.output or "").rstrip(),
            each.payload.exit_code,
            each.by_agent,
            each.end in failures,
        )
        for each in sorted(facts.terminal.executions, key=lambda execution: execution.end)
        if each.payload.command or each.payload.output
    ]
