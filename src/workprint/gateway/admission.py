"""Reads a request, checks it against what the session is allowed, and makes the one that the provider will get."""

from collections.abc import Mapping
from dataclasses import dataclass

import msgspec
from msgspec import Struct

from workprint.accounts.principals import Principal
from workprint.contract.errors import BadInput, TooLarge
from workprint.contract.manifests import Label
from workprint.contract.reading import read_json
from workprint.gateway.budget import Budget, TokenRequest
from workprint.gateway.clients import read_client
from workprint.gateway.features import restrict_request
from workprint.gateway.formats import Fields, WireFormat
from workprint.gateway.input_size import InputSize
from workprint.gateway.output_limit import read_output_request, with_output_limit
from workprint.gateway.policy import allowance_of
from workprint.gateway.turn import Turn
from workprint.gateway.upstreams import Upstream
from workprint.sessions.installation import Installation

# Anthropic's own limit. A full context window is about 5 MiB, and the rest is for images.
MAX_REQUEST_BYTES = 32 * 2**20
# Objects and lists. The longest conversation has some ten thousand, and millions of empty ones would fill the memory.
MAX_PARTS = 500_000
# The whole of the largest context window.
MAX_PROMPT_CHARS = 4_000_000


class _Head(Struct):
    """The fields that the gateway acts on in every format."""

    model: Label
    stream: bool | None = None
    previous_response_id: Label | None = None


@dataclass
class Admitted:
    """A request that may go to the provider, once its tokens are reserved."""

    wire: WireFormat
    upstream: Upstream
    fields: Fields
    size: int
    budget: Budget
    tokens: TokenRequest
    turn: Turn
    # The client did not ask for the event that reports usage, and might trip on it.
    hides_usage: bool

    def body(self, max_output_tokens: int) -> bytes:
        limit_field = self.wire.limit_field(self.upstream.is_openai(self.fields["model"]))
        return msgspec.json.encode(with_output_limit(self.fields, limit_field, max_output_tokens))


def admit(
    installation: Installation, principal: Principal, wire: WireFormat, headers: Mapping[str, str], body: bytes
) -> Admitted:
    allowance = allowance_of(installation.db, principal)
    upstream = allowance.upstream(installation.settings, wire.api)
    head, sent = _read_fields(body)
    conversation = wire.read_request(body)
    reading = read_client(conversation, headers)
    if sum([len(words.text) for words in reading.words]) > MAX_PROMPT_CHARS:
        raise TooLarge(f"The prompt is over the limit of {MAX_PROMPT_CHARS:,} characters.")

    fields = restrict_request(sent, wire, allowance.manifest.allowed_ai_features)
    fields["model"] = model = allowance.choose_model(upstream, head.model, is_side=reading.is_side)
    if wire.stores_by_default and "store" not in allowance.manifest.allowed_ai_features:
        fields["store"] = False
    if reading.client == "aider":
        # Aider sends a temperature of 0 to each model that it does not know, and recent models refuse any.
        fields.pop("temperature", None)
    hides_usage = bool(head.stream) and wire.ask_for_usage(fields)

    input_size = InputSize(fields, allowance.session_id)
    tokens = TokenRequest(input_size, read_output_request(fields, wire), fields.get("previous_response_id"))
    turn = Turn(allowance.session_id, upstream.provider, model, conversation, reading, input_size.estimate)
    return Admitted(wire, upstream, fields, len(body), allowance.budget, tokens, turn, hides_usage)


def admit_token_count(
    installation: Installation, principal: Principal, wire: WireFormat, body: bytes
) -> tuple[Upstream, bytes]:
    """Where to send a request to count tokens, and what to send."""
    allowance = allowance_of(installation.db, principal)
    upstream = allowance.upstream(installation.settings, wire.api)
    head, sent = _read_fields(body)
    fields = restrict_request(sent, wire, allowance.manifest.allowed_ai_features)
    fields["model"] = allowance.choose_model(upstream, head.model, is_side=True)
    return upstream, msgspec.json.encode(fields)


def _read_fields(body: bytes) -> tuple[_Head, Fields]:
    """The provider gets these fields written anew, so it cannot read a repeated key otherwise than the gateway did."""
    # A part takes three bytes with its comma, so a shorter body need not be counted.
    if len(body) > 3 * MAX_PARTS and body.count(b"{") + body.count(b"[") > MAX_PARTS:
        raise BadInput(f"The request has over {MAX_PARTS:,} parts. Start a new conversation.")
    return read_json(body, _Head, "The request"), read_json(body, Fields, "The request")
