"""Reads how much output a request asks for, and writes in how much it may have."""

import re
from dataclasses import dataclass
from typing import Any

from workprint.contract.errors import BadInput
from workprint.gateway.formats import Fields, WireFormat

LIMIT_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
# A shorter reply is of no use to anyone, and the responses API takes no limit under 16.
MIN_OUTPUT_TOKENS = 32
# Anthropic needs a thinking budget of at least 1,024 tokens, below the output limit. Half of the limit goes to it.
MIN_OUTPUT_TOKENS_WITH_THINKING = 2048
# No chat model has a lower ceiling, so a provider that refuses this limit objects to something else.
MIN_MODEL_CEILING = 1024
# OpenAI's own limit on `n`.
MAX_CHOICES = 128

_ABOUT_LIMIT = re.compile(rb"max_(?:completion_|output_|new_)?tokens|maximum context length")


@dataclass(frozen=True)
class OutputRequest:
    # The limit that the client sent, or else the format's default.
    tokens: int
    is_default: bool
    # With less than this, the request is not worth sending.
    min_tokens: int
    # How many replies are generated, each up to the limit.
    choices: int


def read_output_request(fields: Fields, wire_format: WireFormat) -> OutputRequest:
    # Local servers take a negative limit for none, and some take zero so too.
    limits = [max(limit, 1) for name in LIMIT_FIELDS if (limit := _integer(fields, name, -1)) >= 0]
    tokens = min(limits, default=wire_format.default_output_tokens)
    choices = _integer(fields, "n", 1)
    if not 1 <= choices <= MAX_CHOICES:
        raise BadInput(f"The request's `n` must be from 1 to {MAX_CHOICES}.")
    floor = MIN_OUTPUT_TOKENS_WITH_THINKING if _thinking_budget(fields) else MIN_OUTPUT_TOKENS
    return OutputRequest(tokens, not limits, min(tokens, floor), choices)


def with_output_limit(fields: Fields, limit_field: str, tokens: int) -> Fields:
    limited = {name: value for name, value in fields.items() if name not in LIMIT_FIELDS} | {limit_field: tokens}
    if _thinking_budget(fields) >= tokens:
        limited["thinking"] = {**fields["thinking"], "budget_tokens": tokens // 2}
    return limited


def is_above_model_ceiling(tokens: int, error: bytes) -> bool:
    """Whether a provider's refusal may be cured by a lower limit. No API says what a model's ceiling is."""
    return tokens > MIN_MODEL_CEILING and bool(_ABOUT_LIMIT.search(error))


def _thinking_budget(fields: Fields) -> int:
    thinking = fields.get("thinking")
    return _integer(thinking, "budget_tokens", 0) if isinstance(thinking, dict) else 0


def _integer(fields: dict[str, Any], name: str, default: int) -> int:
    value = fields.get(name)
    if value is None:
        return default
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    raise BadInput(f"The request's `{name}` must be a whole number.")
