"""Reads Aider's requests, as of version 0.86. It sends no header of its own, so it is known by its system prompt."""

import re
from collections import Counter

from workprint.gateway.clients.activity import AgentCommand, ClientActivity, UserPrompt
from workprint.gateway.conversation import ChatRequest

_MAIN = re.compile(
    r"Act as an expert (?:software developer|code analyst|architect engineer)|an expert on the AI coding"
)
_SIDE = re.compile(r"expert software engineer that generates concise|\*Briefly\* summarize this partial conversation")
# In architect mode, a second model is prompted with the first one's answer.
_EDITOR = re.compile(r"Act as an expert software developer (?:who edits|and make changes to) source code")
# How far into the first message to look. For some models, Aider puts another line before its system prompt.
_OPENING_CHARS = 200

# User messages that Aider writes itself, after a failed edit or between steps.
_ADDED_BY_CLIENT = re.compile(
    r"# Fix any errors below|# \d+ SEARCH/REPLACE blocks? failed|UnifiedDiffNo|No filename provided before"
    r"|I added these files to the chat:|I ran this command:|I have updated the set of files added to the chat"
    r"|.*\n\^\^\^ (?:Bad/missing filename|Expected `)",
    re.DOTALL,
)
_REMINDER = re.compile(
    r"\n\n\n?(?:# \*SEARCH/REPLACE block\* Rules:|# V4A Diff Format Rules:|# File editing rules:|NEVER RETURN CODE!"
    r"|To suggest changes to a file you MUST|You are diligent and tireless!|Pay careful attention to the scope"
    r"|Reply in [\w ()]{2,40}\.\s*\Z)"
)
_RAN = re.compile(r"I ran this command:\n\n(.*?)\n\nAnd got this output:\n\n(.*)", re.DOTALL)


def read(conversation: ChatRequest) -> ClientActivity | None:
    opening = next((text for message in conversation.messages for text in message.texts), "")[:_OPENING_CHARS]
    if _SIDE.search(opening):
        return ClientActivity("aider", "", is_side=True)
    if not _MAIN.search(opening):
        return None
    activity = ClientActivity("aider", "")
    # Aider gives a command no id, and resends it with every request. Identical ones are told apart by counting them.
    alike: Counter[str] = Counter()
    for message in conversation.messages:
        if message.role == "user" and (ran := _RAN.match(_without_reminder(message.texts))):
            alike[ran[0]] += 1
            activity.commands.append(AgentCommand(str(alike[ran[0]]), ran[1], None, ran[2]))
    said = [_without_reminder(message.texts) for message in conversation.new_messages if message.role == "user"]
    if not _EDITOR.search(opening):
        activity.prompts = [UserPrompt(text) for text in said[-1:] if not _ADDED_BY_CLIENT.match(text)]
    return activity


def _without_reminder(texts: list[str]) -> str:
    return _REMINDER.split("\n".join(texts), maxsplit=1)[0].strip()
