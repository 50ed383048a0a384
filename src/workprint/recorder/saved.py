"""What a session keeps on disk, so that a new controller can deliver, resume or finish it."""

import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec

from workprint.contract.sessions import Bootstrap, StatusChange
from workprint.contract.settings import private_folder

_FILE = "session.json"


class SavedSession(msgspec.Struct):
    server: str
    token: str
    bootstrap: Bootstrap
    workspace: str
    # The link that began it, or None under `workprint desktop`.
    invitation: str | None = None
    practice: bool = False
    test_command: str | None = None
    # The files that another machine had already changed when this one took the session over.
    inherited: list[str] = []
    # Set once the candidate has ended it. `closed` follows when its last event is in the spool.
    ending: StatusChange | None = None
    closed: bool = False
    # True if the session ended while this machine was not recording it, so the workspace must not be read again.
    lapsed: bool = False
    # When `ending` was set, in seconds since 1970 by the clock that stamps this machine's files.
    ended_at: float = 0
    # How many seconds the server's clock was ahead of this machine's, when it last answered.
    clock_offset: float = 0
    format: Literal[1] = 1

    def write(self, folder: Path) -> None:
        draft = folder / f"{_FILE}.new"
        with draft.open("wb") as file:
            file.write(msgspec.json.encode(self))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(folder / _FILE)


def live_folder(data: Path) -> Path:
    return private_folder(data, "live")


def new_folder(data: Path) -> Path:
    folder = live_folder(data) / secrets.token_hex(4)
    folder.mkdir()
    return folder


def delete_finished_folders(data: Path) -> None:
    """Deletes the folders of finished sessions, which can be left behind if Windows still had a file open."""
    for folder in live_folder(data).iterdir():
        if folder.is_dir() and not (folder / _FILE).exists():
            shutil.rmtree(folder, ignore_errors=True)


def unfinished_sessions(data: Path) -> Iterator[tuple[Path, SavedSession]]:
    """The sessions saved on this machine, oldest first. One that this version cannot read is skipped."""
    for file in sorted(live_folder(data).glob(f"*/{_FILE}"), key=lambda file: file.stat().st_mtime):
        try:
            yield file.parent, msgspec.json.decode(file.read_bytes(), type=SavedSession)
        except msgspec.DecodeError:
            continue
