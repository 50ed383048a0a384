"""Wraps every request: checks its Host, adds the protective headers, and times it."""

import functools
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import msgspec
from litestar.types import ASGIApp, Message, Receive, Send

from workprint.contract.errors import BadInput, Forbidden
from workprint.server.metrics import REQUEST_SECONDS
from workprint.server.node import Node
from workprint.server.refusals import Refusal, explain, is_candidate_path

Headers = dict[bytes, bytes]
# Answers a request ahead of the router and gives the status, or gives None to leave it to the router.
FastPath = Callable[[Any, Headers, Receive, Send], Awaitable[int | None]]

# A route that sets one of these itself keeps its own.
PROTECTIVE_HEADERS = {
    b"content-security-policy": (
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        b"font-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"no-store",
}

log = logging.getLogger(__name__)


class Middleware:
    def __init__(self, app: ASGIApp, node: Node, fast_paths: Mapping[str, FastPath]) -> None:
        self._app = app
        self._fast_paths = fast_paths
        self._answers_to = functools.lru_cache(64)(lambda host: node.addresses.answers_to(host.decode("latin-1")))
        self._timer = functools.cache(REQUEST_SECONDS.labels)

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = time.perf_counter()
        headers = dict(scope["headers"])
        if not self._answers_to(headers.get(b"host", b"")):
            remedy = "Ask who sent you the link." if is_candidate_path(scope["path"]) else "Set WORKPRINT_PUBLIC_URL."
            await send_refusal(send, Forbidden(f"This server does not answer to that host name. {remedy}"))
        elif (fast := self._fast_paths.get(scope["path"])) and (status := await fast(scope, headers, receive, send)):
            self._record_request(scope["method"], scope["path"], status, started, is_routine=True)
        elif "\0" in scope["path"] or b"%00" in scope["query_string"]:
            await send_refusal(send, BadInput("An address cannot hold a NUL character."))
        else:
            await self._route(scope, receive, send, started)

    async def _route(self, scope: Any, receive: Receive, send: Send, started: float) -> None:
        async def protect(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = list(message["headers"])
                names = {name for name, _ in own}
                message["headers"] = own + [item for item in PROTECTIVE_HEADERS.items() if item[0] not in names]
                # The route's pattern and not its path, which can hold a login or invitation code.
                route = scope.get("path_template") or "unknown"
                method = scope["method"] if route != "unknown" else "any"
                self._record_request(method, route, message["status"], started, is_routine=method == "GET")
            await send(message)

        await self._app(scope, receive, protect)

    def _record_request(self, method: str, route: str, status: int, started: float, *, is_routine: bool) -> None:
        seconds = time.perf_counter() - started
        self._timer(method, route, status).observe(seconds)
        if status >= 400 or not is_routine:
            log.info("request", extra={"method": method, "route": route, "status": status, "ms": round(seconds * 1e3)})


async def send_refusal(send: Send, error: Exception) -> int:
    status, sentence, headers = explain(error)
    extra = [(name.encode(), value.encode()) for name, value in headers.items()]
    await send_json(send, status, Refusal(sentence), [*extra, *PROTECTIVE_HEADERS.items()])
    return status


async def send_json(send: Send, status: int, value: object, headers: list[tuple[bytes, bytes]]) -> None:
    body = msgspec.json.encode(value)
    headers += ((b"content-type", b"application/json"), (b"content-length", b"%d" % len(body)))
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body, "more_body": False})
