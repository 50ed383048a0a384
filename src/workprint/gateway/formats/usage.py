"""Reads a provider's token counts. One that is missing or malformed is unknown, and does not spoil the reply."""

from typing import Any

from workprint.gateway.conversation import Reply

# Far above any real count, and low enough that a sum of them fits a database column.
MAX_TOKEN_COUNT = 2**40


def token_count(usage: Any, *path: str) -> int | None:
    for key in path:
        usage = usage.get(key) if isinstance(usage, dict) else None
    return int(usage) if type(usage) in (int, float) and 0 <= usage <= MAX_TOKEN_COUNT else None


def read_openai_usage(reply: Reply, usage: Any, input_name: str, output_name: str) -> None:
    read, written, total = (token_count(usage, name) for name in (input_name, output_name, "total_tokens"))
    if total and read is None:
        read = max(total - (written or 0), 0)
    elif total and read is not None:
        # Gemini counts its thinking in the total alone.
        written = max(written or 0, total - read)
    reply.input_tokens = read or reply.input_tokens
    reply.output_tokens = written or reply.output_tokens
    reply.cached_tokens = token_count(usage, f"{input_name}_details", "cached_tokens") or reply.cached_tokens


def read_anthropic_usage(reply: Reply, usage: Any) -> None:
    """The counts are running totals. `iterations` also has the model's runs that they leave out, as for compaction."""
    iterations = usage.get("iterations") if isinstance(usage, dict) else None
    runs = iterations if isinstance(iterations, list) else []

    def total(name: str) -> int:
        return max(token_count(usage, name) or 0, sum([token_count(run, name) or 0 for run in runs]))

    cached = total("cache_read_input_tokens")
    read = total("input_tokens") + total("cache_creation_input_tokens") + cached
    if read > (reply.input_tokens or 0):
        reply.input_tokens, reply.cached_tokens = read, cached
    reply.output_tokens = total("output_tokens") or reply.output_tokens
