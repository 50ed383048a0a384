"""Analysis of a session file that is not stored. It runs in a worker process."""

import gc
import mmap
from pathlib import Path
from typing import Literal

import msgspec

from workprint.contract.reading import read_record
from workprint.contract.records import Record

MAX_FILE_BYTES = 256 * 2**20

Part = Literal["feature_vector", "integrity"]


class _ResultBytes(bytes):
    """The JSON result, pickled as plain bytes.

    It keeps a reference to the analysed session, so that the slow work of freeing that happens after the reply is sent.
    """

    facts: object

    def __reduce__(self) -> tuple[type[bytes], tuple[bytes]]:
        return bytes, (bytes(self),)


def _read(file: Path) -> Record:
    if not file.stat().st_size:
        return read_record(b"")
    # The file was only just written, so its pages are in memory and need no copy.
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return read_record(content)


def analyse_file(file: Path, part: Part | None = None) -> bytes:
    from workprint.analysis.facts import SessionFacts
    from workprint.analysis.score import result_of

    facts = SessionFacts.of(_read(file))
    result = result_of(facts)
    answer = _ResultBytes(msgspec.json.encode(getattr(result, part) if part else result))
    answer.facts = facts
    # Move every object to the oldest generation, or the garbage collector would scan them all before the reply.
    gc.freeze()
    gc.unfreeze()
    return answer
