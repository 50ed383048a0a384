"""A chat request and its reply, in one shape for all three wire formats."""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

# Used to estimate tokens when the provider gives no count. Code and English both average about this.
BYTES_PER_TOKEN = 4
# Providers bill a token read from their cache at about a tenth, and agents resend their whole history at every step.
CACHED_SHARE = 0.1


class ToolCall(Struct):
    id: str
    name: str
    arguments: Any = ""

    @property
    def parsed(self) -> Any:
        """The arguments decoded from JSON, or left as text if they are not a JSON object (as in a call cut short)."""
        try:
            return msgspec.json.decode(self.arguments, type=dict) if isinstance(self.arguments, str) else self.arguments
        except (msgspec.DecodeError, RecursionError):
            return self.arguments

    def text_of(self, *names: str) -> str | None:
        """The value of the first named argument that is a string."""
        given = parsed if isinstance(parsed := self.parsed, dict) else {}
        return next((given[name] for name in names if isinstance(given.get(name), str)), None)


class ToolResult(Struct):
    call_id: str
    text: str
    failed: bool = False


class ChatMessage(Struct):
    role: str
    texts: list[str] = []
    calls: list[ToolCall] = []
    results: list[ToolResult] = []
    id: str | None = None


class ChatRequest(Struct):
    """What a client sent. Its system prompt is the first message."""

    messages: list[ChatMessage]
    offers_tools: bool
    # Set when the provider stores the history, so that `messages` holds only what is new.
    previous_response_id: str | None = None

    @property
    def new_messages(self) -> list[ChatMessage]:
        """The messages after the model's last reply. Earlier ones are history that the client is sending again."""
        roles = [message.role for message in reversed(self.messages)]
        return self.messages[len(roles) - roles.index("assistant") :] if "assistant" in roles else self.messages

    @property
    def calls(self) -> dict[str, ToolCall]:
        return {call.id: call for message in self.messages for call in message.calls}


class ReplyPart(Struct):
    """One text or tool call of a reply, in the pieces that have come so far."""

    # Where the provider put it in the reply. Some providers give several parts the same place, or none.
    place: object
    pieces: list[str] = []
    # For a tool call.
    name: str | None = None
    id: str = ""
    # For the responses format: the item's own id, and whether the provider has said that it is done.
    item_id: str | None = None
    is_done: bool = False


class Reply(Struct):
    """What the provider has answered so far. A format fills this in as the reply passes through."""

    parts: list[ReplyPart] = []
    provider_id: str | None = None
    # The provider's counts. Cached tokens are part of the input.
    input_tokens: int | None = None
    cached_tokens: int = 0
    output_tokens: int | None = None
    finished: bool = False
    # The provider ended it with an error.
    failed: bool = False
    # Some of it could not be decoded, so the client may have been sent more than `drafts` holds.
    is_unreadable: bool = False

    def add(self, part: ReplyPart) -> ReplyPart:
        self.parts.append(part)
        return part

    def part_at(self, place: object) -> ReplyPart:
        """The latest part at that place, or a new one."""
        return next((each for each in reversed(self.parts) if each.place == place), None) or self.add(ReplyPart(place))

    def copy(self) -> "Reply":
        return replace(self, parts=[replace(each, pieces=each.pieces[:]) for each in self.parts])

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, ["".join(each.pieces) for each in self.parts if each.name is None]))

    @property
    def calls(self) -> list[ToolCall]:
        calls = [ToolCall(each.id, each.name, "".join(each.pieces)) for each in self.parts if each.name is not None]
        return [call for call in calls if call.name or call.arguments]

    @property
    def charged_input_tokens(self) -> int:
        cached = min(self.cached_tokens, self.input_tokens or 0)
        return (self.input_tokens or 0) - cached + round(cached * CACHED_SHARE)

    def tokens(self, estimated_input: int) -> int:
        """The provider's count, with an estimate for whichever side it did not count."""
        written = estimated_tokens(sum([len(piece) for each in self.parts for piece in each.pieces]))
        counted = self.output_tokens or 0
        # Before the end, a count may be only that of the first few tokens.
        output = counted if counted and self.finished else max(counted, written)
        return (self.charged_input_tokens or estimated_input) + output


def estimated_tokens(size: int) -> int:
    return -(-size // BYTES_PER_TOKEN)


def arguments_text(arguments: Any) -> str:
    """Providers send a tool call's arguments as text or as an object."""
    return arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode() if arguments else ""


def texts_of(content: Any) -> list[str]:
    """The texts in a message's content, which is either a string or a list of parts that may have a `text`."""
    if isinstance(content, list):
        return [text for part in content if isinstance(part, dict) and isinstance(text := part.get("text"), str)]
    return [content] if isinstance(content, str) and content else []
