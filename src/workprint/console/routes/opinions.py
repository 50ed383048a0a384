"""The forms on a session's page. Each answers with the parts of the page that it may have changed."""

from typing import Annotated

from litestar import post
from litestar.params import FromPath, PathParameter

from workprint.accounts.principals import Access
from workprint.console.masking.remarks import RemarkMask
from workprint.console.once import once
from workprint.console.pages import Form, Page, is_navigation, names_for, page, redirect
from workprint.console.session.opinions import read_opinions
from workprint.contract.decisions import NewDecision
from workprint.contract.reading import read_fields
from workprint.hiring.review import decisions, remarks
from workprint.server.requests import AppRequest
from workprint.sessions.listing import get_session

_SESSION = "/sessions/{session_id:str}"


@post(f"{_SESSION}/decision", access=Access.REVIEWER, sync_to_thread=True)
def decide(request: AppRequest, session_id: FromPath[str], data: Form) -> Page:
    new = read_fields(data, NewDecision)
    with request.db.read() as connection:
        session, earlier = (
            get_session(connection, session_id),
            decisions.panel(connection, request.user, session_id).own,
        )
    if earlier and new.note:
        new.note = RemarkMask(request.db).restore(session, new.note, earlier.note)
    decisions.decide(request.installation, request.user, session_id, new)
    return _changed(request, session_id)


@post(f"{_SESSION}/notes", access=Access.REVIEWER)
@once
def add_note(request: AppRequest, session_id: FromPath[str], data: Form) -> Page:
    remarks.add_note(request.db, request.user, session_id, read_fields(data, remarks.NewNote))
    return _changed(request, session_id)


@post(f"{_SESSION}/notes/{{note_id:int}}/remove", access=Access.REVIEWER, sync_to_thread=True)
def remove_note(
    request: AppRequest, session_id: FromPath[str], note_id: Annotated[int, PathParameter(ge=0, le=2**53)]
) -> Page:
    remarks.remove_note(request.db, request.user, session_id, note_id)
    return _changed(request, session_id)


@post(f"{_SESSION}/dismissals", access=Access.REVIEWER, sync_to_thread=True)
def dismiss_flag(request: AppRequest, session_id: FromPath[str], data: Form) -> Page:
    remarks.dismiss_flag(request.db, request.user, session_id, read_fields(data, remarks.NewDismissal))
    return _changed(request, session_id)


@post(f"{_SESSION}/dismissals/{{flag:str}}/remove", access=Access.REVIEWER, sync_to_thread=True)
def restore_flag(request: AppRequest, session_id: FromPath[str], flag: FromPath[str]) -> Page:
    remarks.restore_flag(request.db, request.user, session_id, flag)
    return _changed(request, session_id)


def _changed(request: AppRequest, session_id: str) -> Page:
    if is_navigation(request):
        return redirect(f"/sessions/{session_id}")
    opinions = read_opinions(request.db, request.user, session_id, names_for(request))
    return page(request, "session/changed.html", opinions=opinions, interactive=True)


ROUTES = [decide, add_note, remove_note, dismiss_flag, restore_flag]
