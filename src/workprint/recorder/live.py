"""Runs one session on this machine: starts its recorders, ends it, and delivers all of its events."""

import contextlib
import logging
import math
import os
import shutil
import threading
import time
from http import HTTPStatus
from pathlib import Path
from typing import Self

import msgspec

from workprint.contract.errors import Replaced, WorkprintError
from workprint.contract.events import Source
from workprint.contract.sessions import Bootstrap, StatusChange
from workprint.contract.settings import Settings
from workprint.recorder.editor.edit_log import create_edit_log, next_position, read_edit_log
from workprint.recorder.editor.ending import read_final_files, report_differences, resend_starters, submit_files
from workprint.recorder.editor.manager import EditorManager
from workprint.recorder.editor.unsaved import save_unsaved
from workprint.recorder.heartbeat import Heartbeat
from workprint.recorder.link import Refused, ServerLink
from workprint.recorder.recording import Readiness, Recorder, RecordingContext
from workprint.recorder.saved import SavedSession, new_folder
from workprint.recorder.screenshot_spool import deliver_screenshots
from workprint.recorder.selection import recorders_for
from workprint.recorder.shipper import REFUSED, Shipper
from workprint.recorder.spool import sources_in, was_cut_short

logger = logging.getLogger(__name__)

# The other sources are written by the server.
_RECORDED_HERE: set[Source] = {"desktop", "ide", "browser"}
# Disk space that is reserved at the start and freed at the end, so that even on a full disk the editor can save and
# write its last events.
RESERVE_BYTES = 8 * 2**20
# A smaller change in the offset from the server's clock is only network delay, and is not saved.
CLOCK_SLACK_SECONDS = 2


class LiveSession:
    def __init__(self, settings: Settings, folder: Path, saved: SavedSession) -> None:
        self.saved = saved
        self.id = saved.bootstrap.session_id
        self.recording = RecordingContext(
            settings, saved.bootstrap, saved.server, saved.token, Path(saved.workspace), folder
        )
        self.link = ServerLink(saved.server, saved.token)
        self.shipper = Shipper(self.recording.spool, self.link, self.recording.streams)
        self.editor = EditorManager(self.recording)
        self.recorders: list[Recorder] = [*recorders_for(self.recording), self.editor]
        self._failures: dict[str, str] = {}
        self._heartbeat: Heartbeat | None = None
        self._switching = threading.RLock()
        self._saving = threading.Lock()
        # If an earlier controller began the ending, maybe days ago, files changed since then must not be recorded.
        self._read_until = saved.ended_at if saved.ending else math.inf
        self.shipper.start()

    @classmethod
    def create(cls, settings: Settings, saved: SavedSession, starters: dict[str, str]) -> Self:
        folder = new_folder(settings.data)
        session = cls(settings, folder, saved)
        create_edit_log(session.recording.edit_log, starters)
        saved.write(folder)
        return session

    def continue_as(self, saved: SavedSession) -> "LiveSession":
        """Goes on with this machine's files and undelivered events, under the token of a renewed link."""
        # An editor that outlived its controller has the old token and client number.
        self.editor.stop()
        self.shipper.retire()
        with self._saving:
            self.saved = saved
            saved.write(self.recording.folder)
        return LiveSession(self.recording.settings, self.recording.folder, saved)

    @property
    def is_replaced(self) -> bool:
        """Whether the server has said that the session goes on in another browser or on another machine."""
        return self.link.replaced

    def record(self) -> None:
        """Starts every recorder. One that fails says why in its readiness, and the others go on."""
        with self._switching:
            if self._heartbeat or self.saved.ending:
                return
            first = "session.resumed" if sources_in(self.recording.spool) else "session.started"
            self._heartbeat = Heartbeat(self.recording.open_stream("desktop"), first)
            try:
                # Random, because a file system that compresses would set nothing aside for zeros.
                self.recording.reserve.write_bytes(os.urandom(RESERVE_BYTES))
            except OSError:
                # The disk is full, and the partly written reserve has taken its last free space, so give that back.
                self._free_reserve()
            for recorder in self.recorders:
                self.reopen(recorder)

    def reopen(self, recorder: Recorder) -> None:
        with self._switching:
            if self._heartbeat is None:
                return
            try:
                recorder.start()
                self._failures.pop(recorder.name, None)
            except WorkprintError as error:
                self._failures[recorder.name] = str(error)
            except OSError as error:
                self._failures[recorder.name] = f"It could not be started ({error.strerror or error})."

    def readiness(self, recorder: Recorder) -> Readiness:
        failure = self._failures.get(recorder.name)
        return Readiness(False, failure, can_reopen=True) if failure else recorder.readiness()

    def missing_streams(self) -> list[Source]:
        """The required streams with no events yet. It checks the local spool, so that an outage cannot block ending."""
        absent = _RECORDED_HERE - sources_in(self.recording.spool)
        absent -= {stream.source for stream in self.recording.streams if stream.flush()}
        return [source for source in self.saved.bootstrap.required_streams if source in absent]

    def ask_server(self) -> Bootstrap:
        """Fetches the session's state, and saves its deadline in case of a restart without a network."""
        answer = self.link.get(f"/api/sessions/{self.id}/bootstrap", Bootstrap)
        saved, offset = self.saved, answer.server_time.timestamp() - time.time()
        if answer.deadline_at != saved.bootstrap.deadline_at or abs(offset - saved.clock_offset) > CLOCK_SLACK_SECONDS:
            saved.bootstrap.deadline_at, saved.clock_offset = answer.deadline_at, offset
            self._save()
        return answer

    def pause(self) -> None:
        """Stops recording and leaves the session to be resumed."""
        with self._switching:
            if self._heartbeat:
                self._free_reserve()
                self._stop_recorders()
                self._save_unsaved()
                self._heartbeat.stop("session.paused")
                self._heartbeat = None
        self.shipper.stop()
        with contextlib.suppress(WorkprintError, OSError):
            self.shipper.deliver()

    def end(self, ending: StatusChange) -> None:
        """Saves the decision to end the session, so that a crash cannot undo it. `finish` then does the work."""
        self.saved.ending, self.saved.ended_at = ending, time.time()
        self._free_reserve()
        self._save()

    def expire(self) -> None:
        """Ends a session whose time is up, or that was ended on the server or taken over."""
        self.saved.lapsed = self._heartbeat is None or self.is_replaced
        self.end(StatusChange("submitted"))

    def finish(self) -> Path | None:
        """Closes every stream, delivers it, tells the server, and deletes what was kept here.

        Waits out an outage. Gives the file that holds any events which the server refused one by one.
        """
        self._close_streams()
        try:
            self.shipper.drain()
            self.shipper.persist(self._tell_server)
        except Refused:
            # The server erases a practice run when the real one starts.
            if not self.saved.practice:
                raise
        with contextlib.suppress(Refused, Replaced):
            self.shipper.persist(lambda: deliver_screenshots(self.recording, self.link))
        self.shipper.retire()
        refused = self.recording.spool / REFUSED
        # Beside the candidate's own work, because in the data folder it would outlive the session's erasure.
        kept = Path(self.saved.workspace, f"workprint-refused-{self.recording.folder.name}.ndjson")
        if refused.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(refused, kept)
        with self._saving:
            shutil.rmtree(self.recording.folder, ignore_errors=True)
        return kept if kept.exists() else None

    def _close_streams(self) -> None:
        with self._switching:
            if self.saved.closed:
                return
            recording = self.recording
            self._stop_recorders()
            stopped_at = time.time()
            if self._read_until < stopped_at:
                # Date the ending from when it began, because events dated after the deadline do not count. If an editor
                # window kept recording after that, use the time of its last edit.
                stopped_at = min(stopped_at, max(self._read_until, read_edit_log(recording.edit_log).last_at))
            heartbeat = self._heartbeat or Heartbeat(recording.open_stream("desktop", stopped_at), "session.resumed")
            heartbeat.stop("session.ended")
            self._heartbeat = None
            if not self.saved.lapsed:
                self._send_ending(stopped_at)
            elif self.is_replaced:
                self._save_unsaved()
            # It is not closed while events are only in memory. If this process dies, the next must write them again.
            self.saved.closed = not any(stream.flush() for stream in recording.streams)
            self._save()
            # The profile may hold the candidate's sign-ins, and delivery may be days away.
            shutil.rmtree(recording.folder / "editor", ignore_errors=True)

    def _save_unsaved(self) -> set[str]:
        recording = self.recording
        return save_unsaved(
            read_edit_log(recording.edit_log), recording.workspace, was_cut_short(recording.spool, "ide")
        )

    def _send_ending(self, stopped_at: float) -> None:
        recording = self.recording
        edit_log = read_edit_log(recording.edit_log)
        # If the editor never started, send no ending. Its events would make the editor's stream look present.
        if not edit_log.was_opened:
            return
        lost_events = was_cut_short(recording.spool, "ide") or (recording.spool / REFUSED).exists()
        final = read_final_files(edit_log, recording.workspace, self._save_unsaved(), self._read_until)
        starters = {path: text for path, text in edit_log.starters.items() if path not in self.saved.inherited}
        stream = recording.open_stream("ide", stopped_at, next_position(recording.edit_log))
        if lost_events:
            resend_starters(stream, starters, final)
        report_differences(stream, edit_log, final)
        if self.saved.ending and self.saved.ending.status == "submitted":
            submit_files(stream, final, starters)
        stream.close()

    def _save(self) -> None:
        # A full disk must not keep a session open.
        with self._saving, contextlib.suppress(OSError):
            self.saved.write(self.recording.folder)

    def _free_reserve(self) -> None:
        with contextlib.suppress(OSError):
            self.recording.reserve.unlink()

    def _stop_recorders(self) -> None:
        for recorder in reversed(self.recorders):
            try:
                recorder.stop()
            except Exception:
                # Whatever went wrong in one part, the others' events must still be delivered.
                logger.exception("%s did not stop cleanly", recorder.name)

    def _tell_server(self) -> None:
        try:
            self.link.post(f"/api/sessions/{self.id}/status", self.saved.ending, msgspec.Raw)
        except Replaced:
            # Another client has the session now, and will end it.
            return
        except Refused as refusal:
            # The deadline, an admin or an earlier attempt has ended it already.
            if refusal.status != HTTPStatus.CONFLICT:
                raise
