"""Starts or resumes a session from an invitation link, for `workprint join`."""

import hashlib
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from http import HTTPStatus
from pathlib import Path

from workprint.contract.errors import BadInput, Conflict, Unavailable
from workprint.contract.invitations import JOIN_PATH, LINK_PATH, Admission, Joining, Notice
from workprint.contract.sessions import Bootstrap
from workprint.recorder.controller.folders import chosen_folder, is_empty, suggested_folder
from workprint.recorder.controller.providers import Opened
from workprint.recorder.controller.task_folder import fetch_starter, set_up_folder
from workprint.recorder.controller.view import Choice, Offer, Start
from workprint.recorder.controller.wording import ASK_ORGANISER, for_candidate
from workprint.recorder.editor.workspace import LIMITS, read_starters
from workprint.recorder.link import Refused, ServerLink, TemporaryFailure
from workprint.recorder.saved import SavedSession, live_folder

# Mail programs add brackets, a full stop or tracking parameters.
_INVITATION_URL = re.compile(
    rf"""[\s<"']*(https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{{1,5}})?(?:/[^\s?#]*)?){LINK_PATH}([\w-]+)/?(?:[?#]\S*)?[\s>"'.]*""",
    re.IGNORECASE,
)


class Invitee:
    def __init__(self, url: str, data: Path) -> None:
        if not (parts := _INVITATION_URL.fullmatch(url)):
            raise BadInput(f"That is not an invitation link. Paste all of it: it looks like https://…{LINK_PATH}CODE.")
        self._server, code = parts.groups()
        self._path = JOIN_PATH + code
        self._data = data
        self.invitation = self._server + LINK_PATH + code

    def offer(self) -> Offer:
        with self._connect() as link:
            notice = link.get(self._path, Notice)
        if notice.state == "finished":
            raise Conflict("This assessment has ended, so there is nothing more to do.")
        if notice.state == "expired":
            raise Conflict("This invitation has expired. Ask whoever sent it for a new one.")
        if "desktop" not in notice.sections:
            raise Conflict(f"This task is done in the browser. Open {self.invitation}")
        clock = (
            "The clock is running already. If you last worked on this computer, you carry on in the same folder. "
            "Otherwise starting brings back your work, as far as the server has it."
            if notice.state == "started"
            else f"You have {notice.minutes} minutes, from when you press Start. The clock cannot be paused."
        )
        return Offer(
            [Choice("invitation", notice.task_name, notice.sections["desktop"])],
            "invitation",
            str(suggested_folder()),
            invited=True,
            terms=[f"This invitation is for {notice.candidate}.", clock],
            can_practise=notice.state == "waiting",
        )

    def open_session(self, start: Start, workspace: Path, unfinished: Sequence[SavedSession] = ()) -> Opened:
        if not start.consent:
            raise BadInput("Nothing is recorded without your consent. Read the notice, and tick the box to start.")
        is_earlier_folder = any(Path(one.workspace) == workspace for one in unfinished)
        if not is_empty(workspace) and not is_earlier_folder:
            raise Conflict(f"{workspace} is not empty. Choose an empty folder, so that none of your files is recorded.")
        with self._connect() as link:
            admission = link.post(self._path, Joining(True, "desktop", self._claim(), start.practice), Admission)
        if admission.status not in ("created", "active"):
            raise Conflict("This assessment has ended, so there is nothing more to do.")
        with self._connect(admission.session_token) as link:
            bootstrap = link.get(f"/api/sessions/{admission.session_id}/bootstrap", Bootstrap)
        saved = SavedSession(self._server, admission.session_token, bootstrap, str(workspace), self.invitation)
        saved.practice, saved.test_command = admission.practice, admission.test_command
        for one in unfinished:
            is_newest = one.bootstrap.session_id == admission.session_id and admission.continues(
                one.bootstrap.client_no
            )
            if is_newest and Path(one.workspace).is_dir():
                saved.workspace, saved.inherited = one.workspace, one.inherited
                return Opened(saved, None)
        if is_earlier_folder:
            # The files in it are the candidate's, and may hold work that the server never got.
            workspace = chosen_folder(str(suggested_folder()), self._data)
            saved.workspace = str(workspace)
        with self._connect(admission.session_token) as link:
            starter = fetch_starter(link, admission)
        saved.inherited = set_up_folder(workspace, starter, admission)
        return Opened(saved, read_starters(workspace, LIMITS))

    def server_for(self, saved: SavedSession) -> str:
        return saved.server

    def score(self, saved: SavedSession) -> None:
        return None

    @contextmanager
    def _connect(self, token: str | None = None) -> Iterator[ServerLink]:
        try:
            with closing(ServerLink(self._server, token)) as link:
                yield link
        except TemporaryFailure as error:
            raise Unavailable(f"{for_candidate(error)} Nothing is lost, and you can try again.") from None
        except Refused as error:
            # Pass on the server's message only for a refused invitation. Its other messages are written for admins.
            if token is None and error.status in (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT):
                raise Conflict(str(error)) from None
            raise Conflict(f"The server did not let this computer join. {ASK_ORGANISER}") from None

    def _claim(self) -> str:
        """The secret that identifies this machine to the invitation.

        It is saved before it is sent, so that the candidate can still get in if the answer is lost.
        """
        file = live_folder(self._data) / f"claim-{hashlib.sha256(self._path.encode()).hexdigest()[:16]}"
        if not file.exists() or not file.stat().st_size:
            file.write_text(secrets.token_urlsafe(32))
        return file.read_text()
