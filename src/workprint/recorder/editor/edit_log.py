"""Creates and reads the edit log, in which the editor's windows keep each file's recorded text.

The extension appends to it: see extension/edit-log.js.
"""

import contextlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from workprint.contract.events import Change, Payload

# Offsets count UTF-16 units.
UNITS = "utf-16-le"


class _LogEntry(msgspec.Struct, omit_defaults=True):
    type: str
    path: str | None
    payload: Payload = msgspec.field(default_factory=Payload)
    # The process id of the editor window in which this edit is not yet saved.
    holder: int | None = None
    # Milliseconds since 1970.
    at: float = 0


class LoggedFile(msgspec.Struct):
    units: bytearray
    # If it has unsaved edits: the text before them, and the edits.
    saved_units: bytes | None = None
    unsaved_edits: list[list[Change]] = []
    edited_at: float = 0

    @property
    def text(self) -> str:
        return self.units.decode(UNITS, "replace")

    def had_since_saved(self, text: str) -> bool:
        wanted, units = text.encode(UNITS), bytearray(self.saved_units or b"")
        for changes in self.unsaved_edits:
            if units == wanted:
                return True
            _splice(units, changes)
        return units == wanted


class EditLog(msgspec.Struct):
    files: dict[str, LoggedFile] = {}
    starters: dict[str, str] = {}
    # Every path that has been a file.
    paths: set[str] = set()
    was_opened: bool = False
    # When the last entry was made, in seconds since 1970.
    last_at: float = 0


def create_edit_log(path: Path, starters: Mapping[str, str]) -> None:
    """Writes the starter files to a new edit log, before an editor opens and anything else can be copied in."""
    entries = [_LogEntry("starter", name, Payload(text=text)) for name, text in starters.items()]
    path.write_bytes(msgspec.json.Encoder().encode_lines(entries))


def read_edit_log(path: Path) -> EditLog:
    edit_log = EditLog()
    for line in path.read_bytes().split(b"\n"):
        # An empty line, or one that a crash cut short.
        with contextlib.suppress(msgspec.DecodeError, UnicodeError):
            entry = msgspec.json.decode(line, type=_LogEntry)
            edit_log.was_opened |= entry.type == "ide.workspace.opened"
            edit_log.last_at = entry.at / 1000 or edit_log.last_at
            if entry.path:
                edit_log.paths.add(entry.path)
                if entry.type == "starter":
                    edit_log.starters[entry.path] = entry.payload.text or ""
                _apply(entry, entry.path, edit_log.files)
    edit_log.paths.update(edit_log.files)
    return edit_log


def next_position(path: Path) -> int:
    """A position later than that of every event so far. Editor windows use the log's size as an event's position."""
    # Grow the log, so that the next call returns a higher number. On a full disk that fails, but the result is still
    # higher than any window's.
    with contextlib.suppress(OSError), path.open("ab") as file:
        file.write(b"\n")
    return path.stat().st_size + 1


def _apply(entry: _LogEntry, path: str, files: dict[str, LoggedFile]) -> None:
    if entry.type in ("starter", "ide.file.created"):
        files[path] = LoggedFile(bytearray((entry.payload.text or "").encode(UNITS)))
    elif (file := files.get(path)) is None or entry.type in ("ide.document.opened", "held"):
        return
    elif entry.payload.to:
        files[entry.payload.to] = files.pop(path)
    elif entry.type == "ide.file.deleted":
        del files[path]
    else:
        changes = entry.payload.changes or []
        if entry.holder is None:
            file.saved_units, file.unsaved_edits = None, []
        else:
            file.saved_units = bytes(file.units) if file.saved_units is None else file.saved_units
            file.unsaved_edits.append(changes)
        file.edited_at = entry.at
        _splice(file.units, changes)


def _splice(units: bytearray, changes: list[Change]) -> None:
    for change in changes:
        units[2 * change.offset : 2 * (change.offset + change.deleted)] = change.text.encode(UNITS)
