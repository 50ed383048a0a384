"""Begins and ends the ledger in which the editor's windows keep each file's recorded text (extension/ledger.js)."""

import codecs
import contextlib
from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec

from workprint.contract.events import FILE_PREFIX, Change, Payload
from workprint.recorder.editor.workspace import LIMITS, list_files, read_text
from workprint.recorder.spool import Stream

_UNITS = "utf-16-le"


class _Entry(msgspec.Struct, omit_defaults=True):
    type: str
    path: str | None
    payload: Payload = msgspec.field(default_factory=Payload)
    # The process of the window in which this edit is unsaved.
    holder: int | None = None
    # Milliseconds since 1970.
    at: float = 0


class _File(msgspec.Struct):
    units: bytearray
    # What the disk held before the edits that are still unsaved, if there are any.
    saved: str | None = None
    edited_at: float = 0

    @property
    def text(self) -> str:
        return self.units.decode(_UNITS, "replace")


def begin_ledger(ledger: Path, starters: Mapping[str, str]) -> None:
    """Fixes what counts as starter code now, before an editor is open or anything can be copied in."""
    entries = [_Entry("starter", path, Payload(text=text)) for path, text in starters.items()]
    ledger.write_bytes(msgspec.json.Encoder().encode_lines(entries))


def settle_ledger(ledger: Path, workspace: Path, open_stream: Callable[[], Stream]) -> None:
    """With every window closed, reports what still differs, so that the record ends as the files on disk."""
    files = _read_ledger(ledger)
    if files is None or not workspace.is_dir():
        return
    for path, one in files.items():
        if one.saved is not None and _is_itself(workspace, path):
            with contextlib.suppress(OSError, UnicodeError):
                _save(workspace / path, one)
    recorded = {path: one.text for path, one in files.items()}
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


def _save(path: Path, file: _File) -> None:
    """Writes edits that a window could not save, because it closed, crashed or found the file changed.

    If another program has written the file too, the later of the two wins. The other is in the record or in NAME~.
    """
    data = path.read_bytes()
    encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
    if data.decode(encoding) not in (file.saved, file.text):
        if path.stat().st_mtime * 1000 >= file.edited_at:
            return
        path.with_name(f"{path.name}~").write_bytes(data)
    path.write_bytes(file.text.encode(encoding))


def _read_ledger(ledger: Path) -> dict[str, _File] | None:
    """None if no editor window ever opened."""
    files: dict[str, _File] = {}
    begun = False
    for line in ledger.read_bytes().split(b"\n"):
        # An empty line, or one that a crash cut short.
        with contextlib.suppress(msgspec.DecodeError, UnicodeError):
            entry = msgspec.json.decode(line, type=_Entry)
            begun |= entry.type == "ide.workspace.opened"
            if entry.path:
                _apply(entry, entry.path, files)
    return files if begun else None


def _apply(entry: _Entry, path: str, files: dict[str, _File]) -> None:
    if entry.type in ("starter", "ide.file.created"):
        files[path] = _File(bytearray((entry.payload.text or "").encode(_UNITS)))
    elif (file := files.get(path)) is None or entry.type == "ide.document.opened":
        return
    elif entry.payload.to:
        files[entry.payload.to] = files.pop(path)
    elif entry.type == "ide.file.deleted":
        del files[path]
    else:
        if entry.holder is None:
            file.saved = None
        elif file.saved is None:
            file.saved = file.text
        file.edited_at = entry.at
        for change in entry.payload.changes or ():
            file.units[2 * change.offset : 2 * (change.offset + change.deleted)] = change.text.encode(_UNITS)
