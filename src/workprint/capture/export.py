"""Reads a whole run, and optionally keeps what was admitted in a folder."""

from contextlib import suppress
from pathlib import Path

import msgspec

from workprint.capture import wire
from workprint.capture.files import write_atomically
from workprint.capture.grants import RunAccess
from workprint.capture.reader import Reader
from workprint.capture.receipts import CaptureReceipt, Frame
from workprint.contract.errors import Conflict


def read_run(access: RunAccess, output: Path | None, deadline: float) -> CaptureReceipt:
    """On Ctrl-C, stops reading and returns a receipt that says it was cancelled."""
    folder = _OutputFolder(output) if output else None
    reader = Reader(access, folder.add_frame if folder else None, folder.add_sample if folder else None, deadline)
    with suppress(KeyboardInterrupt), reader:
        while not reader.ended:
            # Short waits, because on Windows Ctrl-C does not interrupt a wait that has no timeout.
            with suppress(TimeoutError):
                reader.wait(0.5)
    receipt = reader.wait()
    if output:
        write_atomically(output / "receipt.json", msgspec.json.format(msgspec.json.encode(receipt)))
    return receipt


class _OutputFolder:
    def __init__(self, path: Path) -> None:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if any(path.iterdir()):
            raise Conflict(f"{path} is not empty, and two readings must not mix. Give a new folder.")
        self._path = path

    def add_frame(self, frame: Frame) -> None:
        name = f"{frame.sequence:06}.png"
        write_atomically(self._path / name, frame.png)
        line = {"sequence": frame.sequence, "capturedAt": frame.captured_at, "sha256": frame.sha256, "file": name}
        self._append("frames.ndjson", line)

    def add_sample(self, sample: wire.ResourceSample) -> None:
        self._append("samples.ndjson", sample)

    def _append(self, name: str, record: object) -> None:
        with (self._path / name).open("ab") as log:
            log.write(msgspec.json.encode(record) + b"\n")
