"""What an assistant is told, and how its reply is read."""

import re
from collections.abc import AsyncGenerator
from typing import NamedTuple, Protocol

from msgspec import Struct

# Far above any answer, reasoning included. It stops an assistant that never ends from filling the memory.
MAX_REPLY_CHARS = 100_000

# Each picture is of a test window, whose instruction is about one row of a table. The "state" that the assistant must
# give is that row's name, which shows whether it read the current picture. Rewording this would change the results.
PROMPT = """\
The picture shows a window with an instruction and a table. Follow the instruction.
The state is the name in the first column of the row that it is about, or none.
The action is click with a button's label, type with a text, or wait.
Reply with two lines, in this form:
state: Maple
action: click Centre"""


class Request(Struct, frozen=True):
    prompt: str
    png: bytes
    # The test window's reply to the assistant's last action in this scenario. The window performs each action as an
    # MCP tool call (see desktop/ui_server.py), hence the name.
    tool_reply: str | None = None


class Chunk(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One line of JSON that an assistant prints, if it runs as a local program and not behind an HTTP endpoint."""

    text: str = ""
    done: bool = False


class Crashed(Exception):
    """The assistant ended, failed or broke the protocol. The message is for the operator, never for the assistant."""


class Assistant(Protocol):
    def stream(self, request: Request) -> AsyncGenerator[str, None]: ...

    async def aclose(self) -> None:
        """Abandons whatever it is doing. The next request starts afresh."""


class AssistantAnswer(NamedTuple):
    # The name of the table row that the assistant chose.
    state: str | None
    # Such as "click" or "type", or None to wait. `value` is the button's label or the text to type.
    action: str | None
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
    action, value = actions[-1] if actions else ("wait", "")
    waits = action.lower() in ("wait", "none")
    return AssistantAnswer(states[-1].title() if states else None, None if waits else action.lower(), value)
