"""The gateway's routes, and the AI panel's files."""

import asyncio
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from litestar import Request, Response, Router, get, post
from litestar.handlers import HTTPRouteHandler
from litestar.types import ASGIApp

from workprint.accounts.principals import Access
from workprint.contract.errors import WorkprintError
from workprint.gateway.admission import MAX_REQUEST_BYTES, admit, permit
from workprint.gateway.clients import codex
from workprint.gateway.formats import Api, WireFormat, error_body
from workprint.gateway.formats.chat import CHAT
from workprint.gateway.formats.messages import MESSAGES
from workprint.gateway.formats.responses import RESPONSES
from workprint.gateway.offer import Offer, list_models, make_offer
from workprint.gateway.policy import OverBudget, allowance_of
from workprint.gateway.relay import Relay
from workprint.gateway.traffic import Traffic
from workprint.sessions.refusals import explain
from workprint.sessions.web import Call

PANEL = Path(__file__).parents[1] / "recorder" / "extension" / "assist"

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


def _counting(api: Api, path: str) -> HTTPRouteHandler:
    async def count_tokens(request: Call) -> Response[bytes]:
        """The provider's count of a request's tokens. It costs nothing and is not recorded."""
        with _place(request):
            body = await request.read_bytes(MAX_REQUEST_BYTES)
            allowed = await asyncio.to_thread(permit, request.installation, request.user, api, body)
            door, target = _traffic(request).door, _forwarded(request, path)
            async with door.ask(allowed.upstream, target, request.headers, allowed.body) as answer:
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
    try:
        allowance = await asyncio.to_thread(allowance_of, request.db, request.user)
        with _place(request):
            return await make_offer(_traffic(request).door, request.installation.settings, allowance)
    except WorkprintError as problem:
        return Offer(problem=str(problem))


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


def _refuse(request: Request[Any, Any, Any], error: Exception) -> Response[object]:
    status, sentence, headers = explain(error)
    kind = _ERROR_KINDS.get(status, "invalid_request_error" if status < 500 else "api_error")
    if isinstance(error, OverBudget) and codex.TURN_HEADER in request.headers:
        # For any 429, Codex would tell the candidate to check their own billing.
        status, headers = 400, {}
    elif isinstance(error, OverBudget):
        # Waiting does not help, and the official clients obey this header.
        kind, headers = "insufficient_quota", {"x-should-retry": "false"}
    return Response(error_body(kind, sentence), status_code=status, headers=headers, media_type="application/json")


_API = [
    *map(_relayed, (CHAT, RESPONSES, MESSAGES)),
    _counting("anthropic", "messages/count_tokens"),
    _counting("openai", "responses/input_tokens"),
    models,
    offer,
]

ROUTES: list[Router | HTTPRouteHandler] = [
    Router("/ai/v1", route_handlers=_API, exception_handlers={Exception: _refuse}),
    *(_panel_file(name, "text/javascript") for name in ("chat.js", "answer.js", "wire.js")),
    _panel_file("chat.css", "text/css"),
]
