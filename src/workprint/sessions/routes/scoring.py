"""The routes that score a stored session, an uploaded file or the built-in sample, and that return results."""

import asyncio
from typing import Annotated

from litestar import Response, get, post
from litestar.params import FromPath, JSONBody, QueryParameter
from msgspec import Struct

from workprint.accounts.audit import audit_view
from workprint.accounts.principals import Access
from workprint.contract.manifests import Identifier, Label
from workprint.contract.records import Record
from workprint.contract.results import FeatureVector, Integrity, Result
from workprint.contract.sessions import NewSession, Runtime, Session
from workprint.server.openapi import json_response, request_schema, response_schema
from workprint.server.requests import AppRequest
from workprint.sessions import samples
from workprint.sessions.listing import get_session
from workprint.sessions.results import get_result, result_json
from workprint.sessions.routes.service import runtime_of
from workprint.sessions.scoring import submit_and_score
from workprint.sessions.stateless import MAX_FILE_BYTES, Part, analyse_file

_TAKES_FILE = request_schema(Record)


@post("/api/sessions/{session_id:str}/score", status_code=200, responses=response_schema(Result))
async def score(request: AppRequest, session_id: FromPath[str]) -> Response[bytes]:
    """Scores the session, submitting it first if it is open. Hidden tests that could not run are tried again."""
    return json_response(await request.node.workers.run(submit_and_score, request.user, session_id))


@get(
    "/api/sessions/{session_id:str}/scoring",
    access=Access.REVIEWER,
    responses=response_schema(Result),
    sync_to_thread=True,
)
def scoring(
    request: AppRequest,
    session_id: FromPath[str],
    revision: Annotated[int | None, QueryParameter(ge=1, le=10**9)] = None,
) -> Response[bytes]:
    """The newest result, or an earlier revision of it."""
    with request.db.read() as connection:
        result = result_json(connection, session_id, revision)
    audit_view(request.db, request.user, "session.result_read", session_id)
    return json_response(result)


@post("/score-session", status_code=200, operation_class=_TAKES_FILE, responses=response_schema(Result))
async def score_file(request: AppRequest) -> Response[bytes]:
    """Scores a session file, and stores nothing."""
    return await _analyse(request, None)


@post("/extract-features", status_code=200, operation_class=_TAKES_FILE, responses=response_schema(FeatureVector))
async def extract_features(request: AppRequest) -> Response[bytes]:
    """A session file's signals."""
    return await _analyse(request, "feature_vector")


@post("/integrity", status_code=200, operation_class=_TAKES_FILE, responses=response_schema(Integrity))
async def integrity(request: AppRequest) -> Response[bytes]:
    """A session file's verdict and flags."""
    return await _analyse(request, "integrity")


async def _analyse(request: AppRequest, part: Part | None) -> Response[bytes]:
    async with request.saved_body(MAX_FILE_BYTES) as file:
        return json_response(await request.node.workers.compute(analyse_file, file, part))


class FixtureChoice(Struct):
    manifest_id: Identifier = "manifest-python-cli"
    candidate_id: Label = "Built-in sample"


class ReplayedFixture(Struct):
    session: Session
    scoring: Result
    runtime: Runtime
    reviewer_url: str


@post("/api/demo/replay-fixture", status_code=200)
async def replay_fixture(request: AppRequest, data: JSONBody[FixtureChoice | None] = None) -> ReplayedFixture:
    """Ingests and scores the built-in sample, as a synthetic session."""
    choice = data or FixtureChoice()
    new = NewSession(choice.manifest_id, choice.candidate_id, "synthetic")
    session_id = await request.node.workers.run(samples.replay_fixture, request.user, new)
    return await asyncio.to_thread(_replayed, request, session_id)


def _replayed(request: AppRequest, session_id: FromPath[str]) -> ReplayedFixture:
    runtime = runtime_of(request)
    with request.db.read() as connection:
        session, result = get_session(connection, session_id), get_result(connection, session_id)
    return ReplayedFixture(session, result, runtime, f"{runtime.reviewer_url}/sessions/{session_id}")


ROUTES = [score, scoring, score_file, extract_features, integrity, replay_fixture]
