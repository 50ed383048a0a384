"""Combining, comparing and writing sets of files. Paths are relative, with forward slashes."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from workprint.contract.files import Content, File, Files

# As many as Linux follows in one path.
MAX_LINK_HOPS = 40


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
        if file.mode == "link":
            links[path] = os.fsdecode(file.data)
            continue
        (folder / path).write_bytes(file.data)
        if file.mode == "executable":
            (folder / path).chmod(0o755)
    for path, target in links.items():
        (folder / path).symlink_to(target)
