"""The interface that each recorder implements, and the session context that it receives."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from workprint.contract.events import Source
from workprint.contract.sessions import Bootstrap
from workprint.contract.settings import Settings
from workprint.recorder.spool import SpoolStream


@dataclass(frozen=True)
class RecordingContext:
    """One session on this machine."""

    settings: Settings
    bootstrap: Bootstrap
    server: str
    token: str
    workspace: Path
    # Private to this account, and deleted once the server has everything. Profiles go here.
    folder: Path
    # Those that this process has opened.
    streams: list[SpoolStream] = field(default_factory=list, init=False, compare=False)

    @property
    def spool(self) -> Path:
        return self.folder / "spool"

    @property
    def edit_log(self) -> Path:
        return self.folder / "ledger.ndjson"

    @property
    def reserve(self) -> Path:
        return self.folder / "reserve"

    def open_stream(self, source: Source, at: float | None = None, counter: int | None = None) -> SpoolStream:
        order = None if counter is None else (self.bootstrap.client_no, counter)
        self.streams.append(stream := SpoolStream(self.spool, self.bootstrap.session_id, source, at, order))
        return stream


class Readiness(Struct, frozen=True):
    ready: bool
    # One sentence for the candidate: what is happening, or what is wrong and what to do.
    detail: str
    # True when calling `start` again would help, as after the candidate closed the window.
    can_reopen: bool = False
    # True if this recorder is a web page (code-server), which the candidate opens from the controller's page.
    is_page: bool = False


class Recorder(Protocol):
    """One part of a live session. Its methods are called from more than one thread."""

    @property
    def name(self) -> str:
        """What the controller page calls it."""

    def start(self) -> None:
        """Begins recording, or reopens what was closed. Raises a WorkprintError that says what to do."""

    def readiness(self) -> Readiness:
        """Answers at once; the page asks every second."""

    def stop(self) -> None:
        """Returns once its last event, stream.closed, is in the spool. Safe if `start` failed or never ran."""
