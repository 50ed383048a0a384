"""Begins and ends the ledger in which the editor's windows keep each file's recorded text (extension/ledger.js)."""

import contextlib
from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec

from workprint.contract.events import FILE_PREFIX, Change, Payload
from workprint.recorder.editor.workspace import LIMITS, list_files, read_text
from workprint.recorder.spool import Stream

_UNITS = "utf-16-le"


class _Entry(msgspec.Struct):
    type: str
    path: str | None
    payload: Payload = msgspec.field(default_factory=Payload)


def begin_ledger(ledger: Path, starters: Mapping[str, str]) -> None:
    """Fixes what counts as starter code now, before an editor is open or anything can be copied in."""
    entries = [_Entry("starter", path, Payload(text=text)) for path, text in starters.items()]
    ledger.write_bytes(msgspec.json.Encoder().encode_lines(entries))


def settle_ledger(ledger: Path, workspace: Path, open_stream: Callable[[], Stream]) -> None:
    """With every window closed, reports what still differs, so that the record ends as the files on disk."""
    recorded = _recorded_texts(ledger)
    if recorded is None or not workspace.is_dir():
        return
    listed = list_files(workspace, recorded)
    new = [path for path in listed if path not in recorded][: max(LIMITS.files - len(recorded), 0)]
    # A file on record stays there if it is ignored later, but not if it became a link or changed its case.
    kept = {*listed} | {path for path in recorded if _is_itself(workspace, path)}
    on_disk = {path: read_text(workspace, path) if path in kept else None for path in [*recorded, *new]}
    differing = [path for path, text in on_disk.items() if text != recorded.get(path)]
    if not differing:
        return

    stream = open_stream()
    for path in differing:
        before, after, file = recorded.get(path), on_disk[path], FILE_PREFIX + path
        if before is None:
            stream.emit("ide.file.created", Payload(text=after), file)
            continue
        stream.emit("ide.document.opened", Payload(text=before), file)
        if after is None:
            stream.emit("ide.file.deleted", None, file)
        else:
            whole = Change(0, len(before.encode(_UNITS)) // 2, after)
            stream.emit("ide.document.changed", Payload(changes=[whole], change_source="disk"), file)
    stream.close()


def _is_itself(workspace: Path, path: str) -> bool:
    return (workspace / path).resolve().as_posix() == (workspace.resolve() / path).as_posix()


def _recorded_texts(ledger: Path) -> dict[str, str] | None:
    """None if no editor window ever opened."""
    files: dict[str, bytearray] = {}
    begun = False
    for line in ledger.read_bytes().split(b"\n"):
        # An empty line, or one that a crash cut short.
        with contextlib.suppress(msgspec.DecodeError, UnicodeError):
            entry = msgspec.json.decode(line, type=_Entry)
            begun |= entry.type == "ide.workspace.opened"
            if entry.path:
                _apply(entry.type, entry.path, entry.payload, files)
    return {path: text.decode(_UNITS, "replace") for path, text in files.items()} if begun else None


def _apply(kind: str, path: str, payload: Payload, files: dict[str, bytearray]) -> None:
    if kind in ("starter", "ide.file.created"):
        files[path] = bytearray((payload.text or "").encode(_UNITS))
    elif path in files:
        for change in payload.changes or ():
            files[path][2 * change.offset : 2 * (change.offset + change.deleted)] = change.text.encode(_UNITS)
        if payload.to:
            files[payload.to] = files.pop(path)
        elif kind == "ide.file.deleted":
            del files[path]
