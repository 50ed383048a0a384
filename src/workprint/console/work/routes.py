"""The pages of a session's files, and the zip and the patch."""

import asyncio
from typing import Any

from litestar import Response, get
from litestar.params import FromPath, FromQuery
from litestar.response import Stream

from workprint.accounts.audit import audit_view
from workprint.accounts.principals import Access
from workprint.console.pages import Page, base_context, html_response, names_for
from workprint.console.session.opinions import record_view
from workprint.console.work import files
from workprint.contract.files import Files
from workprint.filetree import overlay, zip_chunks
from workprint.hiring.assignments import assigned_task
from workprint.server.requests import AppRequest
from workprint.sessions.listing import get_session


@get("/sessions/{session_id:str}/files", access=Access.REVIEWER)
async def files_page(request: AppRequest, session_id: FromPath[str], search: FromQuery[str] = "") -> Page:
    values = await asyncio.to_thread(_context, request, session_id)
    return html_response(request, await request.node.workers.run(files.render_files, session_id, search, values))


@get("/sessions/{session_id:str}/files/{key:str}", access=Access.REVIEWER)
async def file_page(request: AppRequest, session_id: FromPath[str], key: FromPath[str]) -> Page:
    values = await asyncio.to_thread(_context, request, session_id)
    return html_response(request, await request.node.workers.run(files.render_file, session_id, key, values))


@get("/sessions/{session_id:str}/work.patch", access=Access.REVIEWER)
async def download_patch(request: AppRequest, session_id: FromPath[str]) -> Response[bytes]:
    await asyncio.to_thread(_record_download, request, session_id)
    patch = await request.node.workers.run(files.reviewed_patch, session_id, names_for(request))
    return Response(patch, media_type="text/x-diff", headers=_attachment(session_id, "patch"))


@get("/sessions/{session_id:str}/work.zip", access=Access.REVIEWER)
async def download_zip(request: AppRequest, session_id: FromPath[str]) -> Stream:
    await asyncio.to_thread(_record_download, request, session_id)
    changes = await request.node.workers.run(files.reviewed_changes, session_id, names_for(request))
    work = await asyncio.to_thread(lambda: overlay(_starter(request, session_id), changes))
    return Stream(zip_chunks(work.items()), media_type="application/zip", headers=_attachment(session_id, "zip"))


def _context(request: AppRequest, session_id: str) -> dict[str, Any]:
    session, _ = record_view(request.db, request.user, session_id)
    return base_context(request) | {"session": session}


def _record_download(request: AppRequest, session_id: str) -> None:
    record_view(request.db, request.user, session_id)
    audit_view(request.db, request.user, "session.work_saved", session_id)


def _starter(request: AppRequest, session_id: str) -> Files:
    with request.db.read() as connection:
        task = assigned_task(connection, get_session(connection, session_id))
    return task.starter if task else {}


def _attachment(session_id: str, suffix: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="work-{session_id}.{suffix}"'}


ROUTES = [files_page, file_page, download_patch, download_zip]
