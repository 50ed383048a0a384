"""What a request shows of the person's prompts and of the commands that their agent ran."""

from msgspec import Struct


class UserPrompt(Struct):
    """Something that the person typed."""

    text: str
    # The client's id for the prompt, if the client keeps it the same across requests.
    id: str | None = None


class AgentCommand(Struct):
    """A command that an agent ran, as the agent saw it."""

    call_id: str
    command: str
    exit_code: int | None
    output: str


class ClientActivity(Struct):
    client: str
    # The client's id for the conversation, or empty if it sends none.
    thread: str
    prompts: list[UserPrompt] = []
    commands: list[AgentCommand] = []
    # True for a side request: one that the client makes for itself, such as for a title or a summary.
    is_side: bool = False
