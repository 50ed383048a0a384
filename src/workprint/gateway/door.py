"""The gateway's one way out, to the providers."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import TYPE_CHECKING

from workprint.contract.addresses import is_loopback
from workprint.contract.errors import WorkprintError
from workprint.gateway.upstreams import ANTHROPIC_VERSION, Upstream

if TYPE_CHECKING:
    import httpx

CONNECT_SECONDS = 10
# The official clients wait this long, and a reasoning model can be silent for minutes.
SILENCE_SECONDS = 600
# The longest reply that any model gives is about 30 MiB as a stream of events.
MAX_REPLY_BYTES = 64 * 2**20

# What the providers need to know of a client. Its key, cookies and choice of billing account stay here.
_SENT = (
    *("accept", "user-agent", "originator", "session-id", "thread-id", "openai-beta", "x-app"),
    *("anthropic-version", "anthropic-beta", "x-claude-code-", "x-codex-", "x-openai-"),
)
_RETURNED = (
    "content-type",
    "retry-after",
    "retry-after-ms",
    "x-should-retry",
    "request-id",
    "x-request-id",
    "x-codex-turn-state",
)

# In a model's own text, the quotes would be escaped.
_ERROR = re.compile(rb'"error"(?!: ?null)')

log = logging.getLogger(__name__)


class BadUpstream(WorkprintError):
    status = 502


class Answer:
    """A provider's answer, whose body is still to come."""

    def __init__(self, upstream: Upstream, response: "httpx.Response") -> None:
        self.status = response.status_code
        self.headers = [(name, value) for name, value in response.headers.raw if name.lower().decode() in _RETURNED]
        self.is_stream = response.is_success and "text/event-stream" in response.headers.get("content-type", "")
        self._upstream = upstream
        self._response = response

    async def parts(self) -> AsyncIterator[bytes]:
        size = 0
        async for part in self._response.aiter_bytes():
            if (size := size + len(part)) > MAX_REPLY_BYTES:
                raise BadUpstream(f"The AI provider's reply is over the limit of {MAX_REPLY_BYTES // 2**20} MiB.")
            yield part

    async def whole(self) -> bytes:
        body = b"".join([part async for part in self.parts()])
        return self.checked(body) if self._response.is_success else self._upstream.without_key(body)

    def checked(self, json: bytes) -> bytes:
        """An error can come under status 200, and in the middle of a stream."""
        return self._upstream.without_key(json) if _ERROR.search(json) else json


class Door:
    def __init__(self) -> None:
        self._clients: dict[bool, httpx.AsyncClient] = {}
        self._opening = asyncio.Lock()

    @asynccontextmanager
    async def ask(
        self, upstream: Upstream, path: str, headers: Mapping[str, str], body: bytes | None = None
    ) -> AsyncIterator[Answer]:
        client = await self._client(is_loopback(upstream.base_url))
        import httpx

        sent = {"anthropic-version": ANTHROPIC_VERSION} if upstream.api == "anthropic" else {}
        sent |= {name: value for name, value in headers.items() if name.startswith(_SENT) and value.isascii()}
        # A compressed stream can be held back until a block is full.
        sent |= {"content-type": "application/json", "accept-encoding": "identity", **upstream.credentials}
        method = "GET" if body is None else "POST"
        try:
            async with client.stream(method, f"{upstream.base_url}/{path}", headers=sent, content=body) as response:
                if response.is_redirect:
                    raise BadUpstream("The AI provider has moved. The server's admin must correct its base URL.")
                yield Answer(upstream, response)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            # Only the kind of failure: its text can hold the provider's address, or a header.
            cause = type(error).__name__
            log.warning("An AI provider failed: %s, %s", upstream.api, cause)
            raise BadUpstream(f"The server lost its connection to the AI provider ({cause}). Try again.") from None

    async def close(self) -> None:
        for client in self._clients.values():
            await client.aclose()

    async def _client(self, is_local: bool) -> "httpx.AsyncClient":
        async with self._opening:
            if is_local not in self._clients:
                # Loading the library and the certificates would hold up every other request.
                self._clients[is_local] = await asyncio.to_thread(_new_client, is_local)
        return self._clients[is_local]


def _new_client(is_local: bool) -> "httpx.AsyncClient":
    import httpx

    return httpx.AsyncClient(
        trust_env=not is_local,
        timeout=httpx.Timeout(SILENCE_SECONDS, connect=CONNECT_SECONDS),
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=20, keepalive_expiry=30),
        # One session's cookies are not for the next.
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
    )
