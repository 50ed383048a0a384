"""Finds the attachments and tool definitions in a request, in any of the wire formats."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from workprint.contract.manifests import AiFeature

# The keys under which one block of a message holds others. A tool call's arguments are free JSON, and are left alone.
_NESTING_KEYS = ("content", "output", "source", "tool", "tool_changes")
_MEDIA = re.compile(r"(?:input_|computer_|container_)?(image|screenshot|audio|video|file|document|upload)(?:_url)?")
_ADDRESS = re.compile(r"\s*(?!data:)[a-z][a-z0-9+.-]{0,20}:", re.IGNORECASE)
_CLIENT_TOOL = re.compile(
    r"function|custom|namespace|apply_patch|local_shell|computer|computer_use_preview"
    r"|(?:bash|text_editor|memory|computer|computer_toolset|browser_toolset)_\d{8}"
)
_NAMED_FEATURES: tuple[AiFeature, ...] = ("web_search", "web_fetch", "mcp")


class Attachment(NamedTuple):
    is_image: bool
    # The length of its data, where that is in the request itself.
    inline_chars: int
    # What the provider must be allowed, to get data that is not in the request.
    needs: AiFeature | None


def walk_blocks(value: Any) -> Iterator[dict[str, Any]]:
    """A message or a list of them, and every content block within."""
    waiting = [value]
    while waiting:
        current = waiting.pop()
        if isinstance(current, list):
            waiting += current
        elif isinstance(current, dict):
            yield current
            waiting += [current[key] for key in _NESTING_KEYS if key in current]


def attachment_of(block: dict[str, Any]) -> Attachment | None:
    if block.get("type") == "item_reference" or {key for key, value in block.items() if value} == {"id"}:
        return Attachment(False, 0, "store")
    # Some servers tell a block's kind by its keys, and need no `type`.
    names = [str(block.get("type")), *(key for key, value in block.items() if value)]
    kinds = {found[1] for name in names if (found := _MEDIA.fullmatch(name))}
    source = block.get("source")
    if not kinds or (kinds == {"document"} and isinstance(source, dict) and source.get("type") in ("text", "content")):
        return None
    holders = [block, *(value for value in block.values() if isinstance(value, dict))]
    texts = [(key, value) for holder in holders for key, value in holder.items() if isinstance(value, str)]
    data = [value for key, value in texts if key.endswith(("url", "data"))]
    needs: AiFeature | None = None
    if any(map(_ADDRESS.match, data)):
        needs = "web_fetch"
    elif any(key == "file_id" for key, _ in texts):
        needs = "store"
    return Attachment(kinds <= {"image", "screenshot"}, sum(map(len, data)), needs)


def feature_of_tool(tool: Any) -> AiFeature | None:
    """None for a tool that the client runs. A kind that is not known here is taken to run at the provider."""
    if not isinstance(tool, dict):
        return "other_tools"
    kind = str(tool.get("type") or ("custom" if "name" in tool or "function" in tool else "unknown"))
    if (
        _CLIENT_TOOL.fullmatch(kind)
        or (kind == "tool_search" and tool.get("execution") == "client")
        or (kind == "shell" and tool.get("environment") in (None, {"type": "local"}))
    ):
        return None
    return next((feature for feature in _NAMED_FEATURES if feature in kind), "other_tools")
