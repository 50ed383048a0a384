"""Follows the server's word on when a session ends."""

import contextlib
import threading
import time
from collections.abc import Callable

from workprint.contract.errors import WorkprintError
from workprint.recorder.live import LiveSession

# Also how soon recording stops after an admin ends the session, and how soon extra time shows.
ASK_EVERY_SECONDS = 15


class Deadline:
    """Counts on the monotonic clock from the server's last answer, so this machine's date never matters."""

    def __init__(self, session: LiveSession, on_over: Callable[[str], None]) -> None:
        self._session = session
        self._on_over = on_over
        self._ends: float | None = None
        self._closed = False
        self._stopping = threading.Event()
        threading.Thread(target=self._ask, name="deadline", daemon=True).start()
        threading.Thread(target=self._count, name="countdown", daemon=True).start()

    def seconds_left(self) -> float | None:
        return None if self._ends is None else max(self._ends - time.monotonic(), 0)

    def stop(self) -> None:
        self._stopping.set()

    def _ask(self) -> None:
        while not self._stopping.is_set():
            # No failure ends a session: the page shows it, and the candidate decides.
            with contextlib.suppress(WorkprintError):
                self._ask_once()
            self._stopping.wait(ASK_EVERY_SECONDS)

    def _ask_once(self) -> None:
        answer = self._session.ask_server()
        deadline = answer.deadline_at
        self._ends = time.monotonic() + (deadline - answer.server_time).total_seconds() if deadline else None
        self._closed = answer.status not in ("created", "active")

    def _count(self) -> None:
        while not self._stopping.wait(0.25):
            if (time_is_up := self.seconds_left() == 0) or self._closed:
                self.stop()
                self._on_over("The time is up." if time_is_up else "The session was ended on the server.")
