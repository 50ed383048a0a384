"""Reads Claude Code's requests, as of version 2.1."""

import re
from collections.abc import Iterator, Mapping

from workprint.gateway.clients.activity import AgentCommand, ClientActivity, UserPrompt
from workprint.gateway.clients.plain import shell_results
from workprint.gateway.conversation import ChatMessage, ChatRequest

SESSION_HEADER = "x-claude-code-session-id"

_SIDE_REQUESTS = (
    "CRITICAL: Respond with TEXT ONLY",
    "[SUGGESTION MODE",
    "The user stepped away and is coming back",
    "Output token limit hit again, so this summary",
)
_ADDED_BY_CLIENT = (
    *("<local-command-", "<command-name>", "<bash-", "<task-notification>", "<ide_", "<user-prompt-submit-hook>"),
    *("[Request interrupted", "[Image: ", "[structured-output-enforce]", "Stop hook feedback:"),
    "This session is being continued from",
    "Base directory for this skill:",
    "Continue from where you left off. This session moved to a new runner",
    "Continue from where you left off. Note: this session was automatically restarted",
    "Output token limit hit",
    "Your response was cut off because",
    "The previous response failed to produce a valid tool call",
    "Claude Code restarted in the middle of your last turn",
    "Claude Code restarted while this work was running",
)
# A person might start a prompt with these words, so they count as Claude Code's only when they are the whole text.
_ADDED_BY_CLIENT_EXACTLY = ("Continue from where you left off.", "Tool loaded.")
_REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)
_PASTE_MARK = re.compile(r"</?pasted_content\b[^<>]{0,40}>\n?")
_COMMAND_PART = re.compile(r"<command-(?:name|args)>(.*?)(?:</command-|\Z)", re.DOTALL)
_WHILE_WORKING = re.compile(
    r"(?:\A|<system-reminder>\n)The user sent a new message while you were working:\n"
    r"(.*?)(?:\n\n(?:IMPORTANT:|This is how Claude Code surfaces)|</system-reminder>|\Z)",
    re.DOTALL,
)
_REFUSED_WITH = re.compile(
    r"The user doesn't want to proceed.{0,400}?the user said:\n(.*?)(?:\n\nNote: The user|\Z)", re.DOTALL
)
_EXIT_CODE = re.compile(r"Exit code (-?\d{1,10})\n?")
_STILL_RUNNING = "Command running in background"


def read(conversation: ChatRequest, headers: Mapping[str, str]) -> ClientActivity | None:
    if not (thread := headers.get(SESSION_HEADER)):
        return None
    activity = ClientActivity("claude-code", thread, commands=list(_finished_commands(conversation)))
    said = [text for message in conversation.new_messages for text in _typed_prompts(message)]
    # The main conversation's requests offer tools or have a later system message. One with neither is a side request.
    bare = not conversation.offers_tools and all(each.role != "system" for each in conversation.messages[1:])
    activity.is_side = bare or any(text.startswith(_SIDE_REQUESTS) for text in said)
    # A subagent's prompt was written by the model.
    if not activity.is_side and "x-claude-code-agent-id" not in headers:
        activity.prompts = [UserPrompt(text) for text in said]
    return activity


def _typed_prompts(message: ChatMessage) -> Iterator[str]:
    for result in message.results:
        if result.failed and (refused := _REFUSED_WITH.match(result.text)):
            yield _REMINDER.sub("", refused[1]).strip()
        yield from _WHILE_WORKING.findall(result.text)
    texts = iter(message.texts)
    for text in texts:
        if meanwhile := _WHILE_WORKING.findall(text):
            yield from meanwhile
        elif message.role != "user":
            continue
        elif text.startswith("<command-message>"):
            yield " ".join(_COMMAND_PART.findall(text)).strip()
            # Skips the next text, which is the slash command's expansion.
            next(texts, None)
        elif (rest := _REMINDER.sub("", text).strip()) and not (
            rest.startswith(_ADDED_BY_CLIENT) or rest in _ADDED_BY_CLIENT_EXACTLY
        ):
            yield _PASTE_MARK.sub("", rest).strip()


def _finished_commands(conversation: ChatRequest) -> Iterator[AgentCommand]:
    for call, command, result in shell_results(conversation):
        output = _REMINDER.sub("", result.text)
        if not result.failed:
            yield AgentCommand(call.id, command, None if output.startswith(_STILL_RUNNING) else 0, output)
        # A failure with no exit code is a command that was not allowed to start, so it is not recorded.
        elif ended := _EXIT_CODE.match(output):
            yield AgentCommand(call.id, command, int(ended[1]), output[ended.end() :])
