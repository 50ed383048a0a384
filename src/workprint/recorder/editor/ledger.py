"""Begins and ends the ledger in which the editor's windows keep each file's recorded text (extension/ledger.js)."""

import codecs
import contextlib
import math
import secrets
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path

import msgspec

from workprint.contract.events import FILE_PREFIX, Change, Payload
from workprint.recorder.editor.workspace import LIMITS, list_files, read_text
from workprint.recorder.spool import Stream

_UNITS = "utf-16-le"
# At most 300 kB as JSON, which proxies let through.
PIECE_CHARS = 50_000
# A disk gives out room in multiples of this, so a write that runs out of it stops at one.
SECTOR_BYTES = 512
# What is settled must stand after the windows' last events, though their clocks may have drifted a little.
SETTLED_AFTER_SECONDS = 5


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
    is_starter: bool = False

    @property
    def text(self) -> str:
        return self.units.decode(_UNITS, "replace")


def begin_ledger(ledger: Path, starters: Mapping[str, str]) -> None:
    """Fixes what counts as starter code now, before an editor is open or anything can be copied in."""
    entries = [_Entry("starter", path, Payload(text=text)) for path, text in starters.items()]
    ledger.write_bytes(msgspec.json.Encoder().encode_lines(entries))


def settled_at(ledger: Path, ended_at: float) -> float:
    """The date for an ending that is finished later. A window may have outlived the controller that began it."""
    *_, last_at = _read_ledger(ledger)
    return max(ended_at, last_at) + SETTLED_AFTER_SECONDS


def settle_ledger(
    ledger: Path,
    workspace: Path,
    open_stream: Callable[[], Stream],
    *,
    cut_short: bool = False,
    ask_withheld: Callable[[], Mapping[str, bool]] = dict,
    until: float = math.inf,
) -> None:
    """With every window closed, reports what still differs, so that the record ends as the files on disk.

    If a window was `cut_short`, or events about some paths were refused, the record may lack edits that the ledger
    has, so every file that was worked on is sent in full. `ask_withheld` gives those paths, and whether each lost a
    paste. It may be slow, so the folder is read first.
    A file that was changed after `until`, in seconds since 1970, stays as the record has it.
    """
    files, named, starters, _ = _read_ledger(ledger)
    if files is None or not workspace.is_dir():
        return
    unsaved = set()
    for path, one in files.items():
        if one.saved is not None and _is_itself(workspace, path):
            try:
                _save(workspace / path, one, cut_short)
            except (OSError, UnicodeError) as error:
                # The file is then older than the record, and must not replace it.
                if isinstance(error, OSError) and (workspace / path).is_file():
                    unsaved.add(path)
    recorded = {path: one.text for path, one in files.items()}
    listed = list_files(workspace, recorded)
    new = [path for path in listed if path not in recorded][: max(LIMITS.files - len(recorded), 0)]
    # A file on record stays there if it is ignored later, but not if it became a link or changed its case.
    kept = {*listed} | {path for path in recorded if _is_itself(workspace, path)}
    on_disk = {path: read_text(workspace, path) if path in kept else None for path in [*recorded, *new]}
    differing = [path for path, text in on_disk.items() if text != recorded.get(path) and path not in unsaved]
    folders = {workspace, *(folder for path in named for folder in (workspace / path).parents)}
    differing = [path for path in differing if _changed_at(workspace / path, folders) <= until]
    withheld = ask_withheld()
    worked_on = [path for path in named if path in withheld or path not in files or not files[path].is_starter]
    resent = worked_on if cut_short or withheld else []
    if not differing and not resent:
        return

    stream = open_stream()
    for path in resent:
        if path in starters:
            _resend(stream, "ide.document.opened", "text", starters[path], path)
        if path in recorded:
            _resend(stream, "ide.snapshot", "content", recorded[path], path, withheld.get(path, False))
        elif not any(other.startswith(f"{path}/") for other in recorded):
            stream.emit("ide.file.deleted", None, FILE_PREFIX + path)
    for path in differing:
        before, after, file = recorded.get(path), on_disk[path], FILE_PREFIX + path
        if before is None:
            stream.emit("ide.file.created", Payload(text=after), file)
            continue
        stream.emit("ide.document.opened", Payload(text=before), file)
        if after is None:
            stream.emit("ide.file.deleted", None, file)
        else:
            change = Change(0, len(before.encode(_UNITS)) // 2, after)
            stream.emit("ide.document.changed", Payload(changes=[change], change_source="disk"), file)
    stream.close()


def _resend(stream: Stream, event_type: str, key: str, text: str, path: str, pasted: bool = False) -> None:
    """Sends an event whose text, under `key`, may be more than a proxy lets through at once."""
    piece, offset = text[:PIECE_CHARS], 0
    source = {"change_source": "paste"} if pasted else {}
    stream.emit(event_type, {key: piece, "resent": True, **source}, FILE_PREFIX + path)
    for start in range(PIECE_CHARS, len(text), PIECE_CHARS):
        offset += len(piece.encode(_UNITS)) // 2
        piece = text[start : start + PIECE_CHARS]
        payload = Payload(changes=[Change(offset, 0, piece)], change_source="disk", resent=True)
        stream.emit("ide.document.changed", payload, FILE_PREFIX + path)


def _changed_at(path: Path, known_folders: Collection[Path]) -> float:
    """When a file was last written, moved or deleted, at the latest."""
    times: list[float] = []
    # A deleted file is dated by its folder, and so is one that came with a new folder, which keeps its files' times.
    for one in (path, *path.parents):
        if times and one in known_folders:
            break
        with contextlib.suppress(OSError):
            stats = one.lstat()
            times += [stats.st_mtime, stats.st_ctime]
    return max(times, default=math.inf)


def _is_itself(workspace: Path, path: str) -> bool:
    return (workspace / path).resolve().as_posix() == (workspace.resolve() / path).as_posix()


def _save(path: Path, file: _File, cut_short: bool) -> None:
    """Writes edits that a window could not save, because it closed, crashed or found the file changed.

    If another program has written the file too, the later of the two wins. The other is in the record or in NAME~.
    """
    data = path.read_bytes()
    encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
    edited = file.text.encode(encoding)
    if data == edited:
        return
    # A save that ran out of room leaves only the beginning of the text, but so does deleting the last lines.
    is_beginning = edited.startswith(data)
    rewritten = data.decode(encoding, "replace" if is_beginning else "strict") != file.saved
    overtaken = rewritten and path.stat().st_mtime * 1000 >= file.edited_at
    if overtaken and not is_beginning:
        return
    # If there is still no room, this raises, and the record keeps the longer text.
    with _draft(path, edited) as draft:
        if overtaken and not (cut_short and len(data) % SECTOR_BYTES == 0):
            return
        if rewritten:
            with _draft(path, data) as backup:
                backup.replace(path.with_name(f"{path.name}~"))
        draft.replace(path)


@contextlib.contextmanager
def _draft(path: Path, data: bytes) -> Iterator[Path]:
    """A file beside `path`, because writing in place would empty a file if the disk is full."""
    draft = path.with_name(f".{secrets.token_hex(4)}~")
    try:
        draft.write_bytes(data)
        shutil.copymode(path, draft)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _read_ledger(ledger: Path) -> tuple[dict[str, _File] | None, list[str], dict[str, str], float]:
    """The files, or None if no window ever opened; every path that has been one; the starters; and the last time."""
    starters: dict[str, str] = {}
    named: set[str] = set()
    files: dict[str, _File] = {}
    begun, last_at = False, 0.0
    for line in ledger.read_bytes().split(b"\n"):
        # An empty line, or one that a crash cut short.
        with contextlib.suppress(msgspec.DecodeError, UnicodeError):
            entry = msgspec.json.decode(line, type=_Entry)
            begun |= entry.type == "ide.workspace.opened"
            last_at = entry.at / 1000 or last_at
            if entry.path:
                named.add(entry.path)
                if entry.type == "starter":
                    starters[entry.path] = entry.payload.text or ""
                _apply(entry, entry.path, files)
    return files if begun else None, sorted({*named, *files}), starters, last_at


def _apply(entry: _Entry, path: str, files: dict[str, _File]) -> None:
    if entry.type in ("starter", "ide.file.created"):
        files[path] = _File(bytearray((entry.payload.text or "").encode(_UNITS)), is_starter=entry.type == "starter")
    elif (file := files.get(path)) is None or entry.type == "ide.document.opened":
        return
    elif entry.payload.to:
        files[entry.payload.to] = files.pop(path)
        file.is_starter = False
    elif entry.type == "ide.file.deleted":
        del files[path]
    else:
        if entry.holder is None:
            file.saved = None
        elif file.saved is None:
            file.saved = file.text
        file.edited_at, file.is_starter = entry.at, False
        for change in entry.payload.changes or ():
            file.units[2 * change.offset : 2 * (change.offset + change.deleted)] = change.text.encode(_UNITS)
