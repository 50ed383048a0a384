"""What each client's module makes of a request."""

from msgspec import Struct


class UserPrompt(Struct):
    """Something that the person typed."""

    text: str
    # The client's own id for it, if that lasts from one request to the next.
    id: str | None = None


class AgentCommand(Struct):
    """A command that an agent ran, as the agent saw it."""

    call_id: str
    command: str
    exit_code: int | None
    output: str


class ClientActivity(Struct):
    client: str
    # Tells one conversation from another, where the client says.
    thread: str
    prompts: list[UserPrompt] = []
    commands: list[AgentCommand] = []
    # The client's own housekeeping, such as a title or a summary, which the person did not ask for.
    is_side: bool = False
