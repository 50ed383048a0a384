"""The controller's logic: starting, resuming, submitting and abandoning sessions, and reporting their state."""

import contextlib
import threading
from functools import partial
from pathlib import Path

import msgspec

from workprint.contract.errors import Conflict, NotFound, WorkprintError
from workprint.contract.sessions import StatusChange
from workprint.contract.settings import Settings
from workprint.recorder.controller.deadline import Deadline
from workprint.recorder.controller.folders import chosen_folder
from workprint.recorder.controller.providers import SessionProvider
from workprint.recorder.controller.view import (
    ControllerView,
    Ended,
    Live,
    Offer,
    RecorderView,
    Start,
    missing_in_words,
    notice_for,
    task_html,
)
from workprint.recorder.controller.wording import ASK_ORGANISER, for_candidate
from workprint.recorder.editor.programs import find_editor
from workprint.recorder.live import LiveSession
from workprint.recorder.saved import SavedSession, delete_finished_folders, unfinished_sessions

_DELIVERED = "The server has the whole record, and scores it by itself: see `workprint report latest`."


class Controller:
    """One session is open at a time. Those that have ended finish in the background."""

    def __init__(self, settings: Settings, provider: SessionProvider) -> None:
        self._settings = settings
        self._provider = provider
        self._lock = threading.RLock()
        self._open: LiveSession | None = None
        self._deadline: Deadline | None = None
        self._launch_thread: threading.Thread | None = None
        # The session that ended last, for the page to show.
        self._last_ended: tuple[LiveSession, Ended] | None = None
        self._sessions: list[LiveSession] = []
        # Unfinished sessions found on disk that are not open here, as a rule because they came from another invitation
        # URL. Renewing an invitation changes its URL, so `start` may turn out to continue one of them.
        self._others: dict[LiveSession, Deadline] = {}
        self._has_opened = threading.Event()
        delete_finished_folders(settings.data)
        for folder, saved in unfinished_sessions(settings.data):
            self._load_unfinished(folder, saved)

    def offer(self) -> Offer:
        offer = self._provider.offer()
        try:
            find_editor(self._settings.editor)
        except NotFound as error:
            offer.warning = str(error)
        return offer

    def start(self, start: Start) -> None:
        with self._lock:
            if self._open:
                raise Conflict("A session is open already. End or abandon it first.")
            if self._provider.invitation:
                # The invitation works once and starts the clock, so what can be checked is checked first.
                find_editor(self._settings.editor)
            folder = chosen_folder(start.folder, self._settings.data)
            saved, starters = self._provider.open_session(start, folder, [one.saved for one in self._others])
            if starters is None:
                # The invitation is a renewal for an unfinished session, whose folder already has its files.
                session = self._continue_with_renewed_invitation(saved)
            else:
                session = LiveSession.create(self._settings, saved, starters)
            self._sessions.append(session)
            self._start_recording(session)
            self._last_ended = None
            self._make_open(session)

    def resume(self) -> None:
        """Starts recording again in the open session, which was interrupted when an earlier controller stopped."""
        with self._lock:
            self._start_recording(self.session())

    def reopen_recorder(self, name: str) -> None:
        """Starts one recorder again, such as the editor after the candidate closed its window."""
        session = self.session()
        for recorder in session.recorders:
            if recorder.name == name:
                session.reopen(recorder)

    def submit(self) -> None:
        with self._lock:
            session = self.session()
            if missing := missing_in_words(session.missing_streams(), session.saved.invitation is not None):
                raise Conflict(f"{missing} Open it, or abandon the session.")
            session.end(StatusChange("submitted"))
            self._finish_later(session)

    def abandon(self) -> None:
        with self._lock:
            session = self.session()
            reason = f"The session was abandoned. {missing_in_words(session.missing_streams()) or ''}"
            session.end(StatusChange("invalid", reason.strip()))
            self._finish_later(session)

    def dismiss(self) -> None:
        self._last_ended = None

    def close(self) -> None:
        """Pauses all sessions. Unfinished ones stay on disk for the next start."""
        for session in self._sessions:
            session.pause()

    def session(self) -> LiveSession:
        if session := self._open:
            return session
        raise Conflict("No session is open.")

    def own_record(self) -> bytes:
        """What the server holds of the session that has just ended."""
        if self._last_ended is None:
            raise Conflict("No session has ended.")
        session = self._last_ended[0]
        try:
            return bytes(session.link.get(f"/api/sessions/{session.id}/own-record", msgspec.Raw))
        except WorkprintError as error:
            raise Conflict(self._in_words(error)) from None

    def view(self) -> ControllerView:
        """The state for the page. It takes no lock, so that the page keeps updating during a slow step."""
        session, last, invited = self._open, self._last_ended, self._provider.invitation is not None
        if session:
            return ControllerView(self._phase(session), invited, self._live(session), outage=self._outage(session))
        if last is None:
            return ControllerView("idle", invited)
        session, ended = last
        phase = "ended" if ended.done else "ending"
        if ended.abandoned and not invited:
            phase = "idle"
        return ControllerView(phase, invited, ended=ended, outage=None if ended.done else self._outage(session))

    def _outage(self, session: LiveSession) -> str | None:
        problem = session.shipper.problem
        return self._in_words(problem) if problem else None

    def _in_words(self, error: Exception) -> str:
        return for_candidate(error) if self._provider.invitation else str(error)

    def _phase(self, session: LiveSession) -> str:
        if self._launch_thread is None:
            return "interrupted"
        if self._launch_thread.is_alive():
            return "launching"
        if missing := session.missing_streams():
            return f"awaiting_{missing[0]}_stream"
        # The normal phase while the candidate works: every required stream has sent events, so it can be submitted.
        return "ready_to_score"

    def _live(self, session: LiveSession) -> Live:
        manifest = session.saved.bootstrap.manifest
        launched = self._launch_thread is not None and not self._launch_thread.is_alive()
        return Live(
            session.id,
            f"Practice: {manifest.name}" if session.saved.practice else manifest.name,
            session.saved.workspace,
            task_html(manifest, session.saved.test_command),
            notice_for(manifest),
            [RecorderView(one.name, session.readiness(one)) for one in reversed(session.recorders) if launched],
            missing_in_words(session.missing_streams(), session.saved.invitation is not None),
            self._deadline.seconds_left() if self._deadline else None,
        )

    def _load_unfinished(self, folder: Path, saved: SavedSession) -> None:
        """Loads a session that an earlier controller left on disk, and delivers its events.

        It can be resumed only if it came from the same invitation as this controller, or neither has one.
        """
        ours = saved.invitation == self._provider.invitation
        if ours:
            saved.server = self._provider.server_for(saved)
        session = LiveSession(self._settings, folder, saved)
        self._sessions.append(session)
        if saved.ending:
            self._finish_later(session, shown=ours and saved.invitation is not None and not saved.practice)
        elif ours and self._open is None:
            self._make_open(session)
        else:
            with self._lock:
                self._others[session] = Deadline(session, partial(self._expire_other, session))

    def _continue_with_renewed_invitation(self, saved: SavedSession) -> LiveSession:
        same = saved.bootstrap.session_id, saved.workspace
        earlier = next(one for one in self._others if (one.id, one.saved.workspace) == same)
        session = earlier.continue_as(saved)
        self._others.pop(earlier).stop()
        self._sessions.remove(earlier)
        return session

    def _make_open(self, session: LiveSession) -> None:
        with self._lock:
            self._deadline = Deadline(session, partial(self._expire, session))
            self._open = session
            self._has_opened.set()

    def _expire_other(self, session: LiveSession, note: str) -> None:
        if session.is_replaced:
            # The server says that a newer client has the session. That may be this controller, if the answer to its
            # request to join was lost. Its next try would continue this session, so wait until it has opened one.
            self._has_opened.wait()
        with self._lock:
            if self._others.pop(session, None):
                self._expire(session, note)

    def _expire(self, session: LiveSession, note: str) -> None:
        with self._lock:
            if session.saved.ending is None:
                session.expire()
                self._finish_later(session, note, shown=session is self._open)

    def _start_recording(self, session: LiveSession) -> None:
        launch = threading.Thread(target=session.record, name="launch", daemon=True)
        launch.start()
        self._launch_thread = launch

    def _finish_later(self, session: LiveSession, note: str | None = None, shown: bool = True) -> None:
        abandoned = session.saved.ending is not None and session.saved.ending.status == "invalid"
        ended = Ended(session.id, abandoned, session.saved.practice, note=note, replaced=session.is_replaced)
        if shown:
            self._last_ended = session, ended
        if session is self._open and self._deadline:
            self._deadline.stop()
            self._open = self._launch_thread = self._deadline = None
        threading.Thread(target=self._finish, args=(session, ended), name="finish", daemon=True).start()

    def _finish(self, session: LiveSession, ended: Ended) -> None:
        saved = session.saved
        try:
            if saved.invitation == self._provider.invitation:
                with contextlib.suppress(WorkprintError):
                    session.link.move_to(self._provider.server_for(saved))
            if refused := session.finish():
                ended.failure = f"The server refused part of the record, which is kept in {refused}. {ASK_ORGANISER}"
            if not ended.abandoned and saved.invitation == self._provider.invitation:
                ended.score = self._provider.score(saved)
        except (WorkprintError, OSError) as error:
            kept = session.recording.folder
            delivered = "" if saved.invitation else _DELIVERED
            whereabouts = f"The record is kept in {kept}." if kept.exists() else delivered
            ended.failure = f"{self._in_words(error)} {whereabouts}".strip()
        finally:
            ended.replaced = session.is_replaced
            ended.done = True
