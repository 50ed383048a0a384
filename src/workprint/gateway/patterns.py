"""What counts as a test run. An agent's command is judged by the same lists as the candidate's own."""

from pathlib import Path

import msgspec
from msgspec import Struct

_EXTENSION = Path(__file__).parents[1] / "recorder" / "extension"


class _Patterns(Struct):
    wrappers: str
    task_types: dict[str, str]


PATTERNS = msgspec.json.decode((_EXTENSION / "patterns.json").read_bytes(), type=_Patterns)
