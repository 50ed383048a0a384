"""Combining, comparing and writing sets of files. Paths are relative, with forward slashes."""

import hashlib
import io
import os
import re
import stat
import sys
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from workprint.contract.files import Content, File, FileMode, Files

# As many as Linux follows in one path.
MAX_LINK_HOPS = 40
ZIP_CHUNK_BYTES = 2**20
_ZIP_UNIX_SYSTEM = 3
# As git and zip files write them.
UNIX_MODES: dict[FileMode, int] = {"file": 0o100644, "executable": 0o100755, "link": 0o120000}
_UNSAFE_PATH = re.compile(r"^[/\\]|^[a-z]:|(^|[/\\])(\.\.|\.git|git~1)[. ]*([/\\:]|$)", re.IGNORECASE)


def is_unsafe_path(path: str) -> bool:
    """Whether on some system it leads out of its folder, or into git's own files, some of which git would run."""
    return bool(_UNSAFE_PATH.search(path))


def file_mode(unix_mode: int) -> FileMode:
    return "link" if stat.S_ISLNK(unix_mode) else "executable" if unix_mode & stat.S_IXUSR else "file"


def as_file(content: Content) -> File:
    return File(content.encode()) if isinstance(content, str) else content


def as_content(file: File) -> Content:
    text = text_of(file)
    return file if text is None or file.mode != "file" else text


def text_of(content: Content) -> str | None:
    """The text of an ordinary or executable file. None for a binary file or a link."""
    if isinstance(content, str):
        return content
    if content.mode == "link" or b"\0" in content.data:
        return None
    try:
        return content.data.decode()
    except UnicodeDecodeError:
        return None


def parent_folders(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def overlay(base: Files, changes: Mapping[str, Content | None]) -> dict[str, Content]:
    """`base` with the changes made, where None deletes a file. New text for an executable stays executable.

    A changed path replaces whatever is in its way: a folder of the same name, or a file or link named as its folder.
    """
    written = {path: content for path, content in changes.items() if content is not None}
    files = dict(base)
    if new := written.keys() - base.keys():
        in_the_way = {folder for path in new for folder in parent_folders(path)} & base.keys()
        in_the_way.update(path for path in base if not new.isdisjoint(parent_folders(path)))
        for path in in_the_way:
            del files[path]
    for path in changes.keys() - written.keys():
        files.pop(path, None)
    for path, content in written.items():
        before = base.get(path)
        keeps_mode = isinstance(content, str) and isinstance(before, File) and before.mode == "executable"
        files[path] = File(as_file(content).data, "executable") if keeps_mode else content
    return files


def changes_between(base: Files, files: Files) -> dict[str, Content | None]:
    """What differs in `files`, with None for each file that is gone."""
    deleted: dict[str, Content | None] = dict.fromkeys(path for path in base if path not in files)
    return deleted | {path: content for path, content in files.items() if base.get(path) != content}


def tree_sha256(files: Files) -> str:
    digest = hashlib.sha256()
    for path in sorted(files):
        file = as_file(files[path])
        digest.update(f"{path}\0{file.mode}\0{len(file.data)}\0".encode())
        digest.update(file.data)
    return digest.hexdigest()


def escaping_links(files: Files) -> list[str]:
    """The links that loop, or that lead out of the folder, whether directly or through other links."""
    targets = {
        path: os.fsdecode(file.data) for path, file in files.items() if isinstance(file, File) and file.mode == "link"
    }
    return [path for path in targets if not _stays_inside(path, targets)]


def _stays_inside(path: str, targets: Mapping[str, str]) -> bool:
    resolved: list[str] = []
    remaining, hops = path.split("/")[::-1], 0
    while remaining:
        part = remaining.pop()
        if part == "..":
            if not resolved:
                return False
            resolved.pop()
        elif (target := targets.get("/".join([*resolved, part]))) is not None:
            hops += 1
            if hops > MAX_LINK_HOPS or not target or target.startswith("/") or set(target) & set("\\:\0"):
                return False
            remaining += target.split("/")[::-1]
        elif part not in ("", "."):
            resolved.append(part)
    return True


def write_tree(folder: Path, files: Files) -> None:
    """Writes into an empty or missing folder. Links are made last, so that nothing is written through one."""
    for parent in {"", *(path.rpartition("/")[0] for path in files)}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    links = {}
    for path, content in files.items():
        file = as_file(content)
        # Windows lets few users make links, so there it becomes a file that holds its target, as with git.
        if file.mode == "link" and sys.platform != "win32":
            links[path] = os.fsdecode(file.data)
            continue
        (folder / path).write_bytes(file.data)
        if file.mode == "executable":
            (folder / path).chmod(0o755)
    for path, target in links.items():
        (folder / path).symlink_to(target)


class _UnseekableBuffer(io.RawIOBase):
    """Collects what zipfile writes. Since it cannot seek, zipfile never goes back to bytes that were already sent."""

    def __init__(self) -> None:
        self.written = bytearray()

    def write(self, data: Any) -> int:
        self.written += data
        return len(data)


def zip_chunks(files: Iterable[tuple[str, Content]]) -> Iterator[bytes]:
    """A zip with execute bits and links, made as it is sent."""
    output = _UnseekableBuffer()
    with zipfile.ZipFile(output, "w") as archive:
        for path, content in files:
            file, entry = as_file(content), zipfile.ZipInfo(path)
            entry.create_system, entry.external_attr = _ZIP_UNIX_SYSTEM, (UNIX_MODES[file.mode] | 0o644) << 16
            archive.writestr(entry, file.data, zipfile.ZIP_DEFLATED, compresslevel=1)
            if len(output.written) >= ZIP_CHUNK_BYTES:
                yield bytes(output.written)
                output.written.clear()
    yield bytes(output.written)


def read_zip_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Content:
    return as_content(File(archive.read(entry), file_mode(entry.external_attr >> 16)))
