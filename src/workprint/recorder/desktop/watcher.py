"""The recorder that samples the foreground application and idle time on a background thread."""

import contextlib
import threading

from workprint.recorder.desktop.apps import App, identify
from workprint.recorder.desktop.hooks import open_hooks, seconds_including_sleep
from workprint.recorder.desktop.presence import Presence
from workprint.recorder.desktop.window import Hooks
from workprint.recorder.recording import Readiness, RecordingContext

POLL_SECONDS = 0.25


class DesktopWatcher:
    name = "Desktop"

    def __init__(self, recording: RecordingContext) -> None:
        self._recording = recording
        self._hooks: Hooks | None = None
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    def start(self) -> None:
        with self._lock:
            if self._thread is None and not self._stopping.is_set():
                self._hooks = open_hooks()
                self._thread = threading.Thread(target=self._watch, name="desktop", daemon=True)
                self._thread.start()

    def readiness(self) -> Readiness:
        if self._thread is None:
            return Readiness(False, "Starting.")
        if self._hooks is None:
            return Readiness(True, "This system does not say which application is in front, so that is not recorded.")
        return Readiness(True, "Recording the name of the application in front, idle time and sleep.")

    def stop(self) -> None:
        with self._lock:
            self._stopping.set()
            if self._thread:
                self._thread.join()

    def _watch(self) -> None:
        stream = self._recording.open_stream("desktop")
        presence = Presence(stream, seconds_including_sleep())
        try:
            while True:
                last = self._stopping.wait(POLL_SECONDS)
                app, idle_seconds = self._sample()
                presence.sample(seconds_including_sleep(), app, idle_seconds)
                if last:
                    break
            presence.end_idle()
        finally:
            stream.close()
            if self._hooks:
                self._hooks.close()

    def _sample(self) -> tuple[App | None, float]:
        # If the display has gone, carry on without it, so that sleep is still detected.
        with contextlib.suppress(OSError):
            if self._hooks:
                window = self._hooks.foreground()
                return identify(window, self._recording.folder) if window else None, self._hooks.idle_seconds()
        return None, 0.0
