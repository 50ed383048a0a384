"""The wire formats. Each reads what the record and the budget need, and leaves the reply's bytes as they are."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal

from workprint.gateway.conversation import ChatRequest, Reply

Api = Literal["openai", "anthropic"]
Fields = dict[str, Any]


class StreamEventKind(Enum):
    """The events of a stream that the relay must treat specially."""

    LAST = "the client takes the reply as whole once it has this"
    USAGE = "it holds usage and nothing else"


@dataclass(frozen=True)
class WireFormat:
    api: Api
    path: str
    # The fields of a request that may be forwarded, if the task allows them.
    known_fields: frozenset[str]
    # The name of the output limit, given whether the model is served by OpenAI's own API.
    limit_field: Callable[[bool], str]
    # The output limit for a request that sets none.
    default_output_tokens: int
    read_request: Callable[[bytes], ChatRequest]
    read_whole: Callable[[Reply, bytes], None]
    read_event: Callable[[Reply, bytes], StreamEventKind | None]
    # The event that tells a client of a failure in the middle of a stream.
    error_event: Callable[[str], bytes]
    # Changes a streaming request so that its reply reports usage, and says whether it had to.
    ask_for_usage: Callable[[Fields], bool] = field(default=lambda _: False)
    stores_by_default: bool = False


def error_body(kind: str, sentence: str) -> dict[str, object]:
    """One shape that the clients of both providers understand."""
    return {"type": "error", "error": {"type": kind, "code": kind, "message": sentence}}
