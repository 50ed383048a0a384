"""Stores the installation's qualification history: seeds that were used, frozen thresholds, and every attempt."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock
from msgspec import Struct, field

from workprint.assist.configuration import Configuration
from workprint.assist.journal import append_line, load_json, read_lines, save_json
from workprint.assist.thresholds import Thresholds
from workprint.calibration.procedure import AwareDatetime, FrozenThresholds
from workprint.contract.settings import private_folder

Outcome = Literal["qualified", "failed", "void", "refused", "unfinished"]


class Criteria(Struct, frozen=True, forbid_unknown_fields=True):
    """What is reviewed and frozen: the thresholds, with the configuration and the seed that they came from."""

    thresholds: Thresholds
    configuration: Configuration
    calibration_seed: int | None


class Calibrated(Struct, frozen=True, tag="calibration"):
    seed: int
    format: Literal[1] = 1


class Attempt(Struct, frozen=True, kw_only=True, tag="attempt"):
    """An attempt to qualify. It is appended before measuring, at each pause and at the end; the last entry counts.

    `paused_at` is the digest of the run's data when it was last paused cleanly, and None while it is measuring.
    """

    format: Literal[1] = 1
    number: int
    began_at: AwareDatetime = field(default_factory=lambda: datetime.now(UTC))
    assistant: str | None = None
    version: int | None = None
    seed: int | None = None
    outcome: Outcome = "unfinished"
    reason: str = ""
    paused_at: str | None = None


class QualificationStore:
    def __init__(self, data: Path) -> None:
        self.data, self.folder = data, data / "assist"
        self._path = self.folder / "ledger.jsonl"

    def append(self, entry: Calibrated | Attempt) -> None:
        private_folder(self.data, self.folder.name)
        with FileLock(self._path.with_suffix(".lock")):
            append_line(self._path, entry)

    def attempts(self) -> list[Attempt]:
        return list({entry.number: entry for entry in self._entries() if isinstance(entry, Attempt)}.values())

    def calibration_seeds(self) -> set[int]:
        return {entry.seed for entry in self._entries() if isinstance(entry, Calibrated)}

    def attempt_with(self, seed: int) -> Attempt | None:
        return next((attempt for attempt in self.attempts() if attempt.seed == seed), None)

    def attempt_folder(self, number: int) -> Path:
        return self.folder / "attempts" / str(number)

    @property
    def thresholds_folder(self) -> Path:
        return self.folder / "thresholds"

    def versions(self) -> list[FrozenThresholds[Criteria]]:
        """Every version of the frozen thresholds, oldest first. Their signatures are not checked here."""
        found = [load_json(path, FrozenThresholds[Criteria]) for path in self.thresholds_folder.glob("*.json")]
        return sorted(found, key=lambda frozen: frozen.version)

    def save_thresholds(self, frozen: FrozenThresholds[Criteria]) -> None:
        save_json(self.thresholds_folder / f"{frozen.version}.json", frozen)

    def _entries(self) -> list[Calibrated | Attempt]:
        return read_lines(self._path, Calibrated | Attempt)  # type: ignore[arg-type]
