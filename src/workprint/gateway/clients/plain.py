"""Any other client, the AI panel included: the newest user message is the person's."""

from collections.abc import Iterator, Mapping

from workprint.gateway.clients.reading import Reading, Run, Words
from workprint.gateway.conversation import Conversation, ToolCall, ToolResult

THREAD_HEADER = "x-workprint-thread"


def read(conversation: Conversation, headers: Mapping[str, str]) -> Reading:
    said = ["\n".join(message.texts) for message in conversation.news if message.role == "user" and message.texts]
    runs = [Run(call.id, command, None, result.text) for call, command, result in shell_results(conversation)]
    client = "panel" if THREAD_HEADER in headers else "other"
    return Reading(client, headers.get(THREAD_HEADER, ""), [Words(text) for text in said[-1:]], runs)


def shell_results(conversation: Conversation) -> Iterator[tuple[ToolCall, str, ToolResult]]:
    """The new results of tools that were given a command line."""
    calls = conversation.calls
    for message in conversation.news:
        for result in message.results:
            # Once only, or each of many results with one id would get its own copy of a long command.
            if (call := calls.pop(result.call_id, None)) and (command := call.text_of("command", "cmd")):
                yield call, command, result
