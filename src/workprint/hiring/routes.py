"""The API of a hiring round: tasks, invitations and webhooks for admins, and a candidate's way in and out."""

import asyncio
from typing import Annotated

import msgspec
from litestar import Response, delete, get, post
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter
from litestar.response import Stream

from workprint.accounts.principals import Access
from workprint.contract.invitations import JOIN_PATH, Admission, Joining, Notice
from workprint.filetree import zip_chunks
from workprint.hiring import handouts, privacy
from workprint.hiring.invitations import admission, lifecycle
from workprint.hiring.running import TestQueue, TestRunRequest
from workprint.hiring.webhooks import endpoints, outbox
from workprint.server.openapi import json_response, request_schema, response_schema
from workprint.server.requests import AppRequest
from workprint.tasks import library
from workprint.tasks.files import MAX_BYTES, read_zip
from workprint.tasks.judge import TestRun
from workprint.tasks.reading import read_task

MAX_INVITATIONS_BYTES = 8 * 2**20
MAX_RUN_REQUEST_BYTES = 16 * 2**20


def server_url(request: AppRequest) -> str:
    """Where links that are sent to candidates lead."""
    return request.url_of(request.node.addresses.ports.control)


@get("/api/tasks", sync_to_thread=True)
def list_tasks(request: AppRequest) -> list[library.TaskVersion]:
    """The newest version of each task."""
    with request.db.read() as connection:
        return library.list_tasks(connection)


@post("/api/tasks", status_code=200)
async def add_task(request: AppRequest) -> library.TaskVersion:
    """Checks and adds a task. The body is a zip of its folder."""
    async with request.saved_body(MAX_BYTES) as path:
        task = await asyncio.to_thread(lambda: read_task(read_zip(path)))
    return await asyncio.to_thread(library.add_task, request.installation, request.user, task)


@get("/api/invitations", sync_to_thread=True)
def list_invitations(
    request: AppRequest,
    search: FromQuery[str] = "",
    limit: Annotated[int, QueryParameter(ge=1, le=lifecycle.MAX_INVITEES)] = 1000,
    offset: Annotated[int, QueryParameter(ge=0, le=2**31 - 1)] = 0,
) -> list[lifecycle.Invitation]:
    """Invitations, newest first. `search` is part of a name, an address or a task's id."""
    with request.db.read() as connection:
        return lifecycle.list_invitations(connection, search=search, limit=limit, offset=offset)


@post("/api/invitations", status_code=200, sync_to_thread=True, request_max_body_size=MAX_INVITATIONS_BYTES)
def invite(request: AppRequest, data: JSONBody[lifecycle.NewInvitations]) -> list[lifecycle.InvitationLink]:
    """Makes a link for each person. This is the only time that the links are shown."""
    return lifecycle.invite(request.db, request.user, data, server_url(request))


@post("/api/invitations/{invitation_id:str}/link", status_code=200, sync_to_thread=True)
def renew(
    request: AppRequest,
    invitation_id: FromPath[str],
    days: Annotated[int | None, QueryParameter(ge=1, le=lifecycle.MAX_DAYS)] = None,
) -> lifecycle.InvitationLink:
    """Replaces the link with one that lasts as long, or `days`. It carries on a started session from anywhere."""
    return lifecycle.renew(request.db, request.user, invitation_id, days, server_url(request))


@delete("/api/invitations/{invitation_id:str}", sync_to_thread=True)
def withdraw(request: AppRequest, invitation_id: FromPath[str]) -> None:
    """Erases an invitation that was not used."""
    lifecycle.withdraw(request.db, request.user, invitation_id)


@get(JOIN_PATH + "{code:str}", access=Access.OPEN, sync_to_thread=True)
def read_notice(request: AppRequest, code: FromPath[str]) -> Notice:
    """What the candidate is asked to agree to. Reading it uses nothing up."""
    return admission.read_notice(request.installation, code)


@post(JOIN_PATH + "{code:str}", access=Access.OPEN, status_code=200)
async def join(request: AppRequest, code: FromPath[str], data: JSONBody[Joining]) -> Admission:
    """Starts the session and its clock, or a practice run. Asking again with the same claim resumes it."""
    admitted = await asyncio.to_thread(admission.admit, request.installation, code, data)
    if admitted.resumed:
        async with request.node.workers.session_lock(admitted.session_id):
            handout = await request.node.workers.run(handouts.handout_so_far, admitted.session_id, data.workplace)
    else:
        handout = await asyncio.to_thread(handouts.first_handout, request.installation, admitted, data.workplace)
    return handouts.with_handout(admitted, handout)


@get(
    "/api/sessions/{session_id:str}/starter", access=Access.SESSION, responses=response_schema(str), sync_to_thread=True
)
def starter_text(request: AppRequest, session_id: FromPath[str], path: FromQuery[str]) -> Response[bytes]:
    """The text of one of the task's starter files, while the session is open."""
    return json_response(msgspec.json.encode(handouts.starter_text(request.installation, session_id, path)))


@get("/api/sessions/{session_id:str}/starter.zip", access=Access.SESSION, sync_to_thread=True)
def starter_zip(request: AppRequest, session_id: FromPath[str]) -> Stream:
    """The task's whole starter, with execute bits and links, while the session is open."""
    starter = handouts.open_starter(request.installation, session_id)
    return Stream(zip_chunks(starter.items()), media_type="application/zip")


@post(
    "/api/sessions/{session_id:str}/test-runs",
    access=Access.SESSION,
    status_code=200,
    operation_class=request_schema(TestRunRequest),
)
async def run_tests(request: AppRequest, session_id: FromPath[str]) -> TestRun:
    """Runs the task's visible tests on these files, in the sandbox."""
    queue: TestQueue = request.app.state.setdefault("test_queue", TestQueue())
    return await queue.run(request.installation, session_id, await request.read(TestRunRequest, MAX_RUN_REQUEST_BYTES))


@get("/api/sessions/{session_id:str}/own-record", access=Access.SESSION, responses=response_schema(privacy.OwnRecord))
async def own_record(request: AppRequest, session_id: FromPath[str]) -> Response[bytes]:
    """What was recorded of the candidate, without scores, hidden tests or reviewers' notes."""
    async with request.node.workers.session_lock(session_id):
        record = await request.node.workers.run(privacy.own_record, request.user, session_id)
    return json_response(record, {"Content-Disposition": 'attachment; filename="my-workprint-record.json"'})


@get("/api/webhooks", sync_to_thread=True)
def list_webhooks(request: AppRequest) -> list[endpoints.Webhook]:
    """The addresses that are told when a session is scored or decided."""
    with request.db.read() as connection:
        return endpoints.list_webhooks(connection)


@post("/api/webhooks", status_code=200, sync_to_thread=True)
def add_webhook(request: AppRequest, data: JSONBody[endpoints.NewWebhook]) -> endpoints.CreatedWebhook:
    """Adds an address. This is the only time that its signing secret is shown."""
    return endpoints.add_webhook(request.db, request.user, data)


@delete("/api/webhooks/{webhook_id:str}", sync_to_thread=True)
def remove_webhook(request: AppRequest, webhook_id: FromPath[str]) -> None:
    """Removes the address, and the messages that wait for it."""
    endpoints.remove_webhook(request.db, request.user, webhook_id)


@get("/api/webhooks/{webhook_id:str}/messages", sync_to_thread=True)
def list_messages(request: AppRequest, webhook_id: FromPath[str]) -> list[outbox.Message]:
    """How the latest messages fared, the undelivered first."""
    with request.db.read() as connection:
        return outbox.recent_messages(connection, webhook_id)


ROUTES = [
    *(list_tasks, add_task),
    *(list_invitations, invite, renew, withdraw),
    *(read_notice, join, starter_text, starter_zip, run_tests, own_record),
    *(list_webhooks, add_webhook, remove_webhook, list_messages),
]
