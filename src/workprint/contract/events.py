"""The event envelope and the payload keys that Workprint reads."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Source = Literal["desktop", "ide", "browser", "ai", "system"]

# Counts stay exact as JavaScript numbers, which is what the extensions and pages hold them in.
Count = Annotated[int, Meta(ge=0, le=2**53)]
Amount = Annotated[float, Meta(ge=0, le=2**53)]
Name = Annotated[str, Meta(min_length=1, max_length=200)]

FILE_PREFIX = "file:"
# Editor tabs that are not files yet are recorded under this folder.
UNTITLED = "(unsaved)/"

EVENT_TYPES = frozenset(
    {
        "session.started",
        "session.heartbeat",
        "session.ended",
        "stream.closed",
        "stream.withheld",
        "os.focus.changed",
        "os.idle",
        "os.suspended",
        "ide.workspace.opened",
        "ide.workspace.fetched",
        "ide.workspace.submitted",
        "ide.file.submitted",
        "ide.file.created",
        "ide.file.renamed",
        "ide.file.deleted",
        "ide.document.opened",
        "ide.document.changed",
        "ide.document.saved",
        "ide.snapshot",
        "ide.clipboard.copy",
        "ide.clipboard.paste",
        "ide.diagnostics.changed",
        "ide.task.started",
        "ide.task.ended",
        "ide.terminal.unobserved",
        "ide.command.executed",
        "ide.focus.changed",
        "ide.extensions.active",
        "ide.ai.prompt",
        "ide.ai.response",
        "ide.ai.accepted",
        "browser.navigation",
        "browser.search",
        "browser.clipboard.copy",
        "browser.focus.changed",
        "browser.recording.interrupted",
        "browser.ai.prompt",
        "browser.ai.response",
        "browser.ai.capture_partial",
        "ai.prompt",
        "ai.response",
        "ai.side_response",
        "ai.capture_partial",
        "ai.tool_result",
    }
)


class Change(Struct, gc=False):
    """One splice of a file's text, in UTF-16 units."""

    offset: Count
    deleted: Count = 0
    text: str = ""


class Payload(Struct, omit_defaults=True, gc=False):
    """Every payload key that Workprint reads, for all event types. Other keys stay in the stored event.

    One flat type, and not one for each event type, lets a whole session decode in one pass though it may hold
    event types that nobody has named yet.
    """

    # ide.document.changed. Keys decode quickest in the order that they are sent in.
    inserted_text: str | None = None
    inserted_chars: Count | None = None
    deleted_chars: Count | None = None
    changes: list[Change] | None = None
    change_source: str | None = None

    # ide.workspace.*, ide.file.*, ide.document.opened and .saved, ide.snapshot
    files: dict[str, str] | None = None
    # In the ending of a client that has only part of the starter. A starter file in neither list is unchanged.
    deleted_files: list[str] | None = None
    text: str | None = None
    content: str | None = None
    to: str | None = None
    language_id: str | None = None
    sha256: str | None = None
    # True for a save that the editor made by itself, after a pause in typing.
    automatic: bool | None = None
    # True for text that is sent again because events were lost. Changes that follow with it are its further pieces.
    resent: bool | None = None

    # ide.clipboard.*, browser.clipboard.copy
    selected_text: str | None = None
    pasted_text: str | None = None
    pasted_chars: Count | None = None

    # ide.diagnostics.changed
    errors: Count | None = None
    warnings: Count | None = None

    # ide.task.*, ide.command.executed, and ai.tool_result for a command that an agent ran
    command: str | None = None
    task_type: str | None = None
    exit_code: int | None = None
    output: str | None = None
    command_id: str | None = None
    # ide.terminal.unobserved: the shell of a terminal whose commands the editor cannot report
    shell: str | None = None

    # *.ai.prompt, *.ai.response, ide.ai.accepted
    provider: str | None = None
    model: str | None = None
    prompt_id: str | None = None
    prompt_text: str | None = None
    response_id: str | None = None
    response_text: str | None = None
    # Free JSON, in the shape that the provider gave it.
    tool_calls: list[Any] | None = None
    # From the request to the end of the response, which is when the event is stamped.
    streamed_ms: Amount | None = None
    # True for a response that broke off before its end.
    partial: bool | None = None
    accepted_text: str | None = None
    final_text: str | None = None

    # ide.extensions.active: the AI extensions running in the editor
    extensions: list[str] | None = None

    # os.*, and ide.focus.changed and browser.focus.changed, which stand in where the system has no hooks
    app_category: str | None = None
    app_name: str | None = None
    # True for the editor and the browser profile that the controller opened.
    managed: bool | None = None
    focused: bool | None = None
    idle_seconds: Amount | None = None
    seconds: Amount | None = None

    # browser.*
    url: str | None = None
    domain: str | None = None
    query: str | None = None
    # True for a page that the browser passed through without the person choosing it.
    redirect: bool | None = None


class Event(Struct, omit_defaults=True, gc=False):
    event_id: Name
    session_id: Name
    timestamp_utc: Annotated[datetime, Meta(tz=True)]
    source: Source
    event_type: Name
    sequence_no: Count
    artifact_ref: str
    payload: Payload
    stream_id: Name | None = None
    monotonic_ms: Amount | None = None
    # The number of the client that wrote the event, and that client's own counter. Events that have this field are
    # replayed in its order.
    order: tuple[Count, Count] | None = None

    @property
    def path(self) -> str | None:
        """The workspace file that the event is about, if any."""
        return self.artifact_ref[len(FILE_PREFIX) :] if self.artifact_ref.startswith(FILE_PREFIX) else None
