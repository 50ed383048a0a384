"""Reads a request, and checks it against the session's allowance."""

from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from workprint.accounts.principals import Principal
from workprint.contract.errors import BadInput, TooLarge
from workprint.contract.manifests import Label
from workprint.contract.reading import read_json
from workprint.gateway.clients import read_client
from workprint.gateway.formats import Api, Fields, WireFormat
from workprint.gateway.policy import Allowance, allowance_of
from workprint.gateway.turn import Turn
from workprint.gateway.upstreams import Upstream
from workprint.sessions.installation import Installation

# Anthropic's own limit. A full context window is about 5 MiB, and the rest is for images.
MAX_REQUEST_BYTES = 32 * 2**20
# Objects and lists. The longest conversation has some ten thousand, and millions of empty ones would fill the memory.
MAX_PARTS = 500_000
# The whole of the largest context window.
MAX_PROMPT_CHARS = 4_000_000


@dataclass
class Permit:
    """A request that may go to the provider."""

    allowance: Allowance
    upstream: Upstream
    model: str
    fields: Fields

    @property
    def body(self) -> bytes:
        # Written anew, so that the provider cannot read another model from it than the one that was checked.
        return msgspec.json.encode(self.fields)


@dataclass
class Admitted:
    wire: WireFormat
    upstream: Upstream
    body: bytes
    turn: Turn
    # The client did not ask for the event that reports usage, and might trip on it.
    hides_usage: bool


def permit(installation: Installation, principal: Principal, api: Api, body: bytes) -> Permit:
    allowance = allowance_of(installation.db, principal)
    upstream = allowance.upstream(installation.settings, api)
    # A part takes three bytes with its comma, so a shorter body need not be counted.
    if len(body) > 3 * MAX_PARTS and body.count(b"{") + body.count(b"[") > MAX_PARTS:
        raise BadInput(f"The request has over {MAX_PARTS:,} parts. Start a new conversation.")
    fields = read_json(body, Fields, "The request")
    if "model" not in fields:
        raise BadInput("The request names no `model`. GET /ai/v1/models lists them.")
    model: str = read_json(fields["model"], Label, "`model`")
    allowance.check_model(model)
    allowance.check_budget()
    return Permit(allowance, upstream, model, fields)


def admit(
    installation: Installation, principal: Principal, wire: WireFormat, headers: Mapping[str, str], body: bytes
) -> Admitted:
    allowed = permit(installation, principal, wire.api, body)
    conversation = wire.read_request(body)
    hides_usage = bytes(allowed.fields.get("stream", b"")) == b"true" and wire.ask_for_usage(allowed.fields)
    reading = read_client(conversation, headers)
    if sum([len(words.text) for words in reading.words]) > MAX_PROMPT_CHARS:
        raise TooLarge(f"The prompt is over the limit of {MAX_PROMPT_CHARS:,} characters.")
    turn = Turn(
        allowed.allowance.session_id, allowed.upstream.provider, allowed.model, conversation, reading, len(body)
    )
    return Admitted(wire, allowed.upstream, allowed.body, turn, hides_usage)
