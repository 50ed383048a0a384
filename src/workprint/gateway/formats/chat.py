"""OpenAI's chat completions, which Ollama, vLLM and most other servers speak too."""

from typing import Any

import msgspec
from msgspec import Raw, Struct

from workprint.contract.reading import read_json
from workprint.gateway.conversation import Conversation, Message, Reply, ToolCall, ToolResult, charged_input, texts_of
from workprint.gateway.formats import Fields, Mark, TokenCount, WireFormat, error_body


class _Function(Struct):
    name: str | None = None
    arguments: Any = None
    input: str | None = None

    @property
    def text(self) -> str:
        given = self.arguments or self.input or ""
        return given if isinstance(given, str) else msgspec.json.encode(given).decode()


class _Call(Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    custom: _Function | None = None

    @property
    def tool(self) -> _Function:
        return self.function or self.custom or _Function()


class _Message(Struct):
    role: str | None = None
    content: Any = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None


class _Request(Struct):
    messages: list[_Message]
    tools: list[Raw] | None = None


class _Choice(Struct):
    index: int = 0
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None


class _Cached(Struct):
    cached_tokens: TokenCount | None = None


class _Usage(Struct):
    prompt_tokens: TokenCount = 0
    completion_tokens: TokenCount = 0
    prompt_tokens_details: _Cached | None = None


class _Completion(Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None


_decode = msgspec.json.Decoder(_Completion).decode


def _read_request(body: bytes) -> Conversation:
    request = read_json(body, _Request, "The request")
    return Conversation([_message(each) for each in request.messages], bool(request.tools))


def _message(sent: _Message) -> Message:
    if sent.role == "tool":
        return Message("tool", results=[ToolResult(sent.tool_call_id or "", "\n".join(texts_of(sent.content)))])
    calls = [ToolCall(call.id or "", call.tool.name or "", call.tool.text) for call in sent.tool_calls or ()]
    return Message(sent.role or "", texts_of(sent.content), calls)


def _read_whole(reply: Reply, body: bytes) -> None:
    # Unless it says otherwise: some servers give no reason for finishing.
    reply.finished = True
    _read_event(reply, body)


def _read_event(reply: Reply, data: bytes) -> Mark | None:
    if data == b"[DONE]":
        return Mark.LAST
    completion = _decode(data)
    for choice in completion.choices or ():
        said = choice.delta or choice.message or _Message()
        reply.draft(choice.index).pieces += texts_of(said.content or said.refusal)
        for number, call in enumerate(said.tool_calls or ()):
            # Some servers send each call whole, with an id and no index.
            draft = reply.draft((choice.index, (call.id or number) if call.index is None else call.index))
            draft.id, draft.name = call.id or draft.id, call.tool.name or draft.name or ""
            draft.pieces.append(call.tool.text)
        if choice.finish_reason:
            reply.finished = choice.finish_reason != "error"
    if usage := completion.usage:
        cached = (usage.prompt_tokens_details or _Cached()).cached_tokens or 0
        reply.tokens_in, reply.tokens_out = charged_input(usage.prompt_tokens - cached, cached), usage.completion_tokens
    return Mark.USAGE if usage and not completion.choices else None


def _failure(sentence: str) -> bytes:
    return b"data: %b\n\n" % msgspec.json.encode(error_body("api_error", sentence))


def _ask_for_usage(fields: Fields) -> bool:
    """A model's hidden reasoning shows only in its usage, so an estimate would let it past the budget."""
    sent = read_json(fields.get("stream_options", b"null"), object, "`stream_options`")
    options = sent if isinstance(sent, dict) else {}
    if options.get("include_usage"):
        return False
    fields["stream_options"] = Raw(msgspec.json.encode({**options, "include_usage": True}))
    return True


CHAT = WireFormat("openai", "chat/completions", _read_request, _read_whole, _read_event, _failure, _ask_for_usage)
