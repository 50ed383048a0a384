"""Turns the browser extension's reports into the session's browser events.

Events are numbered here and not in the extension, so that a stopped service worker cannot leave a gap.
"""

import threading
import time

from workprint.contract.events import Payload
from workprint.recorder.browser import reports
from workprint.recorder.browser.chats import Chats
from workprint.recorder.browser.visits import Visits
from workprint.recorder.spool import SpoolStream


class BrowserEventWriter:
    """Receives the extension's reports and writes events. It is safe to call from any thread."""

    def __init__(self, stream: SpoolStream, listed_sites: list[str]) -> None:
        self.heard = threading.Event()
        self.drained = threading.Event()
        self._lock = threading.Lock()
        self._stream = stream
        self._visits = Visits(stream, listed_sites)
        self._chats = Chats(stream)
        self._expected: dict[str, int] = {}
        self._focused: bool | None = None

    def receive(self, delivery: reports.ReportBatch) -> None:
        """Handles each report once, skipping those that the extension has sent before."""
        with self._lock:
            expected = self._expected.get(delivery.sender, 0)
            self._expected[delivery.sender] = max(expected, delivery.first + len(delivery.reports))
            for report in delivery.reports[max(expected - delivery.first, 0) :]:
                self._take(report, delivery.tab, delivery.document)

    def settle(self) -> None:
        with self._lock:
            self._chats.settle(time.monotonic())

    def browser_closed(self) -> None:
        with self._lock:
            self._chats.record_answers()
            self._focus(False)

    def interrupted(self, seconds: float) -> None:
        self._stream.emit("browser.recording.interrupted", Payload(seconds=seconds))

    def close(self) -> None:
        with self._lock:
            self._chats.finish()
            # If the browser never reported, write no closing event either, so that its stream counts as missing.
            if self._expected:
                self._stream.close()

    def _take(self, report: reports.ExtensionReport, tab: int, document: str) -> None:
        match report:
            case reports.Alive():
                self._focus(report.focused)
                self.heard.set()
            case reports.Committed():
                self._visits.committed(tab, document, report)
            case reports.Loaded():
                self._visits.loaded(tab, document, report.url)
            case reports.Moved():
                self._visits.moved(tab, report.url)
            case reports.Copied():
                self._chats.record_answers()
                self._visits.copied(report)
            case reports.Prompted():
                self._chats.prompted(report, time.monotonic())
            case reports.Answering():
                self._chats.answering(report, time.monotonic())
            case reports.Unreadable():
                self._chats.unreadable(report.provider)
            case reports.Drained():
                self.drained.set()

    def _focus(self, focused: bool) -> None:
        if focused != self._focused:
            self._focused = focused
            self._stream.emit("browser.focus.changed", Payload(focused=focused))
