"""Screenshots of the managed editor and browser, for sessions whose manifest enables them."""

import logging
import math
import shutil
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psutil

from workprint.capture.local import local_access
from workprint.capture.reader import Reader
from workprint.capture.receipts import Frame
from workprint.capture.recording import record
from workprint.capture.writer import RunWriter
from workprint.contract.errors import WorkprintError
from workprint.contract.frames import MAX_SCREENSHOT_BYTES, ManagedWindow, NewFrame
from workprint.png import write_png
from workprint.recorder.desktop.apps import identify
from workprint.recorder.desktop.hooks import open_hooks
from workprint.recorder.desktop.window import Hooks
from workprint.recorder.link import ServerLink, TemporaryFailure
from workprint.recorder.pictures import picture_of
from workprint.recorder.recording import Readiness, RecordingContext
from workprint.recorder.screenshot_spool import deliver_screenshots, spool_screenshot

logger = logging.getLogger(__name__)

# Enough to see what the candidate saw. The edits themselves are in the event record.
EVERY_SECONDS = 10.0
# How often to try again when no window could be captured, and to upload waiting screenshots.
POLL_SECONDS = 2.0
# Time for the extension to say that a file which was opened just before the picture is not to be recorded.
MARK_SECONDS = 0.3
# Frames are read as they come, so the run itself needs little room.
RUN_BYTES = 32 << 20

_ON = "Pictures of the assessment's editor and browser windows are being taken, and of nothing else."
_OFF = "This desktop does not allow screenshots, so none are taken. You can go on."
_WINDOWS: dict[str, ManagedWindow] = {"editor": "editor", "browser": "browser"}


class ScreenshotRecorder:
    """Never holds a session up: a candidate whose machine gives no screenshots can work and submit all the same."""

    name = "Screenshots"

    def __init__(self, recording: RecordingContext) -> None:
        self._recording = recording
        self._detail = _ON
        self._stopping = threading.Event()
        self._taking: threading.Thread | None = None

    def start(self) -> None:
        if self._taking or not self._recording.bootstrap.manifest.evidence_settings.screenshots_enabled:
            return
        self._stopping = threading.Event()
        self._taking = threading.Thread(target=self._take, name="screenshots", daemon=True)
        self._taking.start()
        threading.Thread(target=self._upload, args=(self._stopping,), name="screenshot-upload", daemon=True).start()

    def readiness(self) -> Readiness:
        return Readiness(True, self._detail)

    def stop(self) -> None:
        """Returns once the last one is in the spool. The session's end delivers what is left there."""
        self._stopping.set()
        if self._taking:
            self._taking.join()
            self._taking = None

    def _take(self) -> None:
        if (hooks := open_hooks()) is None:
            self._detail = _OFF
            return
        with closing(hooks):
            camera = _Camera(hooks, self._recording)
            # A capture run can break, as when the machine sleeps, and then accepts no more frames. Start a new one.
            while not self._stopping.is_set():
                try:
                    self._run(camera)
                except (WorkprintError, OSError) as error:
                    self._detail = f"Screenshots are paused, and you can go on. {error}"
                    self._stopping.wait(EVERY_SECONDS)

    def _run(self, camera: "_Camera") -> None:
        data = self._recording.folder / "screenshot-run"
        try:
            with (
                RunWriter(data, "managed-windows", 1 / POLL_SECONDS, RUN_BYTES) as run,
                Reader(local_access(data, run.run_id), on_frame=self._admitted) as reader,
            ):
                while not (self._stopping.is_set() or reader.ended):
                    record(run, camera.grab, self._stopping, POLL_SECONDS)
                    self._detail = _ON
                run.stop()
                receipt = reader.wait()
        finally:
            shutil.rmtree(data, ignore_errors=True)
        if not receipt.final and not self._stopping.is_set():
            logger.warning("A run of screenshots ended as %s: %s", receipt.outcome, receipt.reason)
            raise WorkprintError("They resume by themselves.")

    def _admitted(self, frame: Frame) -> None:
        # Work out the wall-clock time from now, because a run's own clock stops while the machine sleeps.
        taken = datetime.now(UTC) - timedelta(seconds=time.monotonic() - frame.grabbed)
        spool_screenshot(self._recording, NewFrame(_WINDOWS[frame.title], taken, frame.sha256, frame.png))

    def _upload(self, stopping: threading.Event) -> None:
        pause = POLL_SECONDS
        with closing(ServerLink(self._recording.server, self._recording.token)) as link:
            while not stopping.wait(pause):
                try:
                    deliver_screenshots(self._recording, link)
                    pause = POLL_SECONDS
                except (WorkprintError, OSError) as error:
                    pause = EVERY_SECONDS + (error.retry_after if isinstance(error, TemporaryFailure) else 0)


class _Camera:
    def __init__(self, hooks: Hooks, recording: RecordingContext) -> None:
        self._hooks = hooks
        self._folder = recording.folder
        self._taken = -math.inf
        self._last: dict[str, bytes] = {}

    def grab(self) -> list[bytes]:
        """The window in front, if it is wholly ours and has changed.

        One of our pages in an everyday browser is left out: the tabs and bookmarks around it are the person's own.
        """
        if time.monotonic() - self._taken < EVERY_SECONDS:
            return []
        window = self._hooks.foreground()
        if not window or not window.handle or not (app := identify(window, self._folder)).own_profile:
            return []
        if app.category == "editor" and self._shows_unrecorded_file():
            return []
        image = picture_of(window.handle)
        time.sleep(MARK_SECONDS)
        if app.category == "editor" and self._shows_unrecorded_file():
            return []
        after = self._hooks.foreground()
        if not image or not after or (after.handle, after.pid) != (window.handle, window.pid):
            return []
        self._taken = time.monotonic()
        png = write_png(image, MAX_SCREENSHOT_BYTES, title=app.category)
        if png == self._last.get(app.category):
            return []
        self._last[app.category] = png
        return [png]

    def _shows_unrecorded_file(self) -> bool:
        """Whether an editor window shows a file that is not recorded, such as .env. The extension leaves a marker."""
        marks = (self._folder / "editor").glob("unrecorded-shown-*")
        return any(psutil.pid_exists(int(mark.name.rpartition("-")[2])) for mark in marks)
