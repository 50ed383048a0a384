"""OpenAI's responses."""

from typing import Any

import msgspec
from msgspec import Raw, Struct

from workprint.contract.errors import BadInput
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
from workprint.gateway.formats.usage import read_openai_usage

_KNOWN_FIELDS = """
    model input instructions stream stream_options max_output_tokens temperature top_p top_logprobs text include
    tools tool_choice parallel_tool_calls max_tool_calls reasoning truncation metadata client_metadata
    user safety_identifier prompt_cache_key store previous_response_id service_tier
"""
_DELTAS = {
    f"response.{name}.delta" for name in ("output_text", "refusal", "function_call_arguments", "custom_tool_call_input")
}
_ENDINGS = {"response.completed", "response.incomplete", "response.failed"}


class _ResponsesItem(Struct):
    type: str = "message"
    id: str | None = None
    role: str | None = None
    content: Any = None
    call_id: str | None = None
    name: str | None = None
    # A tool call's input is in one of these four fields, depending on the kind of tool.
    arguments: Any = None
    input: Any = None
    action: Any = None
    operation: Any = None
    output: Any = None

    @property
    def call(self) -> ToolCall | None:
        if not self.type.endswith("_call"):
            return None
        given = self.arguments or self.input or self.action or self.operation or ""
        return ToolCall(self.call_id or self.id or "", self.name or self.type.removesuffix("_call"), given)


class _ResponsesRequest(Struct):
    input: str | list[_ResponsesItem] = ""
    instructions: Any = None
    tools: list[Raw] | None = None
    previous_response_id: str | None = None
    background: bool | None = None


class _ResponseObject(Struct):
    id: Any = None
    status: str | None = None
    output: list[_ResponsesItem] | None = None
    usage: Any = None
    error: Any = None


class _ResponsesEvent(Struct):
    type: str
    output_index: int | None = None
    item_id: str | None = None
    item: _ResponsesItem | None = None
    delta: Any = None
    response: _ResponseObject | None = None


_decode_event = msgspec.json.Decoder(_ResponsesEvent).decode


def _read_request(body: bytes) -> ChatRequest:
    request = read_json(body, _ResponsesRequest, "The request")
    if request.background:
        raise BadInput("An answer made in the background cannot be recorded. Leave `background` out.")
    items = [_ResponsesItem(role="user", content=request.input)] if isinstance(request.input, str) else request.input
    messages = [ChatMessage("system", texts_of(request.instructions)), *map(_message, items)]
    return ChatRequest(messages, bool(request.tools), request.previous_response_id)


def _message(item: _ResponsesItem) -> ChatMessage:
    if call := item.call:
        return ChatMessage("assistant", calls=[call])
    if item.type.endswith("_call_output"):
        return ChatMessage("tool", results=[ToolResult(item.call_id or "", "\n".join(texts_of(item.output)))])
    if item.type == "compaction":
        # A compaction item replaces the earlier conversation, so what comes before it counts as answered.
        return ChatMessage("assistant")
    return ChatMessage(item.role or "", texts_of(item.content) if item.type == "message" else [], id=item.id)


def _read_whole(reply: Reply, body: bytes) -> None:
    response = msgspec.json.decode(body, type=_ResponseObject)
    _read_response(reply, response)
    reply.failed = response.status == "failed" or bool(response.error)
    reply.finished = response.output is not None and not reply.failed


def _read_event(reply: Reply, data: bytes) -> StreamEventKind | None:
    event = _decode_event(data)
    if event.type in _DELTAS:
        _open_part(reply, event.output_index, event.item_id).pieces += texts_of(event.delta)
    elif event.item and event.type == "response.output_item.added":
        _fill(reply.add(ReplyPart(event.output_index, item_id=event.item.id)), event.item)
    elif event.item:
        part = _open_part(reply, event.output_index, event.item.id)
        _fill(part, event.item)
        part.is_done = True
    elif event.type in _ENDINGS:
        _read_response(reply, event.response or _ResponseObject())
        reply.failed = event.type == "response.failed"
        reply.finished = not reply.failed
        return StreamEventKind.LAST
    reply.failed |= event.type == "error"
    return None


def _open_part(reply: Reply, index: int | None, item_id: str | None) -> ReplyPart:
    """The unfinished item that an event is about. Some servers repeat or leave out the index, and others the id."""
    unfinished = [each for each in reversed(reply.parts) if not each.is_done and index in (None, each.place)]
    same_id = [each for each in unfinished if item_id and each.item_id == item_id]
    return next(iter(same_id + unfinished), None) or reply.add(ReplyPart(index, item_id=item_id))


def _fill(part: ReplyPart, item: _ResponsesItem) -> None:
    if call := item.call:
        part.name, part.id = call.name, call.id
        texts = texts_of(arguments_text(call.arguments))
    else:
        texts = texts_of(item.content) if item.type == "message" else []
    part.pieces = texts or part.pieces


def _read_response(reply: Reply, response: _ResponseObject) -> None:
    read_openai_usage(reply, response.usage, "input_tokens", "output_tokens")
    if not (reply.text or reply.calls):
        for index, item in enumerate(response.output or ()):
            _fill(reply.add(ReplyPart(index)), item)
    if isinstance(response.id, str) and response.id.isprintable():
        reply.provider_id = response.id


def _error_event(sentence: str) -> bytes:
    response = {"status": "failed", "output": [], "error": error_body("server_error", sentence)["error"]}
    event = {"type": "response.failed", "response": response}
    return b"event: response.failed\ndata: %b\n\n" % msgspec.json.encode(event)


RESPONSES = WireFormat(
    api="openai",
    path="responses",
    known_fields=frozenset(_KNOWN_FIELDS.split()),
    limit_field=lambda _: "max_output_tokens",
    # Codex sets no limit, and a model's reasoning counts towards this one.
    default_output_tokens=65_536,
    read_request=_read_request,
    read_whole=_read_whole,
    read_event=_read_event,
    error_event=_error_event,
    stores_by_default=True,
)
