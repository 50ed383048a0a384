"""Anthropic's messages."""

from typing import Any

import msgspec
from msgspec import Raw, Struct

from workprint.contract.reading import read_json
from workprint.gateway.conversation import (
    ChatMessage,
    ChatRequest,
    Reply,
    ReplyPart,
    ToolCall,
    ToolResult,
    arguments_text,
    texts_of,
)
from workprint.gateway.formats import StreamEventKind, WireFormat, error_body
from workprint.gateway.formats.usage import read_anthropic_usage

# `safeguards` is for Claude Code's auto mode, whose check of each action runs at Anthropic.
_KNOWN_FIELDS = """
    model messages system stream max_tokens stop_sequences temperature top_p top_k tools tool_choice thinking
    output_config output_format metadata cache_control context_management compaction diagnostics safeguards
    service_tier speed mcp_servers container
"""


class _ContentBlock(Struct):
    type: str | None = None
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str = ""
    content: Any = None
    is_error: bool | None = None


class _AnthropicMessage(Struct):
    role: str
    content: str | list[_ContentBlock] = ""


class _AnthropicRequest(Struct):
    messages: list[_AnthropicMessage]
    system: Any = None
    tools: list[Raw] | None = None


class _AnthropicResponse(Struct):
    content: list[_ContentBlock] | None = None
    usage: Any = None
    error: Any = None


class _AnthropicDelta(Struct):
    text: str | None = None
    partial_json: str | None = None


class _AnthropicEvent(Struct):
    type: str
    index: int | None = None
    message: _AnthropicResponse | None = None
    content_block: _ContentBlock | None = None
    delta: _AnthropicDelta | None = None
    usage: Any = None


_decode_event = msgspec.json.Decoder(_AnthropicEvent).decode


def _read_request(body: bytes) -> ChatRequest:
    request = read_json(body, _AnthropicRequest, "The request")
    messages = [ChatMessage("system", texts_of(request.system)), *map(_message, request.messages)]
    # A final assistant message is a prefill: the client wrote it for the model to continue, so it is no reply.
    return ChatRequest(messages[:-1] if messages[-1].role == "assistant" else messages, bool(request.tools))


def _message(sent: _AnthropicMessage) -> ChatMessage:
    message = ChatMessage(sent.role)
    for block in [_ContentBlock("text", sent.content)] if isinstance(sent.content, str) else sent.content:
        if block.type == "text" and block.text:
            message.texts.append(block.text)
        elif block.type == "tool_use":
            message.calls.append(ToolCall(block.id or "", block.name or "", block.input))
        elif block.type == "tool_result":
            text = "\n".join(texts_of(block.content))
            message.results.append(ToolResult(block.tool_use_id, text, bool(block.is_error)))
    return message


def _read_whole(reply: Reply, body: bytes) -> None:
    answer = msgspec.json.decode(body, type=_AnthropicResponse)
    for index, block in enumerate(answer.content or ()):
        _start_block(reply, index, block)
    read_anthropic_usage(reply, answer.usage)
    reply.finished, reply.failed = answer.content is not None, bool(answer.error)


def _read_event(reply: Reply, data: bytes) -> StreamEventKind | None:
    event = _decode_event(data)
    if event.content_block:
        _start_block(reply, event.index, event.content_block)
    elif event.delta and (piece := event.delta.text or event.delta.partial_json):
        part = reply.parts[-1] if event.index is None and reply.parts else reply.part_at(event.index)
        part.pieces.append(piece)
    if event.message:
        read_anthropic_usage(reply, event.message.usage)
        # The opening event counts only the first token or two.
        reply.output_tokens = None
    read_anthropic_usage(reply, event.usage)
    reply.finished |= event.type == "message_stop"
    reply.failed |= event.type == "error"
    return StreamEventKind.LAST if event.type == "message_stop" else None


def _start_block(reply: Reply, index: int | None, block: _ContentBlock) -> None:
    reply.add(ReplyPart(index, [arguments_text(block.input) or block.text or ""], block.name, block.id or ""))


def _error_event(sentence: str) -> bytes:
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
    error_event=_error_event,
)
