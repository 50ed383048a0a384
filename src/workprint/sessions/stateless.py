"""Analysis of a session file that is not stored. It runs in a worker process."""

from pathlib import Path
from typing import Literal

import msgspec

from workprint.contract.reading import read_record

MAX_FILE_BYTES = 256 * 2**20

Part = Literal["feature_vector", "integrity"]


def analyse_file(file: Path, part: Part | None = None) -> bytes:
    from workprint.analysis.score import analyse

    result = analyse(read_record(file.read_bytes()))
    return msgspec.json.encode(getattr(result, part) if part else result)
