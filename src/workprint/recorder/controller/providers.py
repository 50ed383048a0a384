"""Where the controller gets its sessions from: the interface, and the version for this machine's own server."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, Protocol

from workprint.contract.errors import NotFound
from workprint.contract.manifests import Manifest
from workprint.contract.results import Result
from workprint.contract.sessions import Bootstrap, CreatedSession, NewSession
from workprint.recorder.controller.folders import is_empty, suggested_folder, write_files
from workprint.recorder.controller.view import Choice, Offer, Score, Start, notice_for
from workprint.recorder.editor.workspace import read_starters
from workprint.recorder.link import ServerLink
from workprint.recorder.saved import SavedSession
from workprint.synthetic.task import STARTER, TASK_PROMPT


class Opened(NamedTuple):
    saved: SavedSession
    # The files that a new workspace starts with, or None if an unfinished session continues in its existing folder.
    starters: dict[str, str] | None


class SessionProvider(Protocol):
    """Gets sessions from a server: `Supervisor` for `workprint desktop`, and `Invitee` for `workprint join`."""

    @property
    def invitation(self) -> str | None:
        """The invitation's URL, or None if the sessions come from this machine's own server."""

    def offer(self) -> Offer: ...

    def open_session(self, start: Start, workspace: Path, unfinished: Sequence[SavedSession] = ()) -> Opened:
        """`unfinished` are this machine's sessions from other invitation URLs. A renewed invitation continues one."""

    def server_for(self, saved: SavedSession) -> str:
        """The current URL of an earlier session's server. If that server is on this machine, it is started."""

    def score(self, saved: SavedSession) -> Score | None:
        """Scores the session, or returns None if the candidate may not see the result."""


class Supervisor:
    """Creates sessions on this machine's own server, for `workprint desktop`. Only this class has the admin token."""

    invitation = None

    def __init__(self, ensure_server: Callable[[], str], admin_token: Callable[[], str], manifest_id: str) -> None:
        self._ensure_server = ensure_server
        self._admin_token = admin_token
        self._manifest_id = manifest_id

    def offer(self) -> Offer:
        with closing(self._connect()) as link:
            manifests = link.get("/api/manifests", list[Manifest])
        if self._manifest_id not in (ids := [manifest.id for manifest in manifests]):
            raise NotFound(f"There is no manifest {self._manifest_id!r}. Choose one of: {', '.join(ids)}.")
        choices = [Choice(one.id, one.name, notice_for(one)) for one in manifests]
        return Offer(choices, self._manifest_id, str(suggested_folder()))

    def open_session(self, start: Start, workspace: Path, unfinished: Sequence[SavedSession] = ()) -> Opened:
        starters = read_starters(workspace)
        new = NewSession(start.manifest_id, start.candidate.strip() or "Unnamed candidate", "supervised")
        with closing(self._connect()) as link:
            session = link.post("/api/sessions", new, CreatedSession)
            bootstrap = link.get(f"/api/sessions/{session.id}/bootstrap", Bootstrap)
        if bootstrap.manifest.task_prompt == TASK_PROMPT and is_empty(workspace):
            write_files(workspace, starters := dict(STARTER))
        return Opened(SavedSession(link.server, session.session_token, bootstrap, str(workspace)), starters)

    def server_for(self, saved: SavedSession) -> str:
        return self._ensure_server()

    def score(self, saved: SavedSession) -> Score:
        session_id = saved.bootstrap.session_id
        with closing(self._connect()) as link:
            result = link.post(f"/api/sessions/{session_id}/score", {}, Result)
        return Score(
            result.integrity.verdict,
            result.haci_score,
            result.haci_reason,
            result.predicted_archetype,
            [finding.fact for finding in result.integrity.findings],
            f"{link.server}/sessions/{session_id}",
        )

    def _connect(self) -> ServerLink:
        return ServerLink(self._ensure_server(), self._admin_token())
