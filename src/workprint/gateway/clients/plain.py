"""Reads any other client's requests, the AI panel's included. The newest user message is taken as the prompt."""

from collections.abc import Iterator, Mapping

from workprint.gateway.clients.activity import AgentCommand, ClientActivity, UserPrompt
from workprint.gateway.conversation import ChatRequest, ToolCall, ToolResult

THREAD_HEADER = "x-workprint-thread"


def read(conversation: ChatRequest, headers: Mapping[str, str]) -> ClientActivity:
    said = [
        "\n".join(message.texts) for message in conversation.new_messages if message.role == "user" and message.texts
    ]
    commands = [
        AgentCommand(call.id, command, None, result.text) for call, command, result in shell_results(conversation)
    ]
    client = "panel" if THREAD_HEADER in headers else "other"
    return ClientActivity(client, headers.get(THREAD_HEADER, ""), [UserPrompt(text) for text in said[-1:]], commands)


def shell_results(conversation: ChatRequest) -> Iterator[tuple[ToolCall, str, ToolResult]]:
    """The new results of tools that were given a command line."""
    calls = conversation.calls
    for message in conversation.new_messages:
        for result in message.results:
            # Each call is used once. Otherwise many results with one id would each copy a long command.
            if (call := calls.pop(result.call_id, None)) and (command := call.text_of("command", "cmd")):
                yield call, command, result
