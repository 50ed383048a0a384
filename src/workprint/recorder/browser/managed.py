"""The recorder that opens the managed browser, restarts it if it stops reporting, and closes it at the end."""

import contextlib
import threading

from workprint.contract.errors import Unavailable, WorkprintError
from workprint.recorder.browser.event_writer import BrowserEventWriter
from workprint.recorder.browser.inbox import Inbox
from workprint.recorder.browser.process import ANSWER_SECONDS, BrowserProcess
from workprint.recorder.browser.profile import BrowserProfile
from workprint.recorder.browser.program import find_browser
from workprint.recorder.recording import Readiness, RecordingContext

TICK_SECONDS = 0.25
# The extension reports every few seconds, and an alarm wakes a stopped worker within 30.
SILENT_SECONDS = 45
DRAIN_SECONDS = 15

STARTING = Readiness(False, "Opening the assessment browser.")
READY = Readiness(True, "The assessment browser is open. Use it for everything that you look up.")
CLOSED = Readiness(False, "The assessment browser is closed. Reopen it to look something up.", can_reopen=True)


class ManagedBrowser:
    name = "Browser"

    def __init__(self, recording: RecordingContext) -> None:
        self._recording = recording
        self._profile = BrowserProfile(recording.folder / "browser")
        # Delete any profile left by a crash: it holds the candidate's logins, and the session may never be resumed.
        self._profile.delete()
        self._readiness = STARTING
        # Held while the browser is being opened or closed.
        self._changing = threading.Lock()
        self._stopping = threading.Event()
        self._writer: BrowserEventWriter | None = None
        self._inbox: Inbox | None = None
        self._process: BrowserProcess | None = None
        self._extension_id = ""

    def start(self) -> None:
        with self._changing:
            if not self._stopping.is_set() and not (self._process and self._process.running):
                self._open("about:blank")

    def readiness(self) -> Readiness:
        return self._readiness

    def stop(self) -> None:
        self._stopping.set()
        with self._changing:
            if self._writer and self._process and self._process.running:
                with contextlib.suppress(Unavailable):
                    self._process.open_in_background(f"chrome-extension://{self._extension_id}/closing.html")
                    self._writer.drained.wait(DRAIN_SECONDS)
            self._quit()
            if self._inbox:
                self._inbox.close()
            if self._writer:
                self._writer.close()
            self._profile.delete()
            self._readiness = Readiness(False, "The assessment browser is closed, and its logins are deleted.")

    def _open(self, *arguments: str) -> None:
        self._readiness = STARTING
        self._quit()
        try:
            program = find_browser(self._recording.settings)
            writer = self._writer or self._begin()
            writer.heard.clear()
            self._process = BrowserProcess(program, self._profile.user_data, *arguments)
            self._extension_id = self._process.load_extension(self._profile.extension)
            if not writer.heard.wait(ANSWER_SECONDS):
                raise Unavailable(
                    "The browser's recording extension did not answer. Let it reach 127.0.0.1, and retry."
                )
        except WorkprintError as error:
            self._quit()
            self._readiness = Readiness(False, str(error), can_reopen=True)
            raise
        self._readiness = READY

    def _begin(self) -> BrowserEventWriter:
        writer = BrowserEventWriter(self._recording.open_stream("browser"), self._recording.bootstrap.allowed_sites)
        inbox = Inbox(writer.receive)
        try:
            self._profile.create(self._recording.bootstrap.manifest, inbox.url)
        except OSError as error:
            inbox.close()
            raise Unavailable(f"The browser's profile cannot be written ({error.strerror}). Free some disk.") from None
        self._writer, self._inbox = writer, inbox
        threading.Thread(target=self._supervise, args=[writer], name="browser", daemon=True).start()
        return writer

    def _quit(self) -> None:
        if self._process:
            self._process.quit()
            self._process = None

    def _supervise(self, writer: BrowserEventWriter) -> None:
        # Counted in ticks, so that the machine's sleep is not taken for silence.
        silence = 0.0
        while not self._stopping.wait(TICK_SECONDS):
            with self._changing:
                if self._process is None or self._stopping.is_set():
                    continue
                silence = 0.0 if writer.heard.is_set() else silence + TICK_SECONDS
                writer.heard.clear()
                writer.settle()
                if not self._process.running:
                    self._quit()
                    self._readiness = CLOSED
                    writer.browser_closed()
                elif silence >= SILENT_SECONDS:
                    writer.interrupted(silence)
                    # A failure is shown through the readiness.
                    with contextlib.suppress(WorkprintError):
                        self._open("--restore-last-session")
