"""Turns regular samples of the desktop's state into focus, idle and sleep events."""

from workprint.contract.events import Payload
from workprint.recorder.desktop.apps import App
from workprint.recorder.spool import SpoolStream

# Samples come several times a second, so a gap this long means that the machine was asleep. This also catches Windows'
# modern standby, which freezes programs although the system reports that it is awake.
SLEEP_SECONDS = 10
# Anything shorter is reading or thinking.
IDLE_SECONDS = 60


class Presence:
    def __init__(self, stream: SpoolStream, now: float) -> None:
        self._stream = stream
        self._sampled_at = now
        self._awake_since = now
        self._idle = 0.0
        self._previous_app: App | None = None
        self._reported: App | None = None

    def sample(self, now: float, app: App | None, idle_seconds: float) -> None:
        """Takes one sample of the desktop. `now` must come from a clock that keeps running during sleep."""
        if now - self._sampled_at >= SLEEP_SECONDS:
            self._stream.emit("os.suspended", Payload(seconds=round(now - self._sampled_at, 1)))
            self._awake_since = now
        self._sampled_at = now

        # Systems differ on whether their idle time counts sleep, and it can date from before the session.
        idle = min(idle_seconds, now - self._awake_since)
        if idle < self._idle:
            self.end_idle()
        self._idle = idle

        # Report an app only after two samples in a row, so that a task switcher or a brief title is no change of focus.
        if app and app == self._previous_app and app != self._reported:
            self._reported = app
            focus = Payload(app_category=app.category, app_name=app.name, managed=app.managed)
            self._stream.emit("os.focus.changed", focus)
        self._previous_app = app

    def end_idle(self) -> None:
        if self._idle >= IDLE_SECONDS:
            self._stream.emit("os.idle", Payload(idle_seconds=round(self._idle, 1)))
        self._idle = 0.0
