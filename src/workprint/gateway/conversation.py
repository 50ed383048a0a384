"""A request and its reply, apart from the wire format that carried them."""

from typing import Any

import msgspec
from msgspec import Struct

# For a provider that reports no usage, and a reply that was cut short. Code and English both come close to it.
BYTES_PER_TOKEN = 4
# Providers bill a token read from their cache at about a tenth, and agents resend their whole history at every step.
CACHED_SHARE = 0.1


class ToolCall(Struct):
    id: str
    name: str
    arguments: Any = ""

    @property
    def parsed(self) -> Any:
        """The arguments as an object. They stay text for a tool that takes text, and in a call that was cut short."""
        try:
            return msgspec.json.decode(self.arguments, type=dict) if isinstance(self.arguments, str) else self.arguments
        except (msgspec.DecodeError, RecursionError):
            return self.arguments

    def text_of(self, *names: str) -> str | None:
        """The first of these arguments that is text."""
        given = parsed if isinstance(parsed := self.parsed, dict) else {}
        return next((given[name] for name in names if isinstance(given.get(name), str)), None)


class ToolResult(Struct):
    call_id: str
    text: str
    failed: bool = False


class Message(Struct):
    role: str
    texts: list[str] = []
    calls: list[ToolCall] = []
    results: list[ToolResult] = []
    id: str | None = None


class Conversation(Struct):
    """What a client sent. Its system prompt is the first message."""

    messages: list[Message]
    offers_tools: bool
    # Where the provider keeps the history, the reply that this request follows.
    follows: str | None = None

    @property
    def news(self) -> list[Message]:
        """What the model has not answered yet. All before it is history, sent again."""
        roles = [message.role for message in reversed(self.messages)]
        return self.messages[len(roles) - roles.index("assistant") :] if "assistant" in roles else self.messages

    @property
    def calls(self) -> dict[str, ToolCall]:
        return {call.id: call for message in self.messages for call in message.calls}


class Draft(Struct):
    """One text or tool call of a reply, in the pieces that have come so far."""

    pieces: list[str] = []
    name: str | None = None
    id: str = ""


class Reply(Struct):
    """A format fills this in as the reply passes."""

    drafts: dict[object, Draft] = {}
    tokens_in: int | None = None
    tokens_out: int | None = None
    finished: bool = False

    def draft(self, place: object) -> Draft:
        return self.drafts.setdefault(place, Draft())

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, ["".join(each.pieces) for each in self.drafts.values() if each.name is None]))

    @property
    def calls(self) -> list[ToolCall]:
        return [ToolCall(each.id, each.name, "".join(each.pieces)) for each in self.drafts.values() if each.name]

    def tokens(self, request_bytes: int) -> int:
        written = sum([len(piece) for each in self.drafts.values() for piece in each.pieces])
        # A stream that was cut short has reported only its first tokens.
        counted = self.finished and self.tokens_out
        read = self.tokens_in or estimated_tokens(request_bytes)
        return read + (counted or max(self.tokens_out or 0, estimated_tokens(written)))


def estimated_tokens(size: int) -> int:
    return -(-size // BYTES_PER_TOKEN)


def charged_input(fresh: int, cached: int) -> int:
    return max(fresh, 0) + round(cached * CACHED_SHARE)


def texts_of(content: Any) -> list[str]:
    """In all three formats, content is a text or a list of parts, of which those with words have `text`."""
    if isinstance(content, list):
        return [text for part in content if isinstance(part, dict) and isinstance(text := part.get("text"), str)]
    return [content] if isinstance(content, str) and content else []
