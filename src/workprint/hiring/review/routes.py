"""The JSON API for decisions."""

from datetime import datetime

from litestar import get, post
from litestar.params import FromPath, JSONBody
from msgspec import Struct, structs

from workprint.accounts.principals import Access
from workprint.contract.decisions import Choice, Decision, NewDecision
from workprint.hiring.review.decisions import Panel, decide, panel
from workprint.server.requests import AppRequest
from workprint.sessions.listing import get_session

_PATH = "/api/sessions/{session_id:str}/decision"


class OwnDecision(Struct, omit_defaults=True):
    """The caller's decision. Until they decide, it holds only `decision`, as null. `history` is newest first."""

    decision: Choice | None
    session_id: str | None = None
    note: str | None = None
    reviewer: str | None = None
    decided_at: datetime | None = None
    revision: int | None = None
    outdated: bool | None = None
    history: list[Decision] = []


@get(_PATH, access=Access.REVIEWER, sync_to_thread=True)
def get_decision(request: AppRequest, session_id: FromPath[str]) -> OwnDecision:
    """The caller's own decision. Other people's are in `history`, once the caller has decided."""
    with request.db.read() as connection:
        get_session(connection, session_id)
        return _answer(panel(connection, request.user, session_id))


@post(_PATH, access=Access.REVIEWER, status_code=200, sync_to_thread=True)
def post_decision(request: AppRequest, session_id: FromPath[str], data: JSONBody[NewDecision]) -> OwnDecision:
    """Records the caller's decision. An earlier one stays in the history."""
    return _answer(decide(request.installation, request.user, session_id, data))


def _answer(seen: Panel) -> OwnDecision:
    return OwnDecision(**structs.asdict(seen.own), history=seen.history) if seen.own else OwnDecision(None)


ROUTES = [get_decision, post_decision]
