"""Anthropic's messages."""

from typing import Any

import msgspec
from msgspec import Raw, Struct

from workprint.contract.reading import read_json
from workprint.gateway.conversation import (
    Conversation,
    Draft,
    Message,
    Reply,
    ToolCall,
    ToolResult,
    arguments_text,
    texts_of,
)
from workprint.gateway.formats import Mark, WireFormat, error_body
from workprint.gateway.formats.usage import read_anthropic_usage

# `safeguards` is for Claude Code's auto mode, whose check of each action runs at Anthropic.
_KNOWN_FIELDS = """
    model messages system stream max_tokens stop_sequences temperature top_p top_k tools tool_choice thinking
    output_config output_format metadata cache_control context_management compaction diagnostics safeguards
    service_tier speed mcp_servers container
"""


class _Block(Struct):
    type: str | None = None
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str = ""
    content: Any = None
    is_error: bool | None = None


class _Message(Struct):
    role: str
    content: str | list[_Block] = ""


class _Request(Struct):
    messages: list[_Message]
    system: Any = None
    tools: list[Raw] | None = None


class _Answer(Struct):
    content: list[_Block] | None = None
    usage: Any = None
    error: Any = None


class _Delta(Struct):
    text: str | None = None
    partial_json: str | None = None


class _Event(Struct):
    type: str
    index: int | None = None
    message: _Answer | None = None
    content_block: _Block | None = None
    delta: _Delta | None = None
    usage: Any = None


_decode_event = msgspec.json.Decoder(_Event).decode


def _read_request(body: bytes) -> Conversation:
    request = read_json(body, _Request, "The request")
    messages = [Message("system", texts_of(request.system)), *map(_message, request.messages)]
    # A last message in the assistant's name is the start of the reply, which the client has written for the model.
    return Conversation(messages[:-1] if messages[-1].role == "assistant" else messages, bool(request.tools))


def _message(sent: _Message) -> Message:
    message = Message(sent.role)
    for block in [_Block("text", sent.content)] if isinstance(sent.content, str) else sent.content:
        if block.type == "text" and block.text:
            message.texts.append(block.text)
        elif block.type == "tool_use":
            message.calls.append(ToolCall(block.id or "", block.name or "", block.input))
        elif block.type == "tool_result":
            text = "\n".join(texts_of(block.content))
            message.results.append(ToolResult(block.tool_use_id, text, bool(block.is_error)))
    return message


def _read_whole(reply: Reply, body: bytes) -> None:
    answer = msgspec.json.decode(body, type=_Answer)
    for index, block in enumerate(answer.content or ()):
        _start_block(reply, index, block)
    read_anthropic_usage(reply, answer.usage)
    reply.finished, reply.failed = answer.content is not None, bool(answer.error)


def _read_event(reply: Reply, data: bytes) -> Mark | None:
    event = _decode_event(data)
    if event.content_block:
        _start_block(reply, event.index, event.content_block)
    elif event.delta and (piece := event.delta.text or event.delta.partial_json):
        draft = reply.drafts[-1] if event.index is None and reply.drafts else reply.draft_at(event.index)
        draft.pieces.append(piece)
    if event.message:
        read_anthropic_usage(reply, event.message.usage)
        # The opening event counts only the first token or two.
        reply.output_tokens = None
    read_anthropic_usage(reply, event.usage)
    reply.finished |= event.type == "message_stop"
    reply.failed |= event.type == "error"
    return Mark.LAST if event.type == "message_stop" else None


def _start_block(reply: Reply, index: int | None, block: _Block) -> None:
    reply.add(Draft(index, [arguments_text(block.input) or block.text or ""], block.name, block.id or ""))


def _failure(sentence: str) -> bytes:
    return b"event: error\ndata: %b\n\n" % msgspec.json.encode(error_body("api_error", sentence))


MESSAGES = WireFormat(
    api="anthropic",
    path="messages",
    known_fields=frozenset(_KNOWN_FIELDS.split()),
    limit_field=lambda _: "max_tokens",
    default_output_tokens=16_384,
    read_request=_read_request,
    read_whole=_read_whole,
    read_event=_read_event,
    failure=_failure,
)
