"""The HTTP client through which every request to an AI provider is made."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import TYPE_CHECKING

from workprint.contract.addresses import is_loopback
from workprint.gateway.errors import TRY_AGAIN, SetupError, UpstreamError, reword_provider_error
from workprint.gateway.upstreams import ANTHROPIC_VERSION, Upstream

if TYPE_CHECKING:
    import httpx

CONNECT_TIMEOUT_SECONDS = 10
# The official clients wait this long, and a reasoning model can be silent for minutes.
READ_TIMEOUT_SECONDS = 600
# The longest reply that any model gives is about 30 MiB as a stream of events.
MAX_REPLY_BYTES = 64 * 2**20
MAX_LOGGED_BYTES = 500

# The client's headers that are passed to the provider. Its key, cookies and choice of billing account are not.
_FORWARDED_HEADER_PREFIXES = (
    *("accept", "user-agent", "originator", "session-id", "thread-id", "openai-beta", "x-app"),
    *("anthropic-version", "anthropic-beta", "x-claude-code-", "x-codex-", "x-openai-"),
)
_RETURNED_HEADERS = (
    "content-type",
    "retry-after",
    "retry-after-ms",
    "x-should-retry",
    "request-id",
    "x-request-id",
    "x-codex-turn-state",
)

# Finds an `error` key in JSON. The same word in a model's text does not match, because its quotes are escaped there.
_ERROR = re.compile(rb'"error"(?!: ?null)')

log = logging.getLogger(__name__)


class UpstreamResponse:
    """A provider's response, with its headers received and its body not yet read."""

    def __init__(self, upstream: Upstream, response: "httpx.Response") -> None:
        self.status = response.status_code
        self.headers = [
            (name, value) for name, value in response.headers.raw if name.lower().decode() in _RETURNED_HEADERS
        ]
        self.is_stream = response.is_success and "text/event-stream" in response.headers.get("content-type", "")
        self._upstream = upstream
        self._response = response

    async def chunks(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._response.aiter_bytes():
            if (size := size + len(chunk)) > MAX_REPLY_BYTES:
                raise UpstreamError("The AI's answer was too long, and was cut off. Ask for less at a time.")
            yield chunk

    async def read(self) -> bytes:
        body = b"".join([chunk async for chunk in self.chunks()])
        if self._response.is_success:
            return self.redact_error(body)
        upstream, error = self._upstream, self._upstream.without_key(body)
        said = f"The provider answered {self.status}: {error[:MAX_LOGGED_BYTES].decode(errors='replace')!r}"
        # On these statuses a client tells its user to sign in or pay, but the account is not the candidate's.
        if self.status in (401, 402, 403):
            raise SetupError(f"Check {upstream.setting('API_KEY')} and its account. {said}")
        if self.status == 404:
            raise SetupError(
                f"Check {upstream.setting('BASE_URL')} and {upstream.setting('MODEL')}. {said}",
                "That model is not available to this tool. Choose another model, or use the AI panel.",
            )
        return reword_provider_error(error)

    def redact_error(self, json: bytes) -> bytes:
        """Takes the key and account details out of an error that arrives with status 200, or within a stream."""
        return reword_provider_error(self._upstream.without_key(json)) if _ERROR.search(json) else json


class UpstreamClient:
    def __init__(self) -> None:
        self._clients: dict[bool, httpx.AsyncClient] = {}
        self._opening = asyncio.Lock()

    @asynccontextmanager
    async def request(
        self, upstream: Upstream, path: str, headers: Mapping[str, str], body: bytes | None = None
    ) -> AsyncIterator[UpstreamResponse]:
        client = await self._client(is_loopback(upstream.base_url))
        import httpx

        sent = {"anthropic-version": ANTHROPIC_VERSION} if upstream.api == "anthropic" else {}
        sent |= {
            name: value
            for name, value in headers.items()
            if name.startswith(_FORWARDED_HEADER_PREFIXES) and value.isascii()
        }
        # Compression is off, because it can hold back a stream's events until a block is full.
        sent |= {"content-type": "application/json", "accept-encoding": "identity", **upstream.credentials}
        method = "GET" if body is None else "POST"
        try:
            async with client.stream(method, f"{upstream.base_url}/{path}", headers=sent, content=body) as response:
                if response.is_redirect:
                    raise SetupError(f"The provider redirects its requests. Correct {upstream.setting('BASE_URL')}.")
                yield UpstreamResponse(upstream, response)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            # Only the exception's type is logged, because its text can hold the provider's address or a header.
            log.warning("The provider at %s failed: %s", upstream.setting("BASE_URL"), type(error).__name__)
            unsent = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.WriteError, httpx.InvalidURL)
            raise UpstreamError(TRY_AGAIN, was_sent=not isinstance(error, unsent)) from None

    async def close(self) -> None:
        for client in self._clients.values():
            await client.aclose()

    async def _client(self, is_local: bool) -> "httpx.AsyncClient":
        async with self._opening:
            if is_local not in self._clients:
                # On a thread, because importing httpx and loading certificates would block the event loop.
                self._clients[is_local] = await asyncio.to_thread(_new_client, is_local)
        return self._clients[is_local]


def _new_client(is_local: bool) -> "httpx.AsyncClient":
    import httpx

    return httpx.AsyncClient(
        trust_env=not is_local,
        timeout=httpx.Timeout(READ_TIMEOUT_SECONDS, connect=CONNECT_TIMEOUT_SECONDS),
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=20, keepalive_expiry=30),
        # All sessions share this client, so it must not keep cookies.
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
    )
