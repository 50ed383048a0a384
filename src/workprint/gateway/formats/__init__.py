"""The wire formats. Each reads only what the record needs: the bytes themselves pass through."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import Annotated, Literal

from msgspec import Meta, Raw

from workprint.gateway.conversation import Conversation, Reply

Api = Literal["openai", "anthropic"]
Fields = dict[str, Raw]
TokenCount = Annotated[int, Meta(ge=0, le=2**40)]


class Mark(Enum):
    """What is special about an event of a stream."""

    LAST = "the client takes the reply as whole once it has this"
    USAGE = "it holds usage and nothing else"


@dataclass(frozen=True)
class WireFormat:
    api: Api
    path: str
    read_request: Callable[[bytes], Conversation]
    read_whole: Callable[[Reply, bytes], None]
    read_event: Callable[[Reply, bytes], Mark | None]
    # The event that tells a client of a failure in the middle of a stream.
    failure: Callable[[str], bytes]
    # Changes a streaming request so that its reply reports usage, and says whether it had to.
    ask_for_usage: Callable[[Fields], bool] = field(default=lambda _: False)


def error_body(kind: str, sentence: str) -> dict[str, object]:
    """One shape that the clients of both providers understand."""
    return {"type": "error", "error": {"type": kind, "code": kind, "message": sentence}}
