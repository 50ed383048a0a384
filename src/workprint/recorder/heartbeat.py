"""Emits the controller's own events: the session's start, a regular heartbeat, and its end."""

import threading

from workprint.recorder.spool import SpoolStream

HEARTBEAT_SECONDS = 15


class Heartbeat:
    def __init__(self, stream: SpoolStream, first_event: str) -> None:
        self._stream = stream
        self._stopping = threading.Event()
        stream.emit(first_event)
        threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()

    def stop(self, last_event: str) -> None:
        self._stopping.set()
        self._stream.emit(last_event)
        self._stream.close()

    def _beat(self) -> None:
        while not self._stopping.wait(HEARTBEAT_SECONDS):
            self._stream.emit("session.heartbeat")
