"""Tracks a session's deadline, and notices when the server ends the session or another client takes it over."""

import contextlib
import threading
import time
from collections.abc import Callable

from workprint.contract.errors import WorkprintError
from workprint.recorder.desktop.hooks import seconds_including_sleep
from workprint.recorder.live import LiveSession

# How often the server is asked. It bounds how soon an admin's ending of the session, or extra time, is noticed.
ASK_EVERY_SECONDS = 15


class Deadline:
    """Counts down from the server's last answer, on a clock that cannot be set and keeps running during sleep.

    Until the first answer, the time left is shown from this machine's date. That may be wrong, so it never ends the
    session.
    """

    def __init__(self, session: LiveSession, on_over: Callable[[str], None]) -> None:
        self._session = session
        self._on_over = on_over
        # On the clock of `seconds_including_sleep`. None until the server answers, or if there is no time limit.
        self._ends_at: float | None = None
        self._is_ended_on_server = False
        self._stopping = threading.Event()
        threading.Thread(target=self._ask, name="deadline", daemon=True).start()
        threading.Thread(target=self._count_down, name="countdown", daemon=True).start()

    def seconds_left(self) -> float | None:
        if self._ends_at is not None:
            return max(self._ends_at - seconds_including_sleep(), 0)
        saved = self._session.saved
        deadline = saved.bootstrap.deadline_at
        return max(deadline.timestamp() - saved.clock_offset - time.time(), 0) if deadline else None

    def stop(self) -> None:
        self._stopping.set()

    def _ask(self) -> None:
        while not self._stopping.is_set():
            self._ask_once()
            self._stopping.wait(ASK_EVERY_SECONDS)

    def _ask_once(self) -> None:
        # A failed request never ends the session. The page shows the failure, and the candidate decides what to do.
        with contextlib.suppress(WorkprintError):
            answer = self._session.ask_server()
            deadline, now = answer.deadline_at, seconds_including_sleep()
            self._ends_at = now + (deadline - answer.server_time).total_seconds() if deadline else None
            self._is_ended_on_server = answer.status not in ("created", "active")

    def _time_is_up(self) -> bool:
        return self._ends_at is not None and self.seconds_left() == 0

    def _count_down(self) -> None:
        last_check = seconds_including_sleep()
        while not self._stopping.wait(0.25):
            previous_check, last_check = last_check, seconds_including_sleep()
            if last_check - previous_check > ASK_EVERY_SECONDS:
                # So long a gap means that the machine slept. Extra time may have been given meanwhile.
                self._ask_once()
                last_check = seconds_including_sleep()
            if (time_is_up := self._time_is_up()) or self._is_ended_on_server or self._session.is_replaced:
                self.stop()
                self._on_over("The time is up." if time_is_up else "The session was ended on the server.")
