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
from workprint.gateway.clients import read_client_activity
from workprint.gateway.features import restrict_request
from workprint.gateway.formats import Fields, WireFormat
from workprint.gateway.input_size import InputSize
from workprint.gateway.output_limit import read_output_request, with_output_limit
from workprint.gateway.policy import load_policy
from workprint.gateway.turn import TurnRecorder
from workprint.gateway.upstreams import Upstream
from workprint.server.installation import Installation

# Anthropic's own limit. A full context window is about 5 MiB, and the rest is for images.
MAX_REQUEST_BYTES = 32 * 2**20
# The most JSON objects and lists in a request. A long conversation has some ten thousand, and millions of empty ones
# would fill the memory.
MAX_PARTS = 500_000
# About as much text as the largest context window holds.
MAX_PROMPT_CHARS = 4_000_000


class _CommonFields(Struct):
    """The fields that the gateway acts on in every format."""

    model: Label
    stream: bool | None = None
    previous_response_id: Label | None = None


@dataclass
class PreparedRequest:
    """A request that may go to the provider, once its tokens are reserved."""

    wire_format: WireFormat
    upstream: Upstream
    fields: Fields
    size: int
    budget: Budget
    tokens: TokenRequest
    turn: TurnRecorder
    # True if the gateway, and not the client, asked for the stream's usage event. The client may fail on an event that
    # it does not expect, so it is not passed on.
    hides_usage: bool

    def body(self, max_output_tokens: int) -> bytes:
        limit_field = self.wire_format.limit_field(self.upstream.is_openai(self.fields["model"]))
        return msgspec.json.encode(with_output_limit(self.fields, limit_field, max_output_tokens))


def prepare_request(
    installation: Installation, principal: Principal, wire_format: WireFormat, headers: Mapping[str, str], body: bytes
) -> PreparedRequest:
    policy = load_policy(installation.db, principal)
    upstream = policy.upstream(installation.settings, wire_format.api)
    common, sent = _read_fields(body)
    conversation = wire_format.read_request(body)
    activity = read_client_activity(conversation, headers)
    if sum([len(prompt.text) for prompt in activity.prompts]) > MAX_PROMPT_CHARS:
        raise TooLarge(f"The prompt is over the limit of {MAX_PROMPT_CHARS:,} characters.")

    fields = restrict_request(sent, wire_format, policy.manifest.allowed_ai_features)
    fields["model"] = model = policy.choose_model(upstream, common.model, is_side=activity.is_side)
    if wire_format.stores_by_default and "store" not in policy.manifest.allowed_ai_features:
        fields["store"] = False
    if activity.client == "aider":
        # Aider sends a temperature of 0 to each model that it does not know, and recent models refuse any.
        fields.pop("temperature", None)
    hides_usage = bool(common.stream) and wire_format.ask_for_usage(fields)

    input_size = InputSize(fields, policy.session_id)
    tokens = TokenRequest(input_size, read_output_request(fields, wire_format), fields.get("previous_response_id"))
    turn = TurnRecorder(policy.session_id, upstream.provider, model, conversation, activity, input_size.estimate)
    return PreparedRequest(wire_format, upstream, fields, len(body), policy.budget, tokens, turn, hides_usage)


def prepare_token_count(
    installation: Installation, principal: Principal, wire_format: WireFormat, body: bytes
) -> tuple[Upstream, bytes]:
    """Where to send a request to count tokens, and what to send."""
    policy = load_policy(installation.db, principal)
    upstream = policy.upstream(installation.settings, wire_format.api)
    common, sent = _read_fields(body)
    fields = restrict_request(sent, wire_format, policy.manifest.allowed_ai_features)
    fields["model"] = policy.choose_model(upstream, common.model, is_side=True)
    return upstream, msgspec.json.encode(fields)


def _read_fields(body: bytes) -> tuple[_CommonFields, Fields]:
    """The provider is sent these fields encoded anew, so a key that appears twice cannot mean one thing to the gateway
    and another to the provider."""
    # The smallest object takes three bytes with its comma, so a shorter body cannot be over the limit.
    if len(body) > 3 * MAX_PARTS and body.count(b"{") + body.count(b"[") > MAX_PARTS:
        raise BadInput(f"The request has over {MAX_PARTS:,} parts. Start a new conversation.")
    return read_json(body, _CommonFields, "The request"), read_json(body, Fields, "The request")
