"""Separates what the person typed from what their client added. Each known client has a module here."""

from collections.abc import Mapping

from workprint.gateway.clients import aider, claude_code, codex, plain
from workprint.gateway.clients.activity import ClientActivity
from workprint.gateway.conversation import ChatRequest


def read_client_activity(conversation: ChatRequest, headers: Mapping[str, str]) -> ClientActivity:
    return (
        claude_code.read(conversation, headers)
        or codex.read(conversation, headers)
        or aider.read(conversation)
        or plain.read(conversation, headers)
    )
