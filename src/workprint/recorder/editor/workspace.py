"""Which files are part of the work, and their text. The extension applies the same rules (workspace.js)."""

import codecs
import os
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

from msgspec import Struct
from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore import GitIgnorePatternError

from workprint.contract.errors import BadInput
from workprint.privacy.files import is_unrecorded


class Limits(Struct, frozen=True):
    # Some ten thousand lines: a larger file is data or generated.
    file_bytes: int = 512 * 1024
    # The largest task, with room for the candidate's own files.
    files: int = 30_000
    total_chars: int = 300_000_000
    # A folder with more new files than this is left out, as installed or generated and not written by hand.
    flood: int = 200
    # A folder that holds one of these is an environment or a cache, whatever it is called.
    environment_marks: tuple[str, ...] = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")


LIMITS = Limits()
# For a folder that someone chose themselves. A home folder is past these, and most projects are not.
CHOSEN_FOLDER_LIMITS = Limits(files=5_000, total_chars=50_000_000)

# What Python makes of a name that is not UTF-8, and that the editor cannot open.
_UNDECODED = re.compile("[\ud800-\udfff]")

_Rules = list[tuple[str, GitIgnoreSpec]]


def read_starters(root: Path, limits: Limits = CHOSEN_FOLDER_LIMITS) -> dict[str, str]:
    """The text of every file that would be recorded. Raises BadInput if the folder is too large to be one project."""
    paths = list(islice(_everything(root, "", []), limits.files + 1))
    texts: dict[str, str] = {}
    total = 0
    for path in paths if len(paths) <= limits.files else ():
        if total <= limits.total_chars and (text := read_text(root, path)) is not None:
            texts[path] = text
            total += len(text)
    if len(paths) > limits.files or total > limits.total_chars:
        raise BadInput(
            f"{root} holds more than {limits.files:,} files or {limits.total_chars // 10**6} MB of text. "
            "Choose the folder of this one project, or list what is not part of it in its .gitignore."
        )
    return texts


def list_files(root: Path, known: Collection[str]) -> list[str]:
    """The paths on disk that belong in a record that already holds the `known` ones."""
    known_folders = {str(folder) for path in known for folder in PurePosixPath(path).parents}

    def visit(prefix: str, inherited: _Rules) -> Iterator[str]:
        files, folders, rules = _entries(root, prefix, inherited)
        flooded = sum(path not in known for path in files) > LIMITS.flood
        yield from (path for path in files if not flooded or path in known)
        for folder in folders:
            if folder in known_folders:
                yield from visit(f"{folder}/", rules)
            elif len(found := list(islice(_everything(root, f"{folder}/", rules), LIMITS.flood + 1))) <= LIMITS.flood:
                yield from found

    return list(visit("", []))


def read_text(root: Path, path: str) -> str | None:
    """A file's text, or None if it is gone, large or binary."""
    try:
        with (root / path).open("rb") as file:
            data = file.read(LIMITS.file_bytes + 1)
    except OSError:
        return None
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if wide else "utf-8-sig", "replace")
    return None if len(data) > LIMITS.file_bytes or "\0" in text else text


def _everything(root: Path, prefix: str, inherited: _Rules) -> Iterator[str]:
    waiting = [(prefix, inherited)]
    for inside, outer in waiting:
        files, folders, rules = _entries(root, inside, outer)
        yield from files
        waiting += [(f"{folder}/", rules) for folder in folders]


def _entries(root: Path, prefix: str, inherited: _Rules) -> tuple[list[str], list[str], _Rules]:
    try:
        entries = {entry.name: entry for entry in os.scandir(root / prefix) if not _UNDECODED.search(entry.name)}
    except OSError:
        entries = {}
    if prefix and not entries.keys().isdisjoint(LIMITS.environment_marks):
        return [], [], inherited
    own = read_text(root, f"{prefix}.gitignore") if ".gitignore" in entries else None
    rules = [(prefix, _parse(own)), *inherited] if own else inherited
    files = [prefix + name for name, entry in entries.items() if entry.is_file(follow_symlinks=False)]
    folders = [prefix + name for name, entry in entries.items() if entry.is_dir(follow_symlinks=False)]
    return (
        [path for path in files if not _ignores(rules, path)],
        [path for path in folders if not _ignores(rules, f"{path}/")],
        rules,
    )


def _parse(gitignore: str) -> GitIgnoreSpec:
    spec = GitIgnoreSpec.from_lines([])
    for line in gitignore.splitlines():
        try:
            spec += GitIgnoreSpec.from_lines([line])
        except GitIgnorePatternError:
            # To git, too, a malformed pattern matches nothing.
            continue
    return spec


def _ignores(rules: _Rules, path: str) -> bool:
    """The nearest .gitignore that mentions the entry decides."""
    verdicts = (spec.check_file(path.removeprefix(prefix)).include for prefix, spec in rules)
    return is_unrecorded(path) or next((one for one in verdicts if one is not None), False)
