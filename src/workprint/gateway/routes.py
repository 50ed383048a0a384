"""The gateway's routes, and the AI panel's files."""

import asyncio
import logging
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from litestar import Request, Response, Router, get, post
from litestar.handlers import HTTPRouteHandler
from litestar.types import ASGIApp

from workprint.accounts.principals import Access
from workprint.contract.errors import WorkprintError
from workprint.gateway.admission import MAX_REQUEST_BYTES, admit, admit_token_count
from workprint.gateway.budget import Balance, read_balance
from workprint.gateway.clients import claude_code, codex
from workprint.gateway.errors import BUSY, TRY_AGAIN, OverBudget, SetupError, UpstreamError
from workprint.gateway.formats import Api, WireFormat, error_body
from workprint.gateway.formats.chat import CHAT
from workprint.gateway.formats.messages import MESSAGES
from workprint.gateway.formats.responses import RESPONSES
from workprint.gateway.offer import Offer, list_models, make_offer
from workprint.gateway.policy import Allowance, allowance_of
from workprint.gateway.relay import Relay
from workprint.gateway.traffic import Traffic
from workprint.sessions.refusals import explain
from workprint.sessions.web import Call

PANEL = Path(__file__).parents[1] / "recorder" / "extension" / "assist"

log = logging.getLogger(__name__)

_ERROR_KINDS = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
}


def _relayed(wire: WireFormat) -> HTTPRouteHandler:
    async def relay(request: Call) -> ASGIApp:
        """The provider's own API, recorded into the session whose token is the key."""
        headers = dict(request.headers)
        with _place(request):
            body = await request.read_bytes(MAX_REQUEST_BYTES)
            admitted = await asyncio.to_thread(admit, request.installation, request.user, wire, headers, body)
        return Relay(_traffic(request), admitted, _forwarded(request, wire.path), headers)

    return post(wire.path, access=Access.SESSION, status_code=200, name=wire.path)(relay)


def _counting(wire: WireFormat, path: str) -> HTTPRouteHandler:
    async def count_tokens(request: Call) -> Response[bytes]:
        """The provider's count of a request's tokens. It costs nothing and is not recorded."""
        with _place(request):
            body = await request.read_bytes(MAX_REQUEST_BYTES)
            upstream, sent = await asyncio.to_thread(admit_token_count, request.installation, request.user, wire, body)
            door, target = _traffic(request).door, _forwarded(request, path)
            async with door.ask(upstream, target, request.headers, sent) as answer:
                return Response(await answer.whole(), status_code=answer.status, media_type="application/json")

    return post(path, access=Access.SESSION, status_code=200, name=path)(count_tokens)


@get("models", access=Access.SESSION)
async def models(request: Call) -> dict[str, object]:
    """The models that this session may use: Anthropic's if the request has `anthropic-version`, else OpenAI's."""
    allowance = await asyncio.to_thread(allowance_of, request.db, request.user)
    api: Api = "anthropic" if "anthropic-version" in request.headers else "openai"
    with _place(request):
        return await list_models(
            _traffic(request).door, allowance.upstream(request.installation.settings, api), allowance
        )


@get("offer", access=Access.SESSION)
async def offer(request: Call) -> Offer:
    """The models for this session's AI panel and agents, or why there are none."""

    def look_up() -> tuple[Allowance, Balance]:
        allowance = allowance_of(request.db, request.user)
        with request.db.read() as connection:
            return allowance, read_balance(connection, allowance.budget)

    try:
        allowance, balance = await asyncio.to_thread(look_up)
        with _place(request):
            return await make_offer(_traffic(request).door, request.installation.settings, allowance, balance)
    except WorkprintError as problem:
        return Offer(problem=_explain_to_candidate(problem)[1])


def _panel_file(name: str, media_type: str) -> HTTPRouteHandler:
    def panel_file() -> Response[bytes]:
        return Response((PANEL / name).read_bytes(), media_type=media_type)

    return get(f"/static/assist/{name}", access=Access.OPEN, sync_to_thread=True, include_in_schema=False)(panel_file)


def _traffic(request: Call) -> Traffic:
    traffic: Traffic = request.app.state.traffic
    return traffic


def _place(request: Call) -> AbstractContextManager[None]:
    announced = min(int(request.headers.get("content-length", 0)), MAX_REQUEST_BYTES)
    return _traffic(request).place(request.user.session_id, announced)


def _forwarded(request: Call, path: str) -> str:
    """`beta` is the only query that either API takes here."""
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


def _refuse(request: Request[Any, Any, Any], error: Exception) -> Response[object]:
    status, sentence, headers = _explain_to_candidate(error)
    kind = _ERROR_KINDS.get(status, "invalid_request_error" if status < 500 else "api_error")
    is_codex, is_claude_code = codex.TURN_HEADER in request.headers, claude_code.SESSION_HEADER in request.headers
    if (is_codex and isinstance(error, OverBudget | SetupError)) or (is_claude_code and isinstance(error, SetupError)):
        # Both show the message of a 400. Codex blames any 429 on the candidate's own billing and retries a 404, and
        # Claude Code blames a 404 on the choice of model.
        status, headers = 400, {}
    elif isinstance(error, OverBudget):
        # Waiting does not help, and the official clients obey this header.
        kind, headers = "insufficient_quota", {"x-should-retry": "false"}
    return Response(error_body(kind, sentence), status_code=status, headers=headers, media_type="application/json")


_API = [
    *map(_relayed, (CHAT, RESPONSES, MESSAGES)),
    _counting(MESSAGES, "messages/count_tokens"),
    _counting(RESPONSES, "responses/input_tokens"),
    models,
    offer,
]

ROUTES: list[Router | HTTPRouteHandler] = [
    Router("/ai/v1", route_handlers=_API, exception_handlers={Exception: _refuse}),
    *(_panel_file(name, "text/javascript") for name in ("chat.js", "answer.js", "wire.js")),
    _panel_file("chat.css", "text/css"),
]
