"""Reads Codex's requests, as of version 0.177."""

import re
from collections.abc import Iterator, Mapping

import msgspec
from msgspec import Struct

from workprint.gateway.clients.activity import AgentCommand, ClientActivity, UserPrompt
from workprint.gateway.conversation import ChatRequest, ToolCall, ToolResult

TURN_HEADER = "x-codex-turn-metadata"

# Text that Codex adds to user messages: the project's instructions, or anything wrapped in one XML-like element.
_ADDED_BY_CLIENT = re.compile(
    r"# AGENTS\.md instructions|<(skill|[a-z]+(?:_[a-z]+)+)\b.*</\1>\s*\Z|</?image\b", re.DOTALL
)
# These begin a compaction's summary or a side question. User messages before them are history, and not new prompts.
_BOUNDARIES = ("Another language model started to solve this problem", "Side conversation boundary.")

# Newer models write a script that calls the tools.
_SCRIPTED_COMMAND = re.compile(
    r"""\bcmd["']?\s*:\s*(?:String\.raw)?("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)""", re.S
)
_SCRIPTED_RESULT = re.compile(r'\{"chunk_id":(?:[^"{}]|"(?:[^"\\]|\\.)*")*\}')
_POLLED = re.compile(r"""\bsession_id["']?\s*:\s*(\d{1,10})""")
_OUTPUT = "Output:\n"
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d{1,10})$", re.MULTILINE)


class _TurnMetadata(Struct):
    session_id: str = ""
    request_kind: str = "turn"
    thread_source: str = "user"
    turn_trigger: str | None = None


class _CommandOutcome(Struct):
    output: str = ""
    exit_code: int | None = None
    # Set while the command is still running. The model uses it to ask for more of the output.
    session_id: int | None = None


def read(conversation: ChatRequest, headers: Mapping[str, str]) -> ClientActivity | None:
    try:
        turn = msgspec.json.decode(headers[TURN_HEADER], type=_TurnMetadata)
    except (KeyError, msgspec.DecodeError, RecursionError):
        return None
    by_person = "user" in (turn.thread_source, turn.turn_trigger) and turn.thread_source != "subagent"
    is_side = turn.request_kind != "turn" or not (by_person or turn.thread_source == "subagent")
    activity = ClientActivity(
        "codex", turn.session_id, commands=list(_finished_commands(conversation)), is_side=is_side
    )
    if by_person and not is_side:
        for message in conversation.new_messages:
            text = "\n".join([text for text in message.texts if not _ADDED_BY_CLIENT.match(text)])
            if text.startswith(_BOUNDARIES):
                activity.prompts.clear()
            elif text and message.role == "user":
                activity.prompts.append(UserPrompt(text, message.id))
    return activity


def _finished_commands(conversation: ChatRequest) -> Iterator[AgentCommand]:
    """The commands that finished in this request. A long one finishes in a later call than it started in, so the whole
    history is read."""
    new = {result.call_id for message in conversation.new_messages for result in message.results}
    running: dict[int, AgentCommand] = {}
    for call, result in _answered_calls(conversation) if new else ():
        commands = [
            AgentCommand(f"{call.id}/{number}", command, None, "")
            for number, command in enumerate(_command_lines(call))
        ]
        commands = commands or [running.pop(number) for number in _polled(call) if number in running]
        outcomes = _outcomes(result.text) if commands else []
        if outcomes and len(outcomes) != len(commands):
            # The script printed its results in a way of its own, so they cannot be told apart.
            commands = [AgentCommand(call.id, "\n".join([run.command for run in commands]), None, "")]
            outcomes = [_CommandOutcome("\n".join([outcome.output for outcome in outcomes]))]
        for run, outcome in zip(commands, outcomes, strict=False):
            run.exit_code, run.output = outcome.exit_code, run.output + outcome.output
            if outcome.session_id is not None and outcome.exit_code is None:
                running[outcome.session_id] = run
            elif result.call_id in new:
                yield run


def _answered_calls(conversation: ChatRequest) -> Iterator[tuple[ToolCall, ToolResult]]:
    """Pairs each call with its first result only. Otherwise many results with one id would each copy a long command."""
    waiting: dict[str, ToolCall] = {}
    for message in conversation.messages:
        waiting.update((call.id, call) for call in message.calls)
        for result in message.results:
            if _OUTPUT in result.text and (call := waiting.pop(result.call_id, None)):
                yield call, result


def _command_lines(call: ToolCall) -> list[str]:
    if call.name != "exec":
        return list(filter(None, [call.text_of("cmd", "command")]))
    return [_unquoted(literal) for literal in _SCRIPTED_COMMAND.findall(str(call.arguments))]


def _unquoted(literal: str) -> str:
    try:
        return msgspec.json.decode(literal, type=str)
    except msgspec.DecodeError:
        return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), literal[1:-1])


def _polled(call: ToolCall) -> list[int]:
    return [int(number) for number in _POLLED.findall(str(call.arguments))]


def _outcomes(text: str) -> list[_CommandOutcome]:
    """The outcomes in a tool's result. Empty if the command was not allowed to start."""
    head, ran, output = text.partition(_OUTPUT)
    try:
        printed = [msgspec.json.decode(each, type=_CommandOutcome) for each in _SCRIPTED_RESULT.findall(output)]
    except msgspec.DecodeError:
        printed = []
    if printed or not ran or head.startswith("Script failed"):
        return printed
    code, number = _EXIT_CODE.search(head), _RUNNING.search(head)
    return [_CommandOutcome(output, int(code[1]) if code else None, int(number[1]) if number else None)]
