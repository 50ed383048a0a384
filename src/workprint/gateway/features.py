"""Takes out of a request whatever its task does not allow.

Only known fields are forwarded. Providers keep adding fields that choose another model, generate more than the output
limit or raise the price, and a list of forbidden ones would always be behind.
"""

from collections.abc import Collection
from typing import Any

from workprint.contract.errors import BadInput, Forbidden
from workprint.contract.manifests import AiFeature
from workprint.gateway.content import attachment_of, feature_of_tool, walk_blocks
from workprint.gateway.formats import Fields, WireFormat

_FEATURE_FIELDS: dict[str, AiFeature] = {
    "web_search_options": "web_search",
    "mcp_servers": "mcp",
    "container": "other_tools",
    "store": "store",
    "previous_response_id": "store",
    "service_tier": "priority",
    "speed": "priority",
}
_ORDINARY_TIERS = ("default", "flex", "standard_only")
# Others, such as a pro mode or a separate thinking limit, spend tokens that the output limit does not cover.
_REASONING_KEYS = ("effort", "summary", "generate_summary", "context", "enabled", "exclude")

_REFUSALS: dict[AiFeature, str] = {
    "web_search": "This task does not let the AI search the web.",
    "web_fetch": "This task does not let the AI fetch anything from the web. Attach the file or paste the text.",
    "mcp": "This task does not let the AI provider call MCP servers.",
    "other_tools": "This task does not let the AI provider run tools of its own.",
    "store": "This task keeps nothing at the AI provider. Send the whole conversation, and its files, each time.",
}


def restrict_request(fields: Fields, wire_format: WireFormat, allowed: Collection[AiFeature]) -> Fields:
    """An option that the request can do without is dropped. It is refused where it would make no sense without."""
    _check_history(fields, allowed)
    kept = {name: value for name, value in fields.items() if _is_forwarded(name, value, wire_format, allowed)}
    if isinstance(reasoning := kept.get("reasoning"), dict):
        kept["reasoning"] = {key: value for key, value in reasoning.items() if key in _REASONING_KEYS}
    if isinstance(context := kept.get("context_management"), dict) and isinstance(edits := context.get("edits"), list):
        # Clearing old turns is free. Compacting them is a further run of the model, outside the output limit.
        clearing = [edit for edit in edits if isinstance(edit, dict) and str(edit.get("type")).startswith("clear_")]
        kept["context_management"] = {"edits": clearing}
    if isinstance(tools := kept.get("tools"), list) and tools:
        kept["tools"] = _allowed_tools(tools, allowed)
        if not kept["tools"]:
            # This is how Claude Code searches. With no tool, the model would make the results up.
            check_feature(feature_of_tool(tools[0]), allowed)
    for block in walk_blocks([kept.get(name) for name in ("system", "instructions", "messages", "input")]):
        if attachment := attachment_of(block):
            check_feature(attachment.needs, allowed)
        # Tools can also be added in the middle of a conversation.
        if "definition" in block:
            check_feature(feature_of_tool(block["definition"]), allowed)
        if isinstance(block.get("tools"), list):
            block["tools"] = _allowed_tools(block["tools"], allowed)
    return kept


def check_feature(feature: AiFeature | None, allowed: Collection[AiFeature]) -> None:
    if feature and feature not in allowed:
        raise Forbidden(_REFUSALS[feature])


def _check_history(fields: Fields, allowed: Collection[AiFeature]) -> None:
    if fields.get("previous_response_id"):
        check_feature("store", allowed)
    thread = fields.get("thread")
    continues_thread = isinstance(thread, dict) and thread.get("type") == "continue"
    if fields.get("conversation") or isinstance(fields.get("prompt"), dict) or continues_thread:
        raise BadInput("A conversation or prompt saved at the AI provider cannot be used here. Send the text itself.")


def _is_forwarded(name: str, value: Any, wire_format: WireFormat, allowed: Collection[AiFeature]) -> bool:
    if name not in wire_format.known_fields:
        return False
    feature = _FEATURE_FIELDS.get(name)
    return feature is None or feature in allowed or (name == "service_tier" and value in _ORDINARY_TIERS)


def _allowed_tools(tools: list[Any], allowed: Collection[AiFeature]) -> list[Any]:
    return [tool for tool in tools if feature_of_tool(tool) in (None, *allowed)]
