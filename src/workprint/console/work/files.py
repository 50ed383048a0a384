"""Reads a session's files as a reviewer is to see them. These replay the record, so they run in a worker."""

import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import select

from workprint.console.masking.text import NameMask
from workprint.console.names import Names
from workprint.console.rendering import render
from workprint.console.work.patch import diff_lines, make_patch, split_lines
from workprint.contract.errors import NotFound
from workprint.contract.files import Content, File, Files
from workprint.filetree import as_file, is_unsafe_path, overlay, text_of
from workprint.hiring.assignments import changes_so_far
from workprint.server.installation import Installation
from workprint.store.tables.hiring import invitations

MAX_LISTED_FILES = 200
# For a whole page. Each file's own page has as many again, and the downloads have everything.
MAX_SHOWN_LINES = 5000
MAX_LINE_CHARS = 2000


class ChangedFile(NamedTuple):
    path: str
    key: str
    kind: str
    # None if either side is not text.
    lines: list[str] | None
    added: int
    removed: int


def reviewed_changes(installation: Installation, session_id: str, names: Names) -> dict[str, Content | None]:
    return _starter_and_changes(installation, session_id, names)[1]


def reviewed_patch(installation: Installation, session_id: str, names: Names) -> bytes:
    return make_patch(*_starter_and_changes(installation, session_id, names))


def render_files(installation: Installation, session_id: str, search: str, values: dict[str, Any]) -> str:
    starter, changes = _starter_and_changes(installation, session_id, values["names"])
    found = sorted(path for path in overlay(starter, changes) if search.casefold() in path.casefold())
    return render(
        "session/files.html",
        changes=[_describe_change(path, starter.get(path), changes[path]) for path in sorted(changes)],
        listed=[(path, _key(path)) for path in found[:MAX_LISTED_FILES]],
        found=len(found),
        search=search,
        max_lines=MAX_SHOWN_LINES,
        **values,
    )


def render_file(installation: Installation, session_id: str, key: str, values: dict[str, Any]) -> str:
    starter, changes = _starter_and_changes(installation, session_id, values["names"])
    path = next((path for path in (*changes, *starter) if _key(path) == key), None)
    if path is None:
        raise NotFound("The work has no such file. Choose one from the session's list of files.")
    content = changes.get(path, starter.get(path))
    text = None if content is None else text_of(content)
    return render(
        "session/file.html",
        name=path,
        change=_describe_change(path, starter.get(path), content) if path in changes else None,
        file=None if content is None else as_file(content),
        lines=None if text is None else [_shortened(line) for line in split_lines(text)],
        max_lines=MAX_SHOWN_LINES,
        **values,
    )


def _key(path: str) -> str:
    """Stands for a path in an address, which would otherwise show a name that Hide names has since masked."""
    return hashlib.sha256(path.encode()).hexdigest()[:16]


def _describe_change(path: str, before: Content | None, after: Content | None) -> ChangedFile:
    kind = "Added" if before is None else "Deleted" if after is None else "Changed"
    old, new = text_of(before or ""), text_of(after or "")
    if old is None or new is None:
        return ChangedFile(path, _key(path), kind, None, 0, 0)
    lines = [_shortened(line) for line in diff_lines(old, new)]
    added, removed = (sum(line.startswith(sign) for line in lines) for sign in "+-")
    return ChangedFile(path, _key(path), kind, lines, added, removed)


def _shortened(line: str) -> str:
    return line.rstrip("\r\n") if len(line) <= MAX_LINE_CHARS else line[:MAX_LINE_CHARS] + "…"


def _starter_and_changes(
    installation: Installation, session_id: str, names: Names
) -> tuple[Files, dict[str, Content | None]]:
    task, changes = changes_so_far(installation, session_id)
    with installation.db.read() as connection:
        invitee = connection.execute(
            select(*invitations.c["candidate", "email"]).filter_by(session_id=session_id)
        ).first()
    if task is None or invitee is None:
        raise NotFound("This session was not on one of this server's tasks, so there is no starter to compare it with.")
    changes = {path: content for path, content in changes.items() if not is_unsafe_path(path)}
    if names.hidden:
        changes = _masked(NameMask([invitee.candidate], task.statement, invitee.email), task.starter, changes)
    return task.starter, changes


def _masked(mask: NameMask, starter: Files, changes: Mapping[str, Content | None]) -> dict[str, Content | None]:
    """Masks only the lines and paths that the candidate wrote, so that a patch still applies to the starter."""
    # Imported here so that the process which serves requests never loads analysis.
    from workprint.console.masking.replay import mask_paths

    shown_paths = mask_paths(mask, [path for path in changes if path not in starter])
    masked = {}
    for path, content in changes.items():
        if content is not None and (text := text_of(content)) is not None:
            given = set(split_lines(text_of(starter.get(path, "")) or ""))
            pairs = zip(split_lines(text), split_lines(mask(text)), strict=True)
            text = "".join(line if line in given else masked_line for line, masked_line in pairs)
            content = text if isinstance(content, str) else File(text.encode(), content.mode)
        masked[shown_paths.get(path, path)] = content
    return masked
