"""The spool: a folder in which recorders write each event before it is sent to the server.

It holds segments named STREAM.NUMBER.jsonl, with one event on each line. A stream appends to its newest segment and
never returns to an older one. The editor extension writes the same layout (extension/stream.js).
"""

import contextlib
import re
import secrets
import threading
import time
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from workprint.contract.events import Payload, Source

# A segment is deleted whole, so this bounds what a restarted shipper sends a second time.
SEGMENT_BYTES = 256 * 1024

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class SpoolStream:
    """One recorder's numbered events. Any thread may emit."""

    def __init__(
        self,
        spool: Path,
        session_id: str,
        source: Source,
        at: float | None = None,
        order: tuple[int, int] | None = None,
    ) -> None:
        """`at` dates the stream from that moment, in seconds since 1970, and not from now.

        `order` is given to each event, and places the whole stream among the editor's windows.
        """
        self._order = {"order": order} if order else {}
        self.id = secrets.token_hex(4)
        self._spool = spool
        self._session_id = session_id
        self.source = source
        self._began = time.monotonic()
        self._clock_offset = 0 if at is None else at - time.time()
        self._lock = threading.RLock()
        self._sequence = 0
        self._segment = 0
        self._size = 0
        self._unwritten: list[bytes] = []
        self._closed = False
        spool.mkdir(parents=True, exist_ok=True)

    def emit(self, event_type: str, payload: Payload | Mapping[str, Any] | None = None, artifact_ref: str = "") -> None:
        """Records an event as happening now. After `close` it does nothing."""
        with self._lock:
            if self._closed:
                return
            now = datetime.fromtimestamp(time.time() + self._clock_offset, UTC)
            event = {
                "event_id": f"{self.id}-{self._sequence}",
                "session_id": self._session_id,
                "timestamp_utc": now.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
                "source": self.source,
                "event_type": event_type,
                "sequence_no": self._sequence,
                "artifact_ref": artifact_ref or "session",
                "payload": payload or {},
                "stream_id": self.id,
                "monotonic_ms": round((time.monotonic() - self._began) * 1000),
                **self._order,
            }
            self._unwritten.append(msgspec.json.encode(_well_formed(msgspec.to_builtins(event))) + b"\n")
            self._sequence += 1
            self._write()

    def close(self) -> None:
        with self._lock:
            self.emit("stream.closed")
            self._closed = True

    def flush(self) -> list[bytes]:
        """Tries the disk again, even after `close`. Gives the lines that are still only in memory."""
        with self._lock:
            if self._unwritten:
                self._write()
            return list(self._unwritten)

    def forget(self, delivered: Collection[bytes]) -> None:
        with self._lock:
            self._unwritten = [line for line in self._unwritten if line not in delivered]

    def _write(self) -> None:
        try:
            with (self._spool / f"{self.id}.{self._segment:06}.jsonl").open("ab") as segment:
                written = segment.write(b"".join(self._unwritten))
        except OSError:
            # The disk is full, or a scanner holds the file. The events wait here for the next write, which goes to
            # a new segment because this one may now end in half a line.
            self._segment, self._size = self._segment + 1, 0
            return
        self._size += written
        self._unwritten = []
        if self._size >= SEGMENT_BYTES:
            self._segment, self._size = self._segment + 1, 0


class _Head(msgspec.Struct):
    source: Source
    event_type: str


def sources_in(spool: Path) -> set[Source]:
    """Which sources have recorded anything. A stream's last segment with an event stays until the session is over."""
    sources: set[Source] = set()
    for segment in spool.glob("*.jsonl"):
        with contextlib.suppress(OSError, msgspec.DecodeError), segment.open("rb") as file:
            sources.add(msgspec.json.decode(file.readline(), type=_Head).source)
    return sources


def was_cut_short(spool: Path, source: Source) -> bool:
    """Whether a stream of this source lacks its end: it crashed, or closed with events that it could not write."""
    last: dict[str, _Head] = {}
    for segment in sorted(spool.glob("*.jsonl")):
        with contextlib.suppress(OSError, IndexError, msgspec.DecodeError):
            last[stream_of(segment)] = msgspec.json.decode(segment.read_bytes().split(b"\n")[-2], type=_Head)
    return any(event.source == source and event.event_type != "stream.closed" for event in last.values())


def stream_of(segment: Path) -> str:
    return segment.name.partition(".")[0]


def _well_formed(value: Any) -> Any:
    """Replaces half characters, which JSON readers refuse, keeping each text's length."""
    if isinstance(value, str):
        return _LONE_SURROGATE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {_well_formed(key): _well_formed(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_well_formed(entry) for entry in value]
    return value
