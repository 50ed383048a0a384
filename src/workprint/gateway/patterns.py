"""What counts as a secret and as a test run. An agent's command is judged by the same lists as the candidate's own."""

from pathlib import Path

import msgspec
from msgspec import Struct

_EXTENSION = Path(__file__).parents[1] / "recorder" / "extension"


class _Patterns(Struct):
    secret_word: str
    certain_secrets: list[str]
    likely_secrets: list[str]
    wrappers: str
    task_types: dict[str, str]


PATTERNS = msgspec.json.decode((_EXTENSION / "patterns.json").read_bytes(), type=_Patterns)

_UNRECORDED = (_EXTENSION / "unrecorded.gitignore").read_text(encoding="utf-8")
SECRET_FILES = _UNRECORDED.split("# Secrets\n")[1].split("\n\n")[0].splitlines()
