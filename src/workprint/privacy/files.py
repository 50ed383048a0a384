"""Which files are left out of the record, by their names. files.js applies the same two lists."""

from pathlib import Path

from pathspec import GitIgnoreSpec

_FOLDER = Path(__file__).parent

SECRET_FILE_PATTERNS = [
    line
    for line in (_FOLDER / "secrets.gitignore").read_text(encoding="utf-8").splitlines()
    if line and not line.startswith("#")
]
_SECRETS = GitIgnoreSpec.from_lines(SECRET_FILE_PATTERNS)
_NOT_WORK = GitIgnoreSpec.from_lines((_FOLDER / "unrecorded.gitignore").read_text(encoding="utf-8").splitlines())


def is_secret_file(path: str) -> bool:
    """Whether this relative path names a file of keys or passwords. A folder's path ends with a slash."""
    return _SECRETS.match_file(path.lower())


def is_unrecorded(path: str) -> bool:
    """Whether no workplace records this relative path: a secret, a dependency, or something that a tool left behind."""
    return is_secret_file(path) or _NOT_WORK.match_file(path.lower())
