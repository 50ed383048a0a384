"""OpenAI's responses."""

from typing import Any

import msgspec
from msgspec import Raw, Struct

from workprint.contract.errors import BadInput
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

_DELTAS = {
    f"response.{name}.delta" for name in ("output_text", "refusal", "function_call_arguments", "custom_tool_call_input")
}
_ENDINGS = {"response.completed", "response.incomplete", "response.failed"}


class _Item(Struct):
    type: str = "message"
    id: str | None = None
    role: str = ""
    content: Any = None
    call_id: str | None = None
    name: str | None = None
    # Each kind of tool has its own name for what it is given.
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


class _Request(Struct):
    input: str | list[_Item] = ""
    instructions: Any = None
    tools: list[Raw] | None = None
    previous_response_id: str | None = None
    background: bool | None = None


class _Cached(Struct):
    cached_tokens: TokenCount | None = None


class _Usage(Struct):
    input_tokens: TokenCount = 0
    output_tokens: TokenCount = 0
    input_tokens_details: _Cached | None = None


class _Response(Struct):
    status: str | None = None
    output: list[_Item] | None = None
    usage: _Usage | None = None


class _Event(Struct):
    type: str
    output_index: int = 0
    item: _Item | None = None
    delta: Any = None
    response: _Response | None = None


_decode_event = msgspec.json.Decoder(_Event).decode


def _read_request(body: bytes) -> Conversation:
    request = read_json(body, _Request, "The request")
    if request.background:
        raise BadInput("The gateway cannot record a response made in the background. Leave `background` out.")
    items = [_Item(role="user", content=request.input)] if isinstance(request.input, str) else request.input
    messages = [Message("system", texts_of(request.instructions)), *map(_message, items)]
    return Conversation(messages, bool(request.tools), request.previous_response_id)


def _message(item: _Item) -> Message:
    if call := item.call:
        return Message("assistant", calls=[call])
    if item.type.endswith("_call_output"):
        return Message("tool", results=[ToolResult(item.call_id or "", "\n".join(texts_of(item.output)))])
    if item.type == "compaction":
        # It stands for everything that the model said before.
        return Message("assistant")
    return Message(item.role, texts_of(item.content) if item.type == "message" else [], id=item.id)


def _read_whole(reply: Reply, body: bytes) -> None:
    response = msgspec.json.decode(body, type=_Response)
    _end(reply, response)
    reply.finished = response.status != "failed"


def _read_event(reply: Reply, data: bytes) -> Mark | None:
    event = _decode_event(data)
    if event.type in _DELTAS:
        reply.draft(event.output_index).pieces += texts_of(event.delta)
    elif event.item:
        _set(reply, event.output_index, event.item)
    elif event.type in _ENDINGS:
        _end(reply, event.response or _Response())
        reply.finished = event.type != "response.failed"
        return Mark.LAST
    return None


def _set(reply: Reply, index: int, item: _Item) -> None:
    if call := item.call:
        text = call.arguments if isinstance(call.arguments, str) else msgspec.json.encode(call.arguments).decode()
        reply.drafts[index] = Draft([text], call.name, call.id)
    elif item.type == "message" and (texts := texts_of(item.content)):
        reply.drafts[index] = Draft(texts)


def _end(reply: Reply, response: _Response) -> None:
    if not reply.drafts:
        for index, item in enumerate(response.output or ()):
            _set(reply, index, item)
    if usage := response.usage:
        cached = (usage.input_tokens_details or _Cached()).cached_tokens or 0
        reply.tokens_in, reply.tokens_out = charged_input(usage.input_tokens - cached, cached), usage.output_tokens


def _failure(sentence: str) -> bytes:
    response = {"status": "failed", "output": [], "error": error_body("server_error", sentence)["error"]}
    event = {"type": "response.failed", "response": response}
    return b"event: response.failed\ndata: %b\n\n" % msgspec.json.encode(event)


RESPONSES = WireFormat("openai", "responses", _read_request, _read_whole, _read_event, _failure)
