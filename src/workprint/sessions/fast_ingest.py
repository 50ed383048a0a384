"""Answers POST /api/events ahead of Litestar, whose routing is about half of such a request's cost."""

import asyncio
import time
from typing import Any

from litestar.types import Receive, Send

from workprint.accounts.principals import Principal
from workprint.accounts.tokens import identify
from workprint.contract.errors import WorkprintError
from workprint.server.middleware import Headers, send_json, send_refusal
from workprint.server.uploads import Upload
from workprint.sessions.ingest import Ingest
from workprint.store.database import Database

INGEST_PATH = "/api/events"

# Tokens are cached, so a revoked user token can still write events for this long. Session tokens are cached for longer,
# because ingest checks the session's state on every request anyway.
USER_TOKEN_MEMORY_SECONDS = 1
SESSION_TOKEN_MEMORY_SECONDS = 3600
MAX_REMEMBERED_TOKENS = 100_000


class FastIngest:
    def __init__(self, database: Database, ingest: Ingest) -> None:
        self._database = database
        self._ingest = ingest
        self._principals: dict[bytes, tuple[Principal, float]] = {}

    async def __call__(self, scope: Any, headers: Headers, receive: Receive, send: Send) -> int | None:
        if (principal := await self._sender(scope, headers)) is None:
            return None
        try:
            received = await self._ingest.accept(principal, Upload(receive, int(headers.get(b"content-length", 0))))
        except Exception as error:
            return await send_refusal(send, error)
        await send_json(send, 200, received, [])
        return 200

    async def _sender(self, scope: Any, headers: Headers) -> Principal | None:
        """The sender, if this is an uncompressed POST with a valid token. None leaves the request to the router."""
        authorization = headers.get(b"authorization", b"")
        if scope["method"] != "POST" or b"content-encoding" in headers or not authorization.startswith(b"Bearer "):
            return None
        remembered = self._principals.get(authorization)
        if remembered and time.monotonic() < remembered[1]:
            return remembered[0]
        try:
            token = authorization.removeprefix(b"Bearer ").decode("latin-1")
            principal = await asyncio.to_thread(identify, self._database, token)
        except WorkprintError:
            return None
        if principal.role == "reviewer":
            return None
        if len(self._principals) >= MAX_REMEMBERED_TOKENS:
            self._principals.clear()
        memory = SESSION_TOKEN_MEMORY_SECONDS if principal.session_id else USER_TOKEN_MEMORY_SECONDS
        self._principals[authorization] = (principal, time.monotonic() + memory)
        return principal
