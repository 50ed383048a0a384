"""Writes a session's last editor events: changes made while no window was open, and then the final files."""

import contextlib
import hashlib
import math
from collections.abc import Collection, Mapping
from pathlib import Path

from workprint.contract.events import FILE_PREFIX, UNTITLED, Change, Payload
from workprint.recorder.editor.edit_log import UNITS, EditLog
from workprint.recorder.editor.unsaved import is_real_path
from workprint.recorder.editor.workspace import LIMITS, list_files, read_text
from workprint.recorder.spool import SpoolStream

# At most 300 kB as JSON, which proxies let through.
PIECE_CHARS = 50_000


def read_final_files(
    edit_log: EditLog, workspace: Path, unwritten: Collection[str] = (), until: float = math.inf
) -> dict[str, str]:
    """The final text of every recorded file. Call it once all windows have closed and their edits are saved.

    The edit log's text is used in place of the disk's for a file that is in `unwritten`, or that was changed after
    `until` (seconds since 1970).
    """
    recorded = {path: file.text for path, file in edit_log.files.items() if not path.startswith(UNTITLED)}
    if not workspace.is_dir():
        return recorded
    listed = list_files(workspace, recorded)
    new = [path for path in listed if path not in recorded][: max(LIMITS.files - len(recorded), 0)]
    # A file on record stays there if it is ignored later, but not if it became a link or changed its case.
    kept = {*listed} | {path for path in recorded if is_real_path(workspace, path)}
    folders = {workspace, *(folder for path in edit_log.paths for folder in (workspace / path).parents)}
    final = {}
    for path in [*recorded, *new]:
        text = read_text(workspace, path) if path in kept else None
        if text != recorded.get(path) and (path in unwritten or _changed_at(workspace / path, folders) > until):
            text = recorded.get(path)
        if text is not None:
            final[path] = text
    return final


def report_differences(stream: SpoolStream, edit_log: EditLog, final: Mapping[str, str]) -> None:
    """Emits the events that turn the files as the editor last recorded them into the final files."""
    for path in {**edit_log.files, **final}:
        file, after = FILE_PREFIX + path, final.get(path)
        if path not in edit_log.files:
            stream.emit("ide.file.created", Payload(text=after), file)
        elif (before := edit_log.files[path].text) != after:
            stream.emit("ide.document.opened", Payload(text=before), file)
            if after is None:
                stream.emit("ide.file.deleted", None, file)
            else:
                change = Change(0, _length(before), after)
                stream.emit("ide.document.changed", Payload(changes=[change], change_source="disk"), file)


def resend_starters(stream: SpoolStream, starters: Mapping[str, str], final: Mapping[str, str]) -> None:
    """Sends the starter text of each changed file again after events were lost, so that it is known as starter code."""
    for path, text in starters.items():
        if final.get(path) == text:
            continue
        first, *others = _pieces(text)
        stream.emit("ide.document.opened", Payload(text=first, resent=True), FILE_PREFIX + path)
        offset = _length(first)
        for piece in others:
            payload = Payload(changes=[Change(offset, 0, piece)], change_source="disk", resent=True)
            stream.emit("ide.document.changed", payload, FILE_PREFIX + path)
            offset += _length(piece)


def submit_files(stream: SpoolStream, final: Mapping[str, str], starters: Mapping[str, str]) -> None:
    """Emits the final files, which the server tests. Unchanged starter files are sent only as hashes."""
    for path, text in final.items():
        if text != starters.get(path):
            for piece in _pieces(text):
                stream.emit("ide.file.submitted", Payload(text=piece), FILE_PREFIX + path)
    hashes = {path: hashlib.sha256(text.encode()).hexdigest() for path, text in final.items()}
    stream.emit("ide.workspace.submitted", Payload(files=hashes))


def _pieces(text: str) -> list[str]:
    return [text[start : start + PIECE_CHARS] for start in range(0, len(text), PIECE_CHARS)] or [""]


def _length(text: str) -> int:
    return len(text.encode(UNITS)) // 2


def _changed_at(path: Path, known_folders: Collection[Path]) -> float:
    """When a file was last written, moved or deleted, at the latest."""
    times: list[float] = []
    # Use the parent folders' times too. A deleted file has no time of its own, and a file that arrived in a moved
    # folder keeps its old one.
    for one in (path, *path.parents):
        if times and one in known_folders:
            break
        with contextlib.suppress(OSError):
            stats = one.lstat()
            times += [stats.st_mtime, stats.st_ctime]
    return max(times, default=math.inf)
