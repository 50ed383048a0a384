"""The routes that upload and download events, and that export and import sessions."""

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery

from workprint.accounts.principals import Access
from workprint.contract.events import Event
from workprint.contract.reading import Batch
from workprint.contract.records import Record
from workprint.contract.sessions import Session
from workprint.server.openapi import json_response, request_schema, response_schema
from workprint.server.requests import AppRequest
from workprint.sessions.exports import SessionEvents, events_json, export_session
from workprint.sessions.imports import import_session
from workprint.sessions.ingest import Ingest, Received
from workprint.sessions.stateless import MAX_FILE_BYTES


@post(
    "/api/events",
    access=Access.SESSION,
    allow_replaced=True,
    status_code=200,
    operation_class=request_schema(Batch[Event]),
)
async def post_events(request: AppRequest) -> Received:
    """Stores events, and answers once they are on disk. Sending an event again is harmless.

    A client that was replaced gets a 410, and its events are set aside for the reviewer.
    """
    ingest: Ingest = request.app.state.ingest
    return await ingest.accept(request.user, request.upload)


@get("/api/sessions/{session_id:str}/events", access=Access.REVIEWER, responses=response_schema(SessionEvents))
async def get_events(request: AppRequest, session_id: FromPath[str]) -> Response[bytes]:
    """Each event once, as it was sent, in the order of arrival."""
    return json_response(await request.node.workers.run(events_json, request.user, session_id))


@get("/api/sessions/{session_id:str}/export", access=Access.REVIEWER, responses=response_schema(Record))
async def export(request: AppRequest, session_id: FromPath[str]) -> Response[bytes]:
    """The session as a sealed file."""
    sealed = await request.node.workers.run(export_session, request.user, session_id)
    return json_response(sealed, {"Content-Disposition": f'attachment; filename="workprint-{session_id}.json"'})


@post("/api/imports", status_code=200, operation_class=request_schema(Record))
async def post_import(request: AppRequest, key: FromQuery[str | None] = None) -> Session:
    """Stores and scores an export or a session file. With `key`, it must be an export sealed by that key."""
    async with request.saved_body(MAX_FILE_BYTES) as file:
        return await request.node.workers.run(import_session, request.user, file, key)


ROUTES = [post_events, get_events, export, post_import]
