"""The most input tokens that a request can be billed for, worked out before it is sent.

The gateway does not have the providers' tokenizers, but a token of text is at least one byte. That bound is about four
times too high for ordinary text, so it is used only for the parts of a request that the provider has not yet counted.
An agent sends its history again at each step, and so little of its request is new.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec

from workprint.gateway.content import attachment_of, feature_of_tool, walk_blocks
from workprint.gateway.conversation import estimated_tokens
from workprint.gateway.formats import Fields

# Providers scale an image down, so its cost has a ceiling, and no relation to its size in bytes.
MAX_IMAGE_TOKENS = 12_000
# This model bills an image as about 33 times as many tokens as its larger sibling does.
MAX_GPT_4O_MINI_IMAGE_TOKENS = 50_000
# A small PDF can hold hundreds of pages, so a file's only ceiling is the context window.
MAX_FILE_TOKENS = 1_000_000
# The instructions that a provider adds to a request with any tools, and for each tool that the provider defines.
TOOL_PROMPT_TOKENS = 800
BUILT_IN_TOOL_TOKENS = 8_000
# What a search or other tool at the provider brings into the context has no ceiling. This is a generous guess.
PROVIDER_TOOL_TOKENS = 30_000

_DIGEST_BYTES = 8
_SELF_DESCRIBED_TOOLS = (None, "function", "custom", "namespace", "tool_search")


class CountedInput(NamedTuple):
    """An earlier request, and the provider's count of it."""

    part_digests: bytes
    tokens: int


class InputSize:
    def __init__(self, fields: Fields, session_id: str) -> None:
        self._model: str = fields["model"]
        # The most tokens in each part, such as a message or a tool, by the part's digest.
        self._parts: dict[bytes, int] = {}
        self._text_bytes = 0
        # Parts that a provider's count may leave out, so that the count says nothing about them.
        self._uncounted: set[bytes] = set()
        repeats: Counter[bytes] = Counter()
        for name, value in fields.items():
            for part in value if isinstance(value, list) else [value]:
                encoded = msgspec.json.encode(part)
                content = hashlib.sha256(f"{session_id} {self._model} {name} ".encode() + encoded).digest()
                repeats[content] += 1
                digest = hashlib.sha256(b"%b%d" % (content, repeats[content])).digest()[:_DIGEST_BYTES]
                self._add(digest, name, part, len(encoded))
                if b'"defer_loading":true' in encoded:
                    self._uncounted.add(digest)
        if fields.get("truncation") == "auto" or "clear_tool_uses" in str(fields.get("context_management")):
            self._uncounted = set(self._parts)
        self._added_by_provider = _added_by_provider(fields)

    @property
    def estimate(self) -> int:
        """What the text comes to if it is ordinary code or prose."""
        return estimated_tokens(self._text_bytes)

    @property
    def part_digests(self) -> bytes:
        return b"".join([digest for digest in self._parts if digest not in self._uncounted])

    def upper_bound(self, earlier: Iterable[CountedInput]) -> int:
        bounds = [sum(self._parts.values())]
        for digests, tokens in earlier:
            counted = {digests[at : at + _DIGEST_BYTES] for at in range(0, len(digests), _DIGEST_BYTES)}
            bounds.append(tokens + sum([size for digest, size in self._parts.items() if digest not in counted]))
        return max(min(bounds), self.estimate) + self._added_by_provider

    def _add(self, digest: bytes, name: str, part: Any, size: int) -> None:
        attached = 0
        for block in walk_blocks(part):
            if attachment := attachment_of(block):
                size -= attachment.inline_chars
                attached += self._max_image_tokens if attachment.is_image else MAX_FILE_TOKENS
        if name == "tools" and feature_of_tool(part) is None and part.get("type") not in _SELF_DESCRIBED_TOOLS:
            attached += BUILT_IN_TOOL_TOKENS
        # The field's name and the punctuation around the part.
        size = max(size, 0) + len(name) + 4
        self._text_bytes += size
        self._parts[digest] = size + attached

    @property
    def _max_image_tokens(self) -> int:
        return MAX_GPT_4O_MINI_IMAGE_TOKENS if "4o-mini" in self._model else MAX_IMAGE_TOKENS


def _added_by_provider(fields: Fields) -> int:
    tools = fields.get("tools") or []
    if fields.get("mcp_servers") or "web_search_options" in fields or any(map(feature_of_tool, tools)):
        return PROVIDER_TOOL_TOKENS
    return TOOL_PROMPT_TOKENS if tools else 0
