"""One session's page, the parts of it that load later, its report, and several sessions side by side."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Annotated

from litestar import MediaType, Response, get, post
from litestar.params import FromPath, FromQuery, QueryParameter
from litestar.response import Stream

from workprint.accounts.audit import audit_view
from workprint.accounts.principals import Access
from workprint.console.pages import Page, base_context, html_response, names_for, page, redirect
from workprint.console.rendering import render
from workprint.console.session import drawing
from workprint.console.session.opinions import read_opinions, record_view
from workprint.contract.errors import BadInput
from workprint.hiring.review.decisions import Panel, panels
from workprint.server.refusals import explain
from workprint.server.requests import AppRequest
from workprint.sessions.lifecycle import erase_session
from workprint.sessions.scoring import submit_and_score

# More columns than this are too narrow to read.
MAX_COMPARED = 4
REDRAW_SECONDS = 20


@get("/sessions/{session_id:str}", access=Access.REVIEWER)
async def session_page(request: AppRequest, session_id: FromPath[str]) -> Stream:
    """The top is sent at once, so that the browser loads the replay's scripts while a worker replays the session."""
    values = await asyncio.to_thread(_session_context, request, session_id)
    shell = await asyncio.to_thread(page, request, "session/page.html", **values)
    top, _, bottom = shell.content.partition("<!--body-->")

    async def parts() -> AsyncIterator[str]:
        yield top
        try:
            yield await request.node.workers.run(drawing.draw, "session/body.html", session_id, values)
        except Exception as error:
            yield render("session/unreadable.html", sentence=explain(error)[1])
        yield bottom

    return Stream(parts(), media_type=MediaType.HTML, cookies=shell.cookies)


@get("/sessions/{session_id:str}/replay", access=Access.REVIEWER)
async def replay_so_far(request: AppRequest, session_id: FromPath[str], seen: FromQuery[str] = "") -> Page:
    """The changing parts of a running session's page, or 204 if they are the same as in version `seen`."""
    values = await asyncio.to_thread(_session_context, request, session_id)
    if values["seen"] == seen:
        return Response("", status_code=204, media_type=MediaType.HTML)
    return html_response(
        request, await request.node.workers.run(drawing.draw, "session/so_far.html", session_id, values)
    )


@get("/sessions/{session_id:str}/line", access=Access.REVIEWER)
async def line(
    request: AppRequest,
    session_id: FromPath[str],
    file: FromQuery[str],
    number: FromQuery[int],
    ms: Annotated[int, QueryParameter(ge=0, le=2**53)],
) -> Page:
    await asyncio.to_thread(record_view, request.db, request.user, session_id)
    html = await request.node.workers.run(drawing.draw_line, session_id, file, number, ms, base_context(request))
    return html_response(request, html)


@get("/sessions/{session_id:str}/report", access=Access.REVIEWER)
async def report(request: AppRequest, session_id: FromPath[str]) -> Page:
    values = await asyncio.to_thread(_session_context, request, session_id)
    answer = html_response(request, await request.node.workers.run(drawing.draw_report, session_id, values))
    await asyncio.to_thread(audit_view, request.db, request.user, "session.report_saved", session_id)
    answer.headers["Content-Disposition"] = f'attachment; filename="workprint-{session_id}.html"'
    return answer


@get("/compare", access=Access.REVIEWER)
async def compare(request: AppRequest) -> Page:
    session_ids = list(dict.fromkeys(request.query_params.getall("session", [])))
    if not 2 <= len(session_ids) <= MAX_COMPARED:
        raise BadInput(f"Tick 2 to {MAX_COMPARED} sessions in the queue to see them side by side.")
    values = base_context(request) | {"panels": await asyncio.to_thread(_panels_for, request, session_ids)}
    return html_response(request, await request.node.workers.run(drawing.draw_comparison, session_ids, values))


@post("/sessions/{session_id:str}/score")
async def score(request: AppRequest, session_id: FromPath[str]) -> Page:
    await request.node.workers.run(submit_and_score, request.user, session_id, update_rubric=True)
    return redirect(f"/sessions/{session_id}", said="The session is scored.")


@post("/sessions/{session_id:str}/erase", sync_to_thread=True)
def erase(request: AppRequest, session_id: FromPath[str]) -> Page:
    erase_session(request.db, request.user, session_id)
    return redirect("/sessions", said="The session is erased.")


def _session_context(request: AppRequest, session_id: str) -> drawing.Values:
    session, version = record_view(request.db, request.user, session_id)
    opinions = read_opinions(request.db, request.user, session_id, names_for(request))
    # The version includes the time, so that the page is redrawn and shows a recorder that has gone silent.
    seen = f"{session.status}-{version}-{time.time() // REDRAW_SECONDS:.0f}"
    return base_context(request) | {"opinions": opinions, "seen": seen}


def _panels_for(request: AppRequest, session_ids: list[str]) -> dict[str, Panel]:
    for session_id in session_ids:
        record_view(request.db, request.user, session_id)
    with request.db.read() as connection:
        return panels(connection, request.user, session_ids)


ROUTES = [session_page, replay_so_far, line, report, compare, score, erase]
