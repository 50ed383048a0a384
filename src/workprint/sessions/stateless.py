"""Analysis of a session file that is not stored. It takes and gives bytes, which cross to a worker cheaply."""

from typing import Literal

import msgspec

from workprint.contract.reading import read_record

MAX_FILE_BYTES = 512 * 2**20

Part = Literal["feature_vector", "integrity"]


def analyse_file(data: bytes, part: Part | None = None) -> bytes:
    from workprint.analysis.score import analyse

    result = analyse(read_record(data))
    return msgspec.json.encode(getattr(result, part) if part else result)
