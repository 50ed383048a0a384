"""Sends spooled events to the server, and deletes them from disk only once the server has acknowledged them."""

import contextlib
import io
import os
import random
import threading
import time
from collections.abc import Callable, Sequence
from http import HTTPStatus
from pathlib import Path
from typing import TypeVar

import msgspec

from workprint.contract.errors import Replaced, WorkprintError
from workprint.recorder.link import Refused, ServerLink, TemporaryFailure
from workprint.recorder.spool import SpoolStream, stream_of
from workprint.recorder.withheld import placeholders_for

T = TypeVar("T")

# A reviewer who watches a live session sees it this far behind.
POLL_SECONDS = 0.5
# However long an outage lasts, delivery resumes about this soon after it.
MAX_BACKOFF_SECONDS = 8
# Under the 1 MB that reverse proxies allow by default.
BATCH_BYTES = 512 * 1024

# A proxy may refuse only briefly, so a refused event is tried this many times before it is given up.
TRIES = 4

REFUSED = "refused.ndjson"


class _Acknowledgement(msgspec.Struct):
    received: int


class Shipper:
    def __init__(self, spool: Path, link: ServerLink, streams: Sequence[SpoolStream] = ()) -> None:
        """`streams` are this process's own, whose events can be sent from memory when the disk is full."""
        self._streams = streams
        self.problem: WorkprintError | OSError | None = None
        self._spool = spool
        self._link = link
        # The bytes of each segment that were acknowledged. After a restart they are resent, which is harmless.
        self._acknowledged: dict[str, int] = {}
        self._not_before = 0.0
        self._delivering = threading.Lock()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="shipper", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()

    def retire(self) -> None:
        """Stops, and waits until no segment is open, because Windows cannot delete one that is."""
        self.stop()
        self._thread.join()

    def deliver(self) -> None:
        """Sends every whole line that is on disk or waiting for it, or raises and keeps the rest."""
        with self._delivering:
            unwritten = [(stream, stream.flush()) for stream in self._streams]
            segments = sorted(self._spool.glob("*.jsonl"))
            newest = {stream_of(segment): segment for segment in segments}
            # Keep each stream's last segment that has a whole event, for `sources_in`. On a full disk newer ones may
            # not.
            proof = {stream_of(segment): segment for segment in segments if _has_event(segment)}
            for segment in segments:
                self._deliver_segment(segment)
                # The stream had moved to a newer segment before this one was read, so nothing can have been added
                # since.
                is_done = segment not in (newest[stream_of(segment)], proof.get(stream_of(segment)))
                # Keep the segment after a takeover: if this machine is the new client, it resends it with its new
                # token.
                if is_done and not self._link.replaced:
                    with contextlib.suppress(PermissionError):
                        segment.unlink()
                        self._acknowledged.pop(segment.name, None)
            for stream, lines in unwritten:
                waiting = io.BytesIO(b"".join(lines))
                while batch := waiting.readlines(BATCH_BYTES):
                    self._send(batch)
                    stream.forget(set(batch))

    def drain(self) -> None:
        """Delivers everything, waiting out an outage."""
        self.persist(self.deliver)

    def persist(self, request: Callable[[], T]) -> T:
        """Repeats a request while the server is away or busy. Raises if it refuses, or once the shipper is stopped."""
        backoff = POLL_SECONDS
        while True:
            try:
                answer = request()
            except (TemporaryFailure, OSError) as error:
                self.problem = error
                self._make_durable()
                backoff = min(backoff * 2, MAX_BACKOFF_SECONDS)
                asked = error.retry_after if isinstance(error, TemporaryFailure) else 0
                # Jitter keeps a thousand candidates from returning in the same instant.
                if self._stopping.wait(asked + backoff * random.uniform(0.5, 1)):
                    raise
            else:
                self.problem = None
                return answer

    def _run(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            try:
                self.drain()
                pause = POLL_SECONDS
            except (WorkprintError, OSError) as error:
                self.problem = error
                pause = MAX_BACKOFF_SECONDS

    def _deliver_segment(self, segment: Path) -> None:
        offset = self._acknowledged.get(segment.name, 0)
        with segment.open("rb") as file:
            file.seek(offset)
            while lines := file.readlines(BATCH_BYTES):
                # A line without its end is still being written, or was torn by a crash.
                torn = not lines[-1].endswith(b"\n")
                whole = lines[:-1] if torn else lines
                if whole:
                    self._send(whole)
                offset += sum(map(len, whole))
                self._acknowledged[segment.name] = offset
                if torn:
                    return

    def _send(self, lines: list[bytes], tries: int = TRIES) -> None:
        try:
            self._post(lines)
        except (Refused, TemporaryFailure) as refusal:
            if not _is_caused_by_events(refusal):
                raise
            # If an empty batch is refused as well, the events are not at fault, and this raises.
            self._post([])
            if len(lines) > 1:
                self._send(lines[: len(lines) // 2])
                self._send(lines[len(lines) // 2 :])
            elif isinstance(refusal, TemporaryFailure) and tries > 1:
                self._send(lines, tries - 1)
            else:
                self._send_placeholder(lines[0])
                with (self._spool / REFUSED).open("ab") as refused:
                    refused.write(lines[0])

    def _send_placeholder(self, line: bytes) -> None:
        """Sends a placeholder with the refused event's sequence number, so that the stream has no gap.

        If a proxy refuses even that, the event was not the cause, and this raises.
        """
        tries = placeholders_for(line)
        for placeholder in tries:
            try:
                self._post([placeholder])
            except (Refused, TemporaryFailure) as refusal:
                if not _is_caused_by_events(refusal) or (
                    isinstance(refusal, TemporaryFailure) and placeholder is tries[-1]
                ):
                    raise
            else:
                return

    def _post(self, lines: list[bytes]) -> None:
        events = [msgspec.Raw(line.rstrip()) for line in lines]
        # Respect the server's Retry-After, whichever thread is delivering.
        if (wait := self._not_before - time.monotonic()) > 0:
            raise TemporaryFailure("The server is busy.", wait)
        try:
            self._link.post("/api/events", {"events": events}, _Acknowledgement)
        except Replaced:
            # The server has stored them, set aside for the reviewer.
            return
        except TemporaryFailure as error:
            self._not_before = time.monotonic() + error.retry_after
            raise

    def _make_durable(self) -> None:
        """Syncs the spool to disk. During an outage it is the only copy, so it must survive a loss of power."""
        with self._delivering, contextlib.suppress(OSError):
            for segment in self._spool.glob("*.jsonl"):
                with segment.open("r+b") as file:
                    os.fsync(file.fileno())


def _is_caused_by_events(refusal: Refused | TemporaryFailure) -> bool:
    if isinstance(refusal, Refused):
        return refusal.status in (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    # Firewalls answer 403 or 406 to content that they dislike. Workprint's own 403 is about the sender.
    return refusal.response_status in (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_ACCEPTABLE)


def _has_event(segment: Path) -> bool:
    with segment.open("rb") as file:
        return file.readline().endswith(b"\n")
