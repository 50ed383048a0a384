"""The request class that every route receives, and the guard that checks who may call each route."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from litestar import Request
from litestar.connection import ASGIConnection
from litestar.datastructures import Cookie, Headers, State
from litestar.handlers import BaseRouteHandler

from workprint.accounts.principals import Access, Principal, require
from workprint.accounts.tokens import COOKIE_LIFETIME, identify
from workprint.contract.errors import Forbidden, NotSignedIn, Replaced
from workprint.contract.reading import read_json
from workprint.server.installation import Installation
from workprint.server.node import Node
from workprint.server.uploads import Upload
from workprint.store.database import Database

T = TypeVar("T")

COOKIE = "workprint"
# For a route that sets no limit of its own.
MAX_BODY_BYTES = 2**20

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


class AppRequest(Request[Principal, None, State]):
    """A request. `user` is its principal, on every route that is not open."""

    __slots__ = ()

    @property
    def node(self) -> Node:
        """This server process, with its addresses and workers."""
        node: Node = self.app.state.node
        return node

    @property
    def installation(self) -> Installation:
        """What all of the server's processes share: the settings, the database and the signing key."""
        return self.node.installation

    @property
    def db(self) -> Database:
        return self.node.installation.db

    def url_of(self, port: int) -> str:
        return self.node.addresses.url(port, self.headers["host"])

    def login_cookie(self, token: str) -> Cookie:
        secure = self.url_of(self.node.addresses.ports.reviewer).startswith("https:")
        return Cookie(COOKIE, value=token, max_age=int(COOKIE_LIFETIME.total_seconds()), httponly=True, secure=secure)

    @property
    def upload(self) -> Upload:
        encoding = self.headers.get("content-encoding", "identity").lower()
        return Upload(self.receive, int(self.headers.get("content-length", 0)), encoding)

    async def read_bytes(self, limit: int) -> bytes:
        """The body, which may be gzipped. `limit` holds both before and after decompression."""
        parts: list[bytes] = []
        await self.upload.read_chunks(parts.append, limit)
        return b"".join(parts)

    @asynccontextmanager
    async def saved_body(self, limit: int) -> AsyncIterator[Path]:
        """Like `read_bytes`, but saves the body to a temporary file and yields its path.

        A large body then takes no memory here, and a worker process can be sent the path instead of a pickled copy.
        """
        scratch = tempfile.TemporaryDirectory(prefix="workprint-", ignore_cleanup_errors=True)
        try:
            path = Path(scratch.name, "body")
            with path.open("wb") as file:
                await self.upload.read_chunks(file.write, limit)
            yield path
        finally:
            # Deleting a large file takes milliseconds, for which neither this answer nor any other need wait.
            asyncio.get_running_loop().run_in_executor(None, scratch.cleanup)

    async def json(self) -> Any:
        return read_json(await self.body(), object, "The request")

    async def read(self, shape: type[T], limit: int = MAX_BODY_BYTES) -> T:
        return read_json(await self.read_bytes(limit), shape, "The request")


def sent_token(headers: Headers) -> str | None:
    """The token in the Authorization header, or in x-api-key, where Anthropic's clients send it."""
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else headers.get("x-api-key")


async def guard(connection: ASGIConnection[Any, Any, Any, State], handler: BaseRouteHandler) -> None:
    node: Node = connection.app.state.node
    access = handler.opt.get("access", Access.ADMIN)
    token = sent_token(connection.headers)
    cookie = connection.cookies.get(COOKIE)
    if not token and connection.scope.get("method") not in _SAFE_METHODS:
        _refuse_other_sites(connection.headers, node, require_origin=bool(cookie) and access is not Access.OPEN)
    if access is Access.OPEN:
        return
    if not (token := token or cookie):
        raise NotSignedIn("Sign in, or send `Authorization: Bearer TOKEN`. `workprint token` prints a token.")
    principal = await asyncio.to_thread(identify, node.installation.db, token)
    require(principal, access, connection.path_params.get("session_id"))
    # The token is of a browser or machine from which another has since taken the session over.
    if principal.is_replaced and not handler.opt.get("allow_replaced"):
        raise Replaced
    connection.scope["user"] = principal


def _refuse_other_sites(headers: Headers, node: Node, *, require_origin: bool) -> None:
    """Protects against cross-site request forgery by checking which site's page sent the request."""
    if site := headers.get("sec-fetch-site"):
        ours = site == "same-origin"
    elif origin := headers.get("origin"):
        our_hosts = [headers["host"]]
        if public_url := node.addresses.public_url:
            our_hosts.append(urlsplit(public_url).netloc)
        ours = origin.partition("://")[2] in our_hosts
    else:
        ours = not require_origin
    if not ours:
        raise Forbidden("This request did not come from a Workprint page. A program should send a token instead.")
