"""Tells the person's own words from what their client added. One module for each client that adds anything."""

from collections.abc import Mapping

from workprint.gateway.clients import aider, claude_code, codex, plain
from workprint.gateway.clients.reading import Reading
from workprint.gateway.conversation import Conversation


def read_client(conversation: Conversation, headers: Mapping[str, str]) -> Reading:
    return (
        claude_code.read(conversation, headers)
        or codex.read(conversation, headers)
        or aider.read(conversation)
        or plain.read(conversation, headers)
    )
