"""What a secret looks like in a command or its output. The VS Code extension masks by the same file."""

from pathlib import Path

import msgspec
from msgspec import Struct


class SecretShapes(Struct):
    secret_word: str
    certain_secrets: list[str]
    likely_secrets: list[str]


SECRET_SHAPES = msgspec.json.decode(Path(__file__).with_suffix(".json").read_bytes(), type=SecretShapes)
