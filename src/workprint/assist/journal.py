"""Reads and writes a run's folder: its plan, an append-only journal, and the frames sent to the assistant."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock, Timeout

from workprint.assist.configuration import differences, this_method
from workprint.assist.records import CaptureBegan, CaptureEnded, Entry, Plan, ScenarioRecord, StepRecord, mode_of
from workprint.calibration.procedure import digest
from workprint.capture.files import write_atomically
from workprint.capture.receipts import Frame
from workprint.contract.errors import BadInput, Conflict, NotFound
from workprint.contract.reading import read_json

T = TypeVar("T")

PLAN_FILE = "plan.json"
_LOCK_FILE = ".lock"


def save_json(path: Path, value: object) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def load_json(path: Path, shape: type[T]) -> T:
    return read_json(path.read_bytes(), shape, str(path))


def append_line(path: Path, value: object) -> None:
    with path.open("a+b") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                file.seek(0)
                file.truncate(file.read().rfind(b"\n") + 1)
        file.write(msgspec.json.encode(value) + b"\n")
        file.flush()
        os.fsync(file.fileno())


def read_lines(path: Path, shape: type[T]) -> list[T]:
    """Reads a file of JSON lines, skipping a last line that has no line ending.

    Such a line was cut off by a crash before anything relied on it. The next append replaces it.
    """
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    return [read_json(line, shape, f"Line {n} of {path}") for n, line in enumerate(lines, 1) if line.strip()]


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / _LOCK_FILE).acquire(blocking=False)
    except Timeout:
        raise Conflict(f"Another workprint command is at work in {folder}. Let it finish first.") from None
    with held:
        yield


class RunJournal:
    """The records of one run. Opening it checks each against the plan and workload, and raises if one does not fit."""

    def __init__(self, folder: Path) -> None:
        if not (folder / PLAN_FILE).is_file():
            raise NotFound(f"{folder} holds no calibration. Make one with: workprint assist calibrate --output DIR")
        self.folder = folder
        self.plan = load_json(folder / PLAN_FILE, Plan)
        if changed := differences(self.plan.configuration.method, this_method()):
            raise Conflict(f"{folder} was measured by another method ({', '.join(changed)}). Calibrate again.")
        self.plan_digest = digest(self.plan)
        self.samples: list[ScenarioRecord] = []
        # By capture id, in order. The value is None for a capture that was killed before its end was recorded.
        self.captures: dict[str, CaptureEnded | None] = {}
        self._path = folder / "journal.jsonl"
        for number, entry in enumerate(read_lines(self._path, Entry), 1):  # type: ignore[arg-type, var-annotated]
            if problem := self._find_problem(entry):
                raise BadInput(f"Record {number} of {self._path} {problem}. The run cannot be used; measure again.")
            self._take(entry)

    @classmethod
    def begin(cls, folder: Path, plan: Plan) -> "RunJournal":
        if any(path.name != _LOCK_FILE for path in folder.iterdir()):
            raise Conflict(f"{folder} holds other files. Give an empty or new folder.")
        save_json(folder / PLAN_FILE, plan)
        return cls(folder)

    @property
    def is_complete(self) -> bool:
        return len(self.samples) == self.plan.scenarios

    @property
    def evidence_is_final(self) -> bool:
        return all(ended and ended.receipt.final for ended in self.captures.values())

    @property
    def data_digest(self) -> str:
        return digest([self.plan, self.samples, list(self.captures.items())])

    def add(self, entry: Entry) -> None:
        append_line(self._path, entry)
        self._take(entry)

    def frame_path(self, sha256: str) -> Path:
        return self.folder / "frames" / f"{sha256}.png"

    def keep(self, frame: Frame) -> None:
        if not (path := self.frame_path(frame.sha256)).exists():
            path.parent.mkdir(exist_ok=True)
            write_atomically(path, frame.png)

    def _take(self, entry: Entry) -> None:
        if isinstance(entry, ScenarioRecord):
            self.samples.append(entry)
        else:
            self.captures[entry.capture] = entry if isinstance(entry, CaptureEnded) else None

    def _find_problem(self, entry: Entry) -> str | None:
        if entry.plan != self.plan_digest:
            return "belongs to another run, or the plan was edited"
        if isinstance(entry, CaptureBegan):
            return "repeats a capture" if entry.capture in self.captures else None
        if entry.capture != next(reversed(self.captures), None) or self.captures[entry.capture]:
            return "lies outside its capture"
        if isinstance(entry, CaptureEnded):
            return "holds another capture's receipt" if entry.receipt.run_id != entry.capture else None
        if self.is_complete or entry.index != len(self.samples):
            return "is out of turn: a sample is missing, repeated or extra"
        if (entry.seed is msgspec.UNSET) == (self.plan.seed is None):
            return "must have a seed if the plan has none, and only then"
        played = self.plan.scenario(entry.index, entry.seed)
        if (entry.mode, entry.scenario) != (mode_of(entry.index), digest(played)):
            return "is not of the mode and scenario that the seed fixes"
        if len(entry.steps) > len(played.steps) or (len(entry.steps) < len(played.steps) and not entry.failure):
            return "does not have its scenario's steps"
        if not all(_is_possible(step, last=step is entry.steps[-1]) for step in entry.steps):
            return "has moments that are missing or out of order"
        return None


def _is_possible(step: StepRecord, last: bool) -> bool:
    answer = step.exchanges[-1]
    moments = [
        moment
        for each in step.exchanges
        for moment in (each.request_at, each.first_token_at, each.final_token_at, each.action_at)
        if moment is not None
    ]
    return (
        step.state_at <= step.evidence_at
        and moments == sorted(moments)
        and all((each.failure is None) != (each.final_token_at is None) for each in step.exchanges)
        and all((each.received is None) == (each.action_at is None) for each in step.exchanges)
        and not any(each.failure for each in step.exchanges[:-1])
        and (last if answer.failure else answer.frame == step.frame and answer.request_at >= step.evidence_at)
    )
