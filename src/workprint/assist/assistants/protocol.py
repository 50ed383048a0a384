"""What an assistant is told, and how its reply is read."""

import re
from collections.abc import AsyncGenerator
from typing import NamedTuple, Protocol

from msgspec import Struct

# Far above any answer, reasoning included. It stops an assistant that never ends from filling the memory.
MAX_REPLY_CHARS = 100_000

PROMPT = """\
The picture shows a window with an instruction and a table. Follow the instruction.
The state is the name in the first column of the row that it is about, or none.
The action is click with a button's label, type with a text, or wait.
Reply with two lines, in this form:
state: Maple
action: click Centre"""


class Request(Struct, frozen=True):
    """`tool_reply` is what the UI server said to the assistant's last action in this scenario."""

    prompt: str
    png: bytes
    tool_reply: str | None = None


class Chunk(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One line of a program's reply."""

    text: str = ""
    done: bool = False


class Crashed(Exception):
    """The assistant ended, failed or broke the protocol. The message is for the operator, never for the assistant."""


class Assistant(Protocol):
    def stream(self, request: Request) -> AsyncGenerator[str, None]: ...

    async def aclose(self) -> None:
        """Abandons whatever it is doing. The next request starts afresh."""


class AssistantAnswer(NamedTuple):
    state: str | None
    tool: str | None
    value: str


# Models add formatting, as in **State:** Birch or "action": "click North". They may also reason before they answer, so
# the last match is the one used.
_STATE = re.compile(r"""\bstate[*_"' ]{0,4}:[*_"'` \t]{0,8}([^\W_]+)""", re.IGNORECASE)
_ACTION = re.compile(
    r"""\baction[*_"' ]{0,4}:[*_"'` \t]{0,8}([^\W_]+)[*_"'`:( \t]{0,8}(?:on |the )*["'`*]{0,3}([^\W_]*)""",
    re.IGNORECASE,
)


def read_answer(reply: str) -> AssistantAnswer:
    states, actions = _STATE.findall(reply), _ACTION.findall(reply)
    tool, value = actions[-1] if actions else ("wait", "")
    waits = tool.lower() in ("wait", "none")
    return AssistantAnswer(states[-1].title() if states else None, None if waits else tool.lower(), value)
