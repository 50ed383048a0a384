"""Reads the public data sets, each in its authors' own format."""

import ast
import csv
import gzip
import io
import re
import zlib
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct
from rapidfuzz.distance import Postfix, Prefix

from workprint.contract.errors import BadInput
from workprint.contract.reading import read_json

T = TypeVar("T")

# Thresholds were chosen on the tuning half alone, and the model card reports the other.
Half = Literal["held-out", "tuning", "all"]

_FENCED = re.compile(r"^[ \t]*```[\w+]*[ \t]*\n(.*?)^[ \t]*```", re.MULTILINE | re.DOTALL)


class Transaction(Struct):
    time: datetime
    # Offset, characters deleted, text inserted.
    patches: list[tuple[int, int, str]]


class Trace(Struct, rename="camel"):
    start_content: str
    end_content: str
    txns: list[Transaction]
    name: str = ""


class ChatTurn(Struct):
    person: str
    task: str
    prompt: str
    response: str
    # What the person copied out of the response.
    copied: list[str]

    @property
    def code_blocks(self) -> list[str]:
        return [block for block in _FENCED.findall(self.response) if block.strip()]


class DatasetTask(Struct):
    name: str
    task_description: str
    function_signature: str
    solution: str


class _ChatRow(Struct):
    programmer_id: str
    task_name: str
    request: str
    response: str
    copy_events: str


class _Step(Struct):
    assignment: str = msgspec.field(name="AssignmentID")
    student: str = msgspec.field(name="SubjectID")
    text: str = msgspec.field(name="X-CodeState")
    seconds: str = msgspec.field(name="X-ElapsedTime")


class DataSets:
    """A folder that holds editing-traces, realhumaneval and fitech. With `limit`, a quick run on that many of each."""

    def __init__(self, folder: Path, half: Half = "held-out", limit: int | None = None) -> None:
        self.folder = folder
        self.half = half
        self.limit = limit

    def is_chosen(self, key: str) -> bool:
        """Whether the person or task with this name is in the half that was asked for."""
        return self.half == "all" or (zlib.crc32(key.encode()) >> 8) % 2 == (self.half == "held-out")

    @cached_property
    def traces(self) -> list[Trace]:
        """Keystrokes as editors recorded them."""
        names = ("sveltecomponent", "rustcode", "json-crdt-patch", "clownschool_flat")
        return [
            msgspec.structs.replace(read_json(self._read(f"editing-traces/{name}.json.gz"), Trace, name), name=name)
            for name in names
        ]

    @cached_property
    def attempts(self) -> list[Trace]:
        """Beginners' attempts, named assignment/student, with edits worked out from one state and the next."""
        steps: defaultdict[str, list[_Step]] = defaultdict(list)
        for step in self._rows("fitech/MainTable.csv.gz", _Step):
            steps[f"{step.assignment}/{step.student}"].append(step)
        return [_trace_of(name, states) for name, states in steps.items()]

    @cached_property
    def turns(self) -> list[ChatTurn]:
        return [
            ChatTurn(
                person=row.programmer_id,
                task=row.task_name,
                prompt="".join(message["content"] for message in ast.literal_eval(row.request)[-1:]),
                response=row.response,
                copied=[copy["copied"] for copy in ast.literal_eval(row.copy_events)],
            )
            for row in self._rows("realhumaneval/chat_data.csv.gz", _ChatRow)
        ]

    @cached_property
    def conversations(self) -> list[list[ChatTurn]]:
        """Each person's turns on each task."""
        found: defaultdict[tuple[str, str], list[ChatTurn]] = defaultdict(list)
        for turn in self.turns:
            found[turn.person, turn.task].append(turn)
        return list(found.values())

    @cached_property
    def tasks(self) -> list[DatasetTask]:
        return self._rows("realhumaneval/tasks_data.csv.gz", DatasetTask)

    def _rows(self, name: str, shape: type[T]) -> list[T]:
        text = self._read(name).decode("utf-8-sig", "replace")
        csv.field_size_limit(max(len(text), csv.field_size_limit()))
        try:
            return [msgspec.convert(row, shape) for row in csv.DictReader(io.StringIO(text, newline=""))]
        except (csv.Error, msgspec.ValidationError) as error:
            raise BadInput(f"{self.folder / name} is not as published: {error}. Fetch it again.") from None

    def _read(self, name: str) -> bytes:
        try:
            return gzip.decompress((self.folder / name).read_bytes())
        except (OSError, EOFError, zlib.error):
            raise BadInput(
                f"{self.folder / name} is missing or damaged. The model card says where to get it."
            ) from None


def _trace_of(name: str, steps: list[_Step]) -> Trace:
    start, text, txns = datetime(2022, 1, 1, tzinfo=UTC), steps[0].text, []
    for step in steps[1:]:
        if step.text != text:
            head = Prefix.similarity(text, step.text)
            tail = Postfix.similarity(text[head:], step.text[head:])
            patch = (head, len(text) - head - tail, step.text[head : len(step.text) - tail])
            txns.append(Transaction(start + timedelta(seconds=float(step.seconds)), [patch]))
            text = step.text
    return Trace(steps[0].text, text, txns, name)
