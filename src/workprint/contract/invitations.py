"""What passes between the server and someone who holds an invitation link."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from workprint.contract.manifests import Manifest
from workprint.contract.sessions import Status

# A link is SERVER + LINK_PATH + code, and the same code follows JOIN_PATH in the API.
LINK_PATH = "/invite/"
JOIN_PATH = "/api/join/"

# browser: the workspace page. desktop: `workprint join`, on the candidate's own machine.
Workplace = Literal["browser", "desktop"]
# large: text that is too long for the browser workspace to open.
UnsentKind = Literal["text", "large", "binary", "link"]
InvitationState = Literal["waiting", "started", "finished", "expired"]


class NoticeSection(Struct, frozen=True):
    heading: str
    points: list[str]


class Notice(Struct):
    """What a candidate reads before agreeing. It gives away nothing of the task, since the clock has not started."""

    candidate: str
    task_name: str
    language: str
    # The time allowed, including any extra time.
    minutes: int
    expires_at: datetime
    state: InvitationState
    # What is recorded, who sees it and for how long, for each place where the task may be done.
    sections: dict[Workplace, list[NoticeSection]]
    # Where it was started, once it has been.
    workplace: Workplace | None = None


class Joining(Struct):
    consent: bool
    workplace: Workplace
    # A secret that the client makes and saves before it asks. Only the same secret gets back into the session.
    claim: Annotated[str, Meta(min_length=20, max_length=200)]
    practice: bool = False


class Admission(Struct, kw_only=True):
    session_id: str
    session_token: str
    status: Status
    practice: bool
    # True if the session already existed before this request.
    resumed: bool
    manifest: Manifest
    # By path: the starter or, in a resumed session, the work as far as the server has received it.
    files: dict[str, str] = {}
    starter: dict[str, str] = {}
    # The unchanged starter files that are in neither: those that are not text, and most of a large starter.
    unsent: dict[str, UnsentKind] = {}
    # Goes up by one each time that another browser or machine takes the session over.
    client_no: int = 0
    # Runs the visible tests, in the workspace's folder.
    test_command: str
    deadline_at: datetime
    server_time: datetime

    def continues(self, client_no: int) -> bool:
        """Whether the client with this number was the last to hold the session, so that its local work is the newest.

        Joining an open session raises `client_no` by one. Joining one that has ended leaves it unchanged.
        """
        return client_no == self.client_no or (client_no == self.client_no - 1 and self.status != "submitted")
