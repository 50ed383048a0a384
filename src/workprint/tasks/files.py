"""A task's files, from a folder or a zip. Nothing is ever unpacked to disk."""

import io
import os
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from pathspec import GitIgnoreSpec

from workprint.contract.errors import BadInput, TooLarge
from workprint.contract.files import File, FileMode
from workprint.filetree import file_mode
from workprint.privacy.files import is_unrecorded

# A repository of 20,000 files and 200 MB, with room for its solution and hidden tests.
MAX_FILES = 25_000
MAX_BYTES = 256 * 2**20
MAX_PATH_BYTES = 240

# Every folder has some of these, so they are dropped without being named as left out.
_SYSTEM_FILES = GitIgnoreSpec.from_lines([".DS_Store", "._*", "Thumbs.db", "desktop.ini", ".git"])
_WINDOWS_FORBIDDEN_CHARS = set('<>:"|?*\\')
_WINDOWS_DEVICES = {"con", "prn", "aux", "nul", *(f"{port}{n}" for port in ("com", "lpt") for n in range(1, 10))}
_ZIP_UTF8_FLAG = 0x800


class Entry(NamedTuple):
    """A file that is listed, and not yet read."""

    name: str
    mode: FileMode
    size: int
    open: Callable[[], IO[bytes]]


def read_path(path: Path) -> dict[str, File]:
    """Reads a task's files, given its folder, its task.toml, or a zip of the folder."""
    if path.name == "task.toml" and path.is_file():
        path = path.parent
    if path.is_dir():
        return read_entries(_folder_entries(path))
    return read_zip(path)


def read_zip(source: bytes | Path) -> dict[str, File]:
    if (len(source) if isinstance(source, bytes) else source.stat().st_size) > MAX_BYTES:
        raise too_large_error()
    try:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
            files = read_entries(_zip_entries(archive))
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


def name_problem(name: str, lower_case_names: Collection[str]) -> str | None:
    """Why a task cannot hold a file with this path, beside those that it already has."""
    devices = _WINDOWS_DEVICES & {part.partition(".")[0] for part in name.lower().split("/")}
    if devices or _WINDOWS_FORBIDDEN_CHARS & set(name):
        return f"{name!r} cannot be saved on Windows, which some candidates use. Rename it."
    if name.casefold() in lower_case_names:
        return f"There are two files named {name!r}, where capitals make no difference. Rename one."
    return path_problem(name, ())


def is_skipped(path: str) -> bool:
    """Whether it is never read. Folders such as node_modules alone would pass the limits on a task's size."""
    *folders, name = path.split("/")
    return _SYSTEM_FILES.match_file(name) or any(map(_is_skipped_folder, folders))


@lru_cache(maxsize=4096)
def _is_skipped_folder(name: str) -> bool:
    # The leading folder keeps rules for a workspace's top level, such as /dist/, from matching at every level.
    return is_unrecorded(f"task/{name}/")


def _folder_entries(root: Path) -> Iterator[Entry]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not is_skipped(f"{name}/")]
        for path in (Path(folder, name) for name in (*folders, *names) if not is_skipped(name)):
            name = path.relative_to(root).as_posix()
            status = path.lstat()
            if stat.S_ISLNK(status.st_mode):
                yield Entry(name, "link", status.st_size, partial(io.BytesIO, os.fsencode(path.readlink())))
            elif stat.S_ISREG(status.st_mode):
                yield Entry(name, file_mode(status.st_mode), status.st_size, partial(io.FileIO, path))
            elif not stat.S_ISDIR(status.st_mode):
                raise BadInput(f"{name!r} is a device, pipe or socket. A task holds only files and links: remove it.")


def _zip_entries(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for entry in archive.infolist():
        # macOS writes UTF-8 names without saying so, and Windows PowerShell writes backslashes.
        name = entry.filename if entry.flag_bits & _ZIP_UTF8_FLAG else entry.filename.encode("cp437").decode()
        name = name.replace("\\", "/").removeprefix("./")
        if not name or name.endswith("/") or is_skipped(name):
            continue
        # For other methods zipfile ignores the size asked for, so a small zip could expand and fill the memory.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadInput(f"{name!r} is compressed in an unusual way. Make the zip with the default settings.")
        yield Entry(name, file_mode(entry.external_attr >> 16), entry.file_size, partial(archive.open, entry))


def read_entries(entries: Iterable[Entry]) -> dict[str, File]:
    """Sizes are added up before anything is read, so that too much is refused at once."""
    listed = list(islice(entries, MAX_FILES + 1))
    if len(listed) > MAX_FILES or sum(entry.size for entry in listed) > MAX_BYTES:
        raise too_large_error()
    files: dict[str, File] = {}
    lower_case_names: set[str] = set()
    for name, mode, size, opener in listed:
        name = unicodedata.normalize("NFC", name)
        if problem := name_problem(name, lower_case_names):
            raise BadInput(problem)
        lower_case_names.add(name.casefold())
        with opener() as file:
            files[name] = File(file.read(size + 1), mode)
    check_paths(files)
    return files


def too_large_error() -> TooLarge:
    return TooLarge(f"A task may hold {MAX_FILES:,} files and {MAX_BYTES // 2**20} MiB. Leave out what is not needed.")
