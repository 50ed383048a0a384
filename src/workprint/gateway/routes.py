"""The gateway's routes, and the AI panel's files."""

import asyncio
import logging
from contextlib import AbstractContextManager
from typing import Any

from litestar import Request, Response, Router, get, post
from litestar.handlers import HTTPRouteHandler
from litestar.types import ASGIApp

from workprint.accounts.principals import Access
from workprint.ai_panel import PANEL_FOLDER
from workprint.contract.errors import WorkprintError
from workprint.gateway.admission import MAX_REQUEST_BYTES, prepare_request, prepare_token_count
from workprint.gateway.budget import Balance, read_balance
from workprint.gateway.clients import claude_code, codex
from workprint.gateway.errors import BUSY, TRY_AGAIN, OverBudget, SetupError, UpstreamError
from workprint.gateway.formats import Api, WireFormat, error_body
from workprint.gateway.formats.chat import CHAT
from workprint.gateway.formats.messages import MESSAGES
from workprint.gateway.formats.responses import RESPONSES
from workprint.gateway.offer import ModelOffer, list_models, make_offer
from workprint.gateway.policy import SessionPolicy, load_policy
from workprint.gateway.relay import Relay
from workprint.gateway.runtime import GatewayRuntime
from workprint.server.refusals import explain
from workprint.server.requests import AppRequest

log = logging.getLogger(__name__)

_ERROR_KINDS = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
}


def _relay_route(wire_format: WireFormat) -> HTTPRouteHandler:
    async def relay(request: AppRequest) -> ASGIApp:
        """The provider's own API, recorded into the session whose token is the key."""
        headers = dict(request.headers)
        with _request_slot(request):
            body = await request.read_bytes(MAX_REQUEST_BYTES)
            prepared = await asyncio.to_thread(
                prepare_request, request.installation, request.user, wire_format, headers, body
            )
        return Relay(_runtime(request), prepared, _upstream_path(request, wire_format.path), headers)

    return post(wire_format.path, access=Access.SESSION, status_code=200, name=wire_format.path)(relay)


def _token_count_route(wire_format: WireFormat, path: str) -> HTTPRouteHandler:
    async def count_tokens(request: AppRequest) -> Response[bytes]:
        """The provider's count of a request's tokens. It costs nothing and is not recorded."""
        with _request_slot(request):
            body = await request.read_bytes(MAX_REQUEST_BYTES)
            upstream, sent = await asyncio.to_thread(
                prepare_token_count, request.installation, request.user, wire_format, body
            )
            client, target = _runtime(request).client, _upstream_path(request, path)
            async with client.request(upstream, target, request.headers, sent) as response:
                return Response(await response.read(), status_code=response.status, media_type="application/json")

    return post(path, access=Access.SESSION, status_code=200, name=path)(count_tokens)


@get("models", access=Access.SESSION)
async def models(request: AppRequest) -> dict[str, object]:
    """The models that this session may use: Anthropic's if the request has `anthropic-version`, else OpenAI's."""
    policy = await asyncio.to_thread(load_policy, request.db, request.user)
    api: Api = "anthropic" if "anthropic-version" in request.headers else "openai"
    with _request_slot(request):
        return await list_models(_runtime(request).client, policy.upstream(request.installation.settings, api), policy)


@get("offer", access=Access.SESSION)
async def offer(request: AppRequest) -> ModelOffer:
    """The models for this session's AI panel and agents, or why there are none."""

    def look_up() -> tuple[SessionPolicy, Balance]:
        policy = load_policy(request.db, request.user)
        with request.db.read() as connection:
            return policy, read_balance(connection, policy.budget)

    try:
        policy, balance = await asyncio.to_thread(look_up)
        with _request_slot(request):
            return await make_offer(_runtime(request).client, request.installation.settings, policy, balance)
    except WorkprintError as problem:
        return ModelOffer(problem=_explain_to_candidate(problem)[1])


def _panel_file(name: str, media_type: str) -> HTTPRouteHandler:
    def panel_file() -> Response[bytes]:
        return Response((PANEL_FOLDER / name).read_bytes(), media_type=media_type)

    return get(f"/static/assist/{name}", access=Access.OPEN, sync_to_thread=True, include_in_schema=False)(panel_file)


def _runtime(request: AppRequest) -> GatewayRuntime:
    runtime: GatewayRuntime = request.app.state.runtime
    return runtime


def _request_slot(request: AppRequest) -> AbstractContextManager[None]:
    announced = min(int(request.headers.get("content-length", 0)), MAX_REQUEST_BYTES)
    return _runtime(request).request_slot(request.user.session_id, announced)


def _upstream_path(request: AppRequest, path: str) -> str:
    """The provider's path. Of the query, only `beta=true` is passed on, since neither API takes any other here."""
    return f"{path}?beta=true" if request.query_params.get("beta") == "true" else path


def _explain_to_candidate(error: Exception) -> tuple[int, str, dict[str, str]]:
    """The rest of the server words a failed sign-in or a database outage for an admin, so those are reworded here."""
    status, sentence, headers = explain(error)
    if isinstance(error, SetupError):
        error.report()
    elif status == 401:
        sentence = "This tool is not connected to your session. Start it again from the task's own editor or page."
    elif status >= 500 and not isinstance(error, UpstreamError) and sentence not in (BUSY, TRY_AGAIN):
        log.warning("An AI request failed. %s", sentence)
        sentence = TRY_AGAIN
    return status, sentence, headers


def _error_response(request: Request[Any, Any, Any], error: Exception) -> Response[object]:
    status, sentence, headers = _explain_to_candidate(error)
    kind = _ERROR_KINDS.get(status, "invalid_request_error" if status < 500 else "api_error")
    is_codex, is_claude_code = codex.TURN_HEADER in request.headers, claude_code.SESSION_HEADER in request.headers
    if (is_codex and isinstance(error, OverBudget | SetupError)) or (is_claude_code and isinstance(error, SetupError)):
        # Both show the message of a 400. Codex blames any 429 on the candidate's own billing and retries a 404, and
        # Claude Code blames a 404 on the choice of model.
        status, headers = 400, {}
    elif isinstance(error, OverBudget):
        # A spent budget does not come back, and this header stops the official clients from retrying.
        kind, headers = "insufficient_quota", {"x-should-retry": "false"}
    return Response(error_body(kind, sentence), status_code=status, headers=headers, media_type="application/json")


_API = [
    *map(_relay_route, (CHAT, RESPONSES, MESSAGES)),
    _token_count_route(MESSAGES, "messages/count_tokens"),
    _token_count_route(RESPONSES, "responses/input_tokens"),
    models,
    offer,
]

ROUTES: list[Router | HTTPRouteHandler] = [
    Router("/ai/v1", route_handlers=_API, exception_handlers={Exception: _error_response}),
    *(_panel_file(name, "text/javascript") for name in ("chat.js", "answer.js", "diff.js", "replace.js", "wire.js")),
    _panel_file("chat.css", "text/css"),
]
