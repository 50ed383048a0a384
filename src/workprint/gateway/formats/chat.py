"""OpenAI's chat completions, which Ollama, vLLM and most other servers speak too."""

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
from workprint.gateway.formats import Fields, StreamEventKind, WireFormat, error_body
from workprint.gateway.formats.usage import read_openai_usage

_KNOWN_FIELDS = """
    model messages stream stream_options n max_tokens max_completion_tokens stop seed response_format verbosity
    temperature top_p top_k min_p frequency_penalty presence_penalty repetition_penalty logit_bias logprobs top_logprobs
    tools tool_choice parallel_tool_calls functions function_call reasoning_effort reasoning thinking
    user safety_identifier prompt_cache_key store service_tier web_search_options
"""


class _Function(Struct):
    name: str | None = None
    arguments: Any = None
    input: str | None = None

    @property
    def text(self) -> str:
        return arguments_text(self.arguments or self.input)


class _CompletionToolCall(Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    custom: _Function | None = None

    @property
    def tool(self) -> _Function:
        return self.function or self.custom or _Function()


class _CompletionMessage(Struct):
    role: str | None = None
    content: Any = None
    refusal: str | None = None
    tool_calls: list[_CompletionToolCall] | None = None
    # The older form of a tool call.
    function_call: _Function | None = None
    tool_call_id: str | None = None


class _CompletionRequest(Struct):
    messages: list[_CompletionMessage]
    tools: list[Raw] | None = None


class _CompletionChoice(Struct):
    index: int | None = None
    message: _CompletionMessage | None = None
    delta: _CompletionMessage | None = None
    finish_reason: str | None = None


class _Completion(Struct):
    choices: list[_CompletionChoice] | None = None
    usage: Any = None
    error: Any = None


_decode = msgspec.json.Decoder(_Completion).decode


def _read_request(body: bytes) -> ChatRequest:
    request = read_json(body, _CompletionRequest, "The request")
    return ChatRequest([_message(each) for each in request.messages], bool(request.tools))


def _message(sent: _CompletionMessage) -> ChatMessage:
    if sent.role == "tool":
        return ChatMessage("tool", results=[ToolResult(sent.tool_call_id or "", "\n".join(texts_of(sent.content)))])
    calls = [ToolCall(call.id or "", call.tool.name or "", call.tool.text) for call in sent.tool_calls or ()]
    return ChatMessage(sent.role or "", texts_of(sent.content), calls)


def _read_whole(reply: Reply, body: bytes) -> None:
    completion = _decode(body)
    # Some servers give no reason for finishing.
    reply.finished = any(choice.message for choice in completion.choices or ())
    _read_completion(reply, completion)


def _read_event(reply: Reply, data: bytes) -> StreamEventKind | None:
    completion = _decode(data)
    _read_completion(reply, completion)
    return StreamEventKind.USAGE if completion.usage and not completion.choices else None


def _read_completion(reply: Reply, completion: _Completion) -> None:
    for position, choice in enumerate(completion.choices or ()):
        number = position if choice.index is None else choice.index
        said = choice.delta or choice.message or _CompletionMessage()
        reply.part_at(number).pieces += texts_of(said.content or said.refusal)
        for call in [
            *(said.tool_calls or ()),
            *([_CompletionToolCall(function=said.function_call)] if said.function_call else ()),
        ]:
            place = (number, call.index)
            part = _continued_call(reply, place, call) if choice.delta else None
            part = part or reply.add(ReplyPart(place))
            part.id, part.name = part.id or call.id or "", part.name or call.tool.name or ""
            part.pieces.append(call.tool.text)
        if choice.finish_reason:
            reply.failed |= choice.finish_reason == "error"
            reply.finished = not reply.failed
            reply.is_unreadable |= not (choice.delta or choice.message or reply.text or reply.calls)
    reply.failed |= bool(completion.error)
    read_openai_usage(reply, completion.usage, "prompt_tokens", "completion_tokens")


def _continued_call(reply: Reply, place: tuple[int, int | None], piece: _CompletionToolCall) -> ReplyPart | None:
    """The call that a streamed piece belongs to, or None if it starts one.

    OpenAI numbers the calls. Other servers give them all one index or none, and may leave out or repeat the ids.
    """
    earlier = [each for each in reversed(reply.parts) if isinstance(each.place, tuple) and each.place[0] == place[0]]
    earlier = [each for each in earlier if piece.index is None or each.place == place]
    part = next((each for each in earlier if piece.id and each.id == piece.id), earlier[0] if earlier else None)
    if part is None:
        return None
    name, text = piece.tool.name, piece.tool.text
    has_other_id = bool(piece.id and part.id and piece.id != part.id)
    if name and part.name and (name != part.name or has_other_id):
        return None
    if text.lstrip().startswith("{") and isinstance(ToolCall("", "", "".join(part.pieces)).parsed, dict):
        # The arguments so far are a whole object, so these are the next call's.
        return reply.add(ReplyPart(place, name=name or part.name))
    return part


def _error_event(sentence: str) -> bytes:
    return b"data: %b\n\n" % msgspec.json.encode(error_body("api_error", sentence))


def _ask_for_usage(fields: Fields) -> bool:
    """Asks for the usage event, because hidden reasoning tokens are reported nowhere else."""
    options = sent if isinstance(sent := fields.get("stream_options"), dict) else {}
    fields["stream_options"] = {**options, "include_usage": True}
    return not options.get("include_usage")


def _limit_field(is_openai: bool) -> str:
    """OpenAI's reasoning models refuse the older name, and Ollama and others ignore the newer one."""
    return "max_completion_tokens" if is_openai else "max_tokens"


CHAT = WireFormat(
    api="openai",
    path="chat/completions",
    known_fields=frozenset(_KNOWN_FIELDS.split()),
    limit_field=_limit_field,
    # The ceiling of GPT-4o, and within that of every later model of OpenAI's.
    default_output_tokens=16_384,
    read_request=_read_request,
    read_whole=_read_whole,
    read_event=_read_event,
    error_event=_error_event,
    ask_for_usage=_ask_for_usage,
)
