"""Anthropic's messages."""

from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from workprint.contract.reading import read_json
from workprint.gateway.conversation import (
    Conversation,
    Draft,
    Message,
    Reply,
    ToolCall,
    ToolResult,
    charged_input,
    texts_of,
)
from workprint.gateway.formats import Mark, TokenCount, WireFormat, error_body


class _Block(Struct):
    type: str = ""
    text: str | None = None
    id: str = ""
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


class _Usage(Struct):
    input_tokens: TokenCount | None = None
    cache_creation_input_tokens: TokenCount | None = None
    cache_read_input_tokens: TokenCount | None = None
    output_tokens: TokenCount | None = None


class _Answer(Struct):
    content: list[_Block] = []
    usage: _Usage | None = None


class _Delta(Struct):
    text: str | None = None
    partial_json: str | None = None


class _Event(Struct):
    type: str
    index: int = 0
    message: _Answer = field(default_factory=_Answer)
    content_block: _Block | None = None
    delta: _Delta = field(default_factory=_Delta)
    usage: _Usage | None = None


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
            message.calls.append(ToolCall(block.id, block.name or "", block.input))
        elif block.type == "tool_result":
            text = "\n".join(texts_of(block.content))
            message.results.append(ToolResult(block.tool_use_id, text, bool(block.is_error)))
    return message


def _read_whole(reply: Reply, body: bytes) -> None:
    answer = msgspec.json.decode(body, type=_Answer)
    for index, block in enumerate(answer.content):
        _begin(reply, index, block)
    _count(reply, answer.usage)
    reply.finished = True


def _read_event(reply: Reply, data: bytes) -> Mark | None:
    event = _decode_event(data)
    if event.content_block:
        _begin(reply, event.index, event.content_block)
    elif piece := event.delta.text or event.delta.partial_json:
        reply.draft(event.index).pieces.append(piece)
    _count(reply, event.usage or event.message.usage)
    reply.finished |= event.type == "message_stop"
    return Mark.LAST if event.type == "message_stop" else None


def _begin(reply: Reply, index: int, block: _Block) -> None:
    text = msgspec.json.encode(block.input).decode() if block.input else block.text or ""
    reply.drafts[index] = Draft([text], block.name, block.id)


def _count(reply: Reply, usage: _Usage | None) -> None:
    """The counts are running totals. Those of the input leave out the cache."""
    if usage:
        fresh = (usage.input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
        reply.tokens_in = max(reply.tokens_in or 0, charged_input(fresh, usage.cache_read_input_tokens or 0))
        reply.tokens_out = reply.tokens_out if usage.output_tokens is None else usage.output_tokens


def _failure(sentence: str) -> bytes:
    return b"event: error\ndata: %b\n\n" % msgspec.json.encode(error_body("api_error", sentence))


MESSAGES = WireFormat("anthropic", "messages", _read_request, _read_whole, _read_event, _failure)
