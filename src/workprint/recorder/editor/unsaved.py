"""Writes the edits that a window could not save, because it closed, crashed or found the file changed."""

import codecs
import contextlib
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from workprint.recorder.editor.edit_log import EditLog, LoggedFile

# Disks allocate space in multiples of this, so a write that ran out of space has such a length.
SECTOR_BYTES = 512


def save_unsaved(edit_log: EditLog, workspace: Path, cut_short: bool) -> set[str]:
    """Writes unsaved edits to disk, and returns the paths that could not be written.

    `cut_short` means that a window never closed its stream, as happens on a full disk.
    """
    failed = set()
    for path, file in edit_log.files.items():
        if file.saved_units is not None and is_real_path(workspace, path):
            try:
                _save(workspace / path, file, cut_short)
            except (OSError, UnicodeError) as error:
                if isinstance(error, OSError) and (workspace / path).is_file():
                    failed.add(path)
    return failed


def is_real_path(workspace: Path, path: str) -> bool:
    """Whether the file is really at this path: False if it leads through a link or differs in case on disk."""
    return (workspace / path).resolve().as_posix() == (workspace.resolve() / path).as_posix()


def _save(path: Path, file: LoggedFile, cut_short: bool) -> None:
    """Writes a file's unsaved text, unless another program changed the file later.

    Neither version is lost: the editor's is in the record, and one that is overwritten is kept as NAME~.
    """
    data = path.read_bytes()
    encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
    edited = file.text.encode(encoding)
    if data == edited:
        return
    # A save that ran out of room leaves only the beginning of the text, but so does deleting the last lines.
    is_beginning = edited.startswith(data)
    # An automatic save takes a moment, so the editor's own last write may be a few keys behind.
    rewritten = not file.had_since_saved(data.decode(encoding, "replace" if is_beginning else "strict"))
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
    """Writes a temporary file beside `path`, because writing in place would empty the file if the disk is full."""
    draft = path.with_name(f".{secrets.token_hex(4)}~")
    try:
        draft.write_bytes(data)
        shutil.copymode(path, draft)
        yield draft
    finally:
        draft.unlink(missing_ok=True)
