"""The routes for manifests, and for creating, finding, ending and erasing sessions."""

from datetime import datetime
from typing import Annotated
from urllib.parse import urlencode

from litestar import Response, delete, get, post
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter

from workprint.accounts.principals import Access
from workprint.contract.errors import BadInput
from workprint.contract.manifests import Manifest
from workprint.contract.reading import read_fields
from workprint.contract.results import Archetype, Recommendation, Verdict
from workprint.contract.sessions import Bootstrap, CreatedSession, Kind, NewSession, Session, Status, StatusChange
from workprint.server.requests import AppRequest
from workprint.sessions import lifecycle, listing, manifests
from workprint.store.schema import now

PAGE = 1000
MAX_PAGE = 10_000


@get("/api/manifests", access=Access.REVIEWER, sync_to_thread=True)
def list_manifests(request: AppRequest) -> list[Manifest]:
    """The built-in manifests, then those that were added."""
    return manifests.list_manifests(request.db)


@post("/api/manifests", status_code=200, sync_to_thread=True)
def save_manifest(request: AppRequest, data: JSONBody[Manifest]) -> Manifest:
    """Adds a manifest, or replaces the one with its id."""
    return manifests.save_manifest(request.db, request.user, data)


@post("/api/sessions", status_code=200, sync_to_thread=True)
def create_session(request: AppRequest, data: JSONBody[NewSession]) -> CreatedSession:
    """Creates a session. This is the only time that its token is shown."""
    return lifecycle.create_session(request.db, request.user, data)


@get("/api/sessions", access=Access.REVIEWER, sync_to_thread=True)
def list_sessions(
    request: AppRequest,
    limit: Annotated[int, QueryParameter(ge=1, le=MAX_PAGE)] = PAGE,
    after: FromQuery[str | None] = None,
    status: FromQuery[Status | None] = None,
    kind: FromQuery[Kind | None] = None,
    manifest_id: FromQuery[str | None] = None,
    candidate_id: FromQuery[str | None] = None,
    integrity_verdict: FromQuery[Verdict | None] = None,
    policy_recommendation: FromQuery[Recommendation | None] = None,
    predicted_archetype: FromQuery[Archetype | None] = None,
    search: FromQuery[str | None] = None,
) -> Response[list[Session]]:
    """Sessions, newest first. The Link header gives the next page."""
    asked = dict(request.query_params)
    conditions = read_fields(asked, listing.SessionFilter).conditions()
    if after:
        conditions.append(listing.older_than(*_read_cursor(after)))
    with request.db.read() as connection:
        found = listing.list_sessions(connection, *conditions, limit=limit + 1)
    headers = {}
    if len(found) > limit:
        last = found[limit - 1]
        query = urlencode({**asked, "after": f"{last.created_at.isoformat()},{last.id}"})
        headers["Link"] = f'<{request.url_of(request.node.addresses.ports.control)}/api/sessions?{query}>; rel="next"'
    return Response(found[:limit], headers=headers)


def _read_cursor(after: str) -> tuple[datetime, str]:
    moment, _, session_id = after.partition(",")
    try:
        return datetime.fromisoformat(moment).astimezone(), session_id
    except (ValueError, OverflowError):
        raise BadInput("`after` is not valid. Use the address in the last page's Link header.") from None


@get("/api/sessions/{session_id:str}", access=Access.REVIEWER, sync_to_thread=True)
def get_session(request: AppRequest, session_id: FromPath[str]) -> Session:
    """One session."""
    with request.db.read() as connection:
        return listing.get_session(connection, session_id)


@delete("/api/sessions/{session_id:str}", sync_to_thread=True)
def erase_session(request: AppRequest, session_id: FromPath[str]) -> None:
    """Erases the session and everything about it, before answering."""
    lifecycle.erase_session(request.db, request.user, session_id)


@get("/api/sessions/{session_id:str}/bootstrap", access=Access.SESSION, sync_to_thread=True)
def bootstrap(request: AppRequest, session_id: FromPath[str]) -> Bootstrap:
    """What a recorder needs to know."""
    with request.db.read() as connection:
        session = listing.get_session(connection, session_id)
        manifest = listing.session_manifest(connection, session_id)
    if request.user.role == "candidate":
        session = lifecycle.without_result(session)
    ports = request.node.addresses.ports
    return Bootstrap(
        session_id=session_id,
        manifest_id=manifest.id,
        control_plane_url=request.url_of(ports.control),
        ingestion_event_endpoint=request.url_of(ports.ingestion) + "/api/events",
        reviewer_url=request.url_of(ports.reviewer),
        allowed_ai_providers=manifest.allowed_ai_providers,
        allowed_sites=manifest.allowed_sites,
        required_streams=manifest.required_streams,
        manifest=manifest,
        status=session.status,
        server_time=now(),
        deadline_at=session.deadline_at,
        client_no=request.user.client_no,
    )


@post("/api/sessions/{session_id:str}/status", access=Access.SESSION, status_code=200, sync_to_thread=True)
def change_status(request: AppRequest, session_id: FromPath[str], data: JSONBody[StatusChange]) -> Session:
    """Submits or abandons the session. An impossible change is a 409."""
    return lifecycle.change_status(request.db, request.user, session_id, data)


ROUTES = [
    list_manifests,
    save_manifest,
    create_session,
    list_sessions,
    get_session,
    erase_session,
    bootstrap,
    change_status,
]
