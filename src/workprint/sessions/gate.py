"""The front door: checks the Host, adds the protective headers, times each request, and gives ingest a short way in."""

import asyncio
import functools
import logging
import time
from typing import Any

import msgspec
from litestar.types import ASGIApp, Message, Receive, Send

from workprint.accounts.principals import Principal
from workprint.accounts.tokens import identify
from workprint.contract.errors import BadInput, Forbidden, WorkprintError
from workprint.sessions.metrics import REQUEST_SECONDS
from workprint.sessions.node import Node
from workprint.sessions.refusals import Refusal, explain, is_candidate_path
from workprint.sessions.uploads import Upload

INGEST_PATH = "/api/events"

# A revoked token can write events for this long. For a session's token, ingest checks the session itself.
USER_TOKEN_MEMORY_SECONDS = 1
SESSION_TOKEN_MEMORY_SECONDS = 3600
MAX_REMEMBERED_TOKENS = 100_000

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


class Gate:
    def __init__(self, app: ASGIApp, node: Node) -> None:
        self._app = app
        self._node = node
        self._answers_to = functools.lru_cache(64)(lambda host: node.addresses.answers_to(host.decode("latin-1")))
        self._timer = functools.cache(REQUEST_SECONDS.labels)
        self._principals: dict[bytes, tuple[Principal, float]] = {}

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = time.perf_counter()
        headers = dict(scope["headers"])
        if not self._answers_to(headers.get(b"host", b"")):
            remedy = "Ask who sent you the link." if is_candidate_path(scope["path"]) else "Set WORKPRINT_PUBLIC_URL."
            await _refuse(send, Forbidden(f"This server does not answer to that host name. {remedy}"))
        elif scope["path"] == INGEST_PATH and (principal := await self._recorder(scope, headers)):
            status = await self._ingest(principal, headers, receive, send)
            self._note("POST", INGEST_PATH, status, started, is_routine=True)
        elif "\0" in scope["path"] or b"%00" in scope["query_string"]:
            await _refuse(send, BadInput("An address cannot hold a NUL character."))
        else:
            await self._route(scope, receive, send, started)

    async def _recorder(self, scope: Any, headers: dict[bytes, bytes]) -> Principal | None:
        """The sender of a plain, permitted delivery. Anything else takes the ordinary route, at twice the cost."""
        authorization = headers.get(b"authorization", b"")
        if scope["method"] != "POST" or b"content-encoding" in headers or not authorization.startswith(b"Bearer "):
            return None
        remembered = self._principals.get(authorization)
        if remembered and time.monotonic() < remembered[1]:
            return remembered[0]
        try:
            token = authorization.removeprefix(b"Bearer ").decode("latin-1")
            principal = await asyncio.to_thread(identify, self._node.installation.db, token)
        except WorkprintError:
            return None
        if principal.role == "reviewer":
            return None
        if len(self._principals) >= MAX_REMEMBERED_TOKENS:
            self._principals.clear()
        memory = SESSION_TOKEN_MEMORY_SECONDS if principal.session_id else USER_TOKEN_MEMORY_SECONDS
        self._principals[authorization] = (principal, time.monotonic() + memory)
        return principal

    async def _ingest(self, principal: Principal, headers: dict[bytes, bytes], receive: Receive, send: Send) -> int:
        try:
            upload = Upload(receive, int(headers.get(b"content-length", 0)))
            received = await self._node.ingest.accept(principal, upload)
        except Exception as error:
            return await _refuse(send, error)
        await _answer(send, 200, received, [])
        return 200

    async def _route(self, scope: Any, receive: Receive, send: Send, started: float) -> None:
        async def protect(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = list(message["headers"])
                names = {name for name, _ in own}
                message["headers"] = own + [item for item in PROTECTIVE_HEADERS.items() if item[0] not in names]
                # The route's pattern and not its path, which can hold a login or invitation code.
                route = scope.get("path_template") or "unknown"
                method = scope["method"] if route != "unknown" else "any"
                self._note(method, route, message["status"], started, is_routine=method == "GET")
            await send(message)

        await self._app(scope, receive, protect)

    def _note(self, method: str, route: str, status: int, started: float, *, is_routine: bool) -> None:
        seconds = time.perf_counter() - started
        self._timer(method, route, status).observe(seconds)
        if status >= 400 or not is_routine:
            log.info("request", extra={"method": method, "route": route, "status": status, "ms": round(seconds * 1e3)})


async def _refuse(send: Send, error: Exception) -> int:
    status, sentence, headers = explain(error)
    extra = [(name.encode(), value.encode()) for name, value in headers.items()]
    await _answer(send, status, Refusal(sentence), [*extra, *PROTECTIVE_HEADERS.items()])
    return status


async def _answer(send: Send, status: int, value: object, headers: list[tuple[bytes, bytes]]) -> None:
    body = msgspec.json.encode(value)
    headers += ((b"content-type", b"application/json"), (b"content-length", b"%d" % len(body)))
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body, "more_body": False})
