"""Changes to a set of files, as lines to show and as a patch that `git apply` takes."""

import base64
import difflib
import hashlib
import re
import string
import zlib
from collections.abc import Iterator, Mapping

from workprint.contract.files import Content, File, Files
from workprint.filetree import UNIX_MODES, as_file, text_of

# Comparing lines takes quadratic time at worst, so a longer file is shown as replaced whole.
MAX_COMPARED_LINES = 20_000
# git writes binary data in lines of up to 52 bytes, each led by a letter for its length.
_LINE_LENGTHS = string.ascii_uppercase + string.ascii_lowercase


def split_lines(text: str) -> list[str]:
    """With their ends. As in git, only a line feed ends a line."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def diff_lines(before: str, after: str) -> list[str]:
    """The hunks of a unified diff."""
    old, new = split_lines(before), split_lines(after)
    if max(len(old), len(new)) <= MAX_COMPARED_LINES:
        lines = list(difflib.unified_diff(old, new))[2:]
    else:
        heading = f"@@ -{min(len(old), 1)},{len(old)} +{min(len(new), 1)},{len(new)} @@\n"
        lines = [heading, *(f"-{line}" for line in old), *(f"+{line}" for line in new)]
    ended = ([line] if line.endswith("\n") else [f"{line}\n", "\\ No newline at end of file\n"] for line in lines)
    return [line for group in ended for line in group]


def make_patch(starter: Files, changes: Mapping[str, Content | None]) -> bytes:
    deletions: list[str] = []
    others: list[str] = []
    for path in sorted(changes):
        before, after = (None if each is None else as_file(each) for each in (starter.get(path), changes[path]))
        # git cannot turn a link into a file or the reverse, so one is deleted and the other added.
        if before and (after is None or (before.mode == "link") != (after.mode == "link")):
            deletions += _file_patch(path, before, None)
            before = None
        if after:
            others += _file_patch(path, before, after)
    return "".join([*deletions, *others]).encode()


def _file_patch(path: str, before: File | None, after: File | None) -> Iterator[str]:
    old_name, new_name = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    yield f"diff --git {old_name} {new_name}\n"
    if before and after:
        if before.mode != after.mode:
            yield f"old mode {UNIX_MODES[before.mode]:o}\nnew mode {UNIX_MODES[after.mode]:o}\n"
    elif file := before or after:
        yield f"{'new' if after else 'deleted'} file mode {UNIX_MODES[file.mode]:o}\n"
    yield f"index {_object_id(before)}..{_object_id(after)}\n"
    old, new = (text_of(File(each.data)) if each else "" for each in (before, after))
    if old is None or new is None:
        yield from _binary_patch(after.data if after else b"")
    elif old != new:
        yield f"--- {old_name if before else '/dev/null'}\n+++ {new_name if after else '/dev/null'}\n"
        yield from diff_lines(old, new)


def _binary_patch(data: bytes) -> Iterator[str]:
    yield f"GIT binary patch\nliteral {len(data)}\n"
    compressed = zlib.compress(data)
    for start in range(0, len(compressed), len(_LINE_LENGTHS)):
        piece = compressed[start : start + len(_LINE_LENGTHS)]
        yield f"{_LINE_LENGTHS[len(piece) - 1]}{base64.b85encode(piece, pad=True).decode()}\n"
    yield "\n"


def _object_id(file: File | None) -> str:
    if file is None:
        return "0" * 40
    return hashlib.sha1(b"blob %d\0" % len(file.data) + file.data, usedforsecurity=False).hexdigest()


def _quoted(name: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", name) + '"' if re.search(r'[ "\\]', name) else name
