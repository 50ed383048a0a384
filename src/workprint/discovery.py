"""How a running process tells other commands on this machine where to find it.

It writes a note and holds a lock. The system drops the lock however the process ends, so a stale note is not believed.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from workprint.contract.errors import Conflict
from workprint.contract.settings import private_folder


def run_folder(data: Path) -> Path:
    return private_folder(data, "run")


def controller_note(data: Path) -> Path:
    return run_folder(data) / "controller.txt"


@contextmanager
def announced(note: Path, text: str, what: str) -> Iterator[None]:
    lock = filelock.FileLock(note.with_suffix(".lock"))
    # Readers take turns with this, so that none sees the lock before the note or mistakes another reader for it.
    with filelock.FileLock(note.with_suffix(".turn")):
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise Conflict(f"{what} is running already, at {note.read_text()}. Use it, or stop it first.") from None
        note.write_text(text)
    try:
        yield
    finally:
        lock.release()


def announcement(note: Path) -> str | None:
    """The note's text, while the process that wrote it lives."""
    with filelock.FileLock(note.with_suffix(".turn")):
        try:
            with filelock.FileLock(note.with_suffix(".lock"), blocking=False):
                return None
        except filelock.Timeout:
            return note.read_text()
