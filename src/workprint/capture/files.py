"""A run's files on disk. Each is written once, atomically, so readers need no lock.

capture/runs/RUN/   run.json, then finalizing and end.json; `recording` is locked while the recorder runs
    frames/N.json, samples/N.json    the records, as they go on the wire
    images/SHA256.png                shared by frames that show the same thing
"""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from workprint.capture import wire


class RunStart(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    plane: wire.Plane
    source: str
    started_at: wire.Time
    rate: float


class RunEnd(Struct, frozen=True):
    state: Literal["stopped", "failed"]
    stopped_at: wire.Time
    # Stored here rather than counted from the files, so that a missing last record is noticed as a gap.
    totals: wire.Position


class RunFiles:
    def __init__(self, data: Path, run_id: str) -> None:
        self.folder = runs_folder(data) / run_id
        self.start = self.folder / "run.json"
        self.finalizing = self.folder / "finalizing"
        self.end = self.folder / "end.json"
        self.lock = self.folder / "recording"
        self.frames = self.folder / "frames"
        self.samples = self.folder / "samples"
        self.images = self.folder / "images"

    def image(self, sha256: str) -> Path:
        return self.images / f"{sha256}.png"


def record_path(folder: Path, sequence: int) -> Path:
    return folder / f"{sequence}.json"


def runs_folder(data: Path) -> Path:
    return data / "capture" / "runs"


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_suffix(".part")
    draft.write_bytes(content)
    draft.replace(path)
