"""A task's files, from a folder or a zip. Nothing is ever unpacked to disk."""

import io
import os
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from pathspec import GitIgnoreSpec

from workprint.contract.errors import BadInput, TooLarge
from workprint.privacy.files import is_unrecorded

# Small, because the whole starter is sent to every candidate. The shipped tasks are about 15 KiB each.
MAX_FILES = 1000
MAX_BYTES = 8 * 2**20
MAX_PATH_BYTES = 240

# Every folder has some of these, so they are dropped without being named as left out.
_SYSTEM_FILES = GitIgnoreSpec.from_lines([".DS_Store", "._*", "Thumbs.db", "desktop.ini", ".git"])
_WINDOWS_FORBIDDEN_CHARS = set('<>:"|?*\\')
_WINDOWS_DEVICES = {"con", "prn", "aux", "nul", *(f"{port}{n}" for port in ("com", "lpt") for n in range(1, 10))}
_ZIP_UTF8_FLAG = 0x800

_Entry = tuple[str, Callable[[], IO[bytes]]]


def read_path(path: Path) -> dict[str, bytes]:
    """Reads a task's files, given its folder, its task.toml, or a zip of the folder."""
    if path.name == "task.toml" and path.is_file():
        path = path.parent
    if path.is_dir():
        return _read_entries(_folder_entries(path))
    with path.open("rb") as file:
        return read_zip(file.read(MAX_BYTES + 1))


def read_zip(data: bytes) -> dict[str, bytes]:
    if len(data) > MAX_BYTES:
        raise _too_large_error()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            files = _read_entries(_zip_entries(archive))
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise BadInput(f"This is not a zip that can be read ({error}). Zip the task's folder again.") from None
    # Zipping a folder usually puts everything under its name.
    top = min((name for name in files if PurePosixPath(name).name == "task.toml"), key=len, default="")
    top = top.removesuffix("task.toml")
    return {name.removeprefix(top): content for name, content in files.items() if name.startswith(top)}


def check_paths(paths: Collection[str]) -> None:
    if problem := next(filter(None, (path_problem(path, paths) for path in paths)), None):
        raise BadInput(problem)


def path_problem(path: str, others: Collection[str]) -> str | None:
    """A path must stay inside the workspace, and no name may be both a file and a folder."""
    parts = path.split("/")
    if {"", ".", ".."} & set(parts) or not path.isprintable() or len(path.encode()) > MAX_PATH_BYTES:
        return f"{path[:100]!r} is not a plain path inside the folder, such as src/main.py."
    if any("/".join(parts[:end]) in others for end in range(1, len(parts))):
        return f"{path!r} is in a folder that has the same name as a file."
    return None


def _is_skipped(path: str) -> bool:
    """Whether it is never read. Folders such as node_modules alone would pass the limits on a task's size."""
    *folders, name = path.split("/")
    # The leading folder keeps rules for a workspace's top level, such as /dist/, from matching at every level.
    return _SYSTEM_FILES.match_file(name) or any(is_unrecorded(f"task/{folder}/") for folder in folders)


def _folder_entries(root: Path) -> Iterator[_Entry]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not _is_skipped(f"{name}/")]
        for path in (Path(folder, name) for name in (*folders, *names) if not _is_skipped(name)):
            name = path.relative_to(root).as_posix()
            if path.is_symlink() or not (path.is_file() or path.is_dir()):
                raise _not_a_file_error(name)
            if path.is_file():
                yield name, partial(io.FileIO, path)


def _zip_entries(archive: zipfile.ZipFile) -> Iterator[_Entry]:
    for entry in archive.infolist():
        # macOS writes UTF-8 names without saying so, and Windows PowerShell writes backslashes.
        name = entry.filename if entry.flag_bits & _ZIP_UTF8_FLAG else entry.filename.encode("cp437").decode()
        name = name.replace("\\", "/").removeprefix("./")
        if not name or name.endswith("/") or _is_skipped(name):
            continue
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise _not_a_file_error(name)
        # For other methods zipfile ignores the size asked for, so a small zip could expand and fill the memory.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadInput(f"{name!r} is compressed in an unusual way. Make the zip with the default settings.")
        yield name, partial(archive.open, entry)


def _read_entries(entries: Iterable[_Entry]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    lower_case_names: set[str] = set()
    bytes_left = MAX_BYTES
    for name, opener in entries:
        name = unicodedata.normalize("NFC", name)
        devices = _WINDOWS_DEVICES & {part.partition(".")[0] for part in name.lower().split("/")}
        if devices or _WINDOWS_FORBIDDEN_CHARS & set(name):
            raise BadInput(f"{name!r} cannot be saved on Windows, which some candidates use. Rename it.")
        if name.casefold() in lower_case_names:
            raise BadInput(f"There are two files named {name!r}, where capitals make no difference. Rename one.")
        lower_case_names.add(name.casefold())
        with opener() as file:
            files[name] = file.read(bytes_left + 1)
        bytes_left -= len(files[name])
        if bytes_left < 0 or len(files) > MAX_FILES:
            raise _too_large_error()
    check_paths(files)
    return files


def _not_a_file_error(name: str) -> BadInput:
    return BadInput(f"{name!r} is a link or a device. A task holds only ordinary files: put a copy there.")


def _too_large_error() -> TooLarge:
    return TooLarge(f"A task may hold {MAX_FILES:,} files and {MAX_BYTES // 2**20} MiB. Leave out what is not needed.")
