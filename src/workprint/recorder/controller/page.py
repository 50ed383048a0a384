"""Serves the controller's page, on loopback, under a path that only its owner was told."""

import secrets
from pathlib import Path
from typing import Any

from litestar import Litestar, Request, Response, Router, get, post
from litestar.datastructures import Headers, MutableScopeHeaders
from litestar.enums import ScopeType
from litestar.exceptions import HTTPException
from litestar.handlers import HTTPRouteHandler
from litestar.params import FromQuery, JSONBody
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from workprint.contract.errors import WorkprintError
from workprint.contract.media_types import MEDIA_TYPES
from workprint.recorder.controller.controller import Controller
from workprint.recorder.controller.folders import Listing, list_folders
from workprint.recorder.controller.view import ControllerView, Offer, Start

_STATIC = Path(__file__).parent / "static"

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    # The address holds the secret.
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}


def controller_page(controller: Controller, port: int, secret: str) -> ASGIApp:
    @get("/api/state", sync_to_thread=True)
    def state() -> ControllerView:
        return controller.view()

    @get("/api/offer", sync_to_thread=True)
    def offer() -> Offer:
        return controller.offer()

    @get("/api/folders", sync_to_thread=True)
    def folders(inside: FromQuery[str] = "") -> Listing:
        return list_folders(inside)

    @post("/api/start", status_code=200, sync_to_thread=True)
    def start(data: JSONBody[Start]) -> ControllerView:
        controller.start(data)
        return controller.view()

    @post("/api/reopen", status_code=200, sync_to_thread=True)
    def reopen(part: FromQuery[str]) -> ControllerView:
        controller.reopen_recorder(part)
        return controller.view()

    def step(name: str) -> Any:
        @post(f"/api/{name}", status_code=200, sync_to_thread=True)
        def take() -> ControllerView:
            getattr(controller, name)()
            return controller.view()

        return take

    @get("/editor", sync_to_thread=True)
    def editor() -> Response[bytes]:
        address, cookie = controller.session().editor.code_server.sign_in()
        return Response(b"", status_code=303, headers={"Location": address, "Set-Cookie": cookie})

    @get("/own-record", sync_to_thread=True)
    def own_record() -> Response[bytes]:
        download = {"Content-Disposition": 'attachment; filename="my-record.json"'}
        return Response(controller.own_record(), media_type="application/json", headers=download)

    steps = [step(name) for name in ("resume", "submit", "abandon", "dismiss")]
    files = [_static_route(file) for file in _STATIC.iterdir() if file.suffix[1:] in MEDIA_TYPES]
    app = Litestar(
        [
            Router(
                f"/{secret}", route_handlers=[state, offer, folders, start, reopen, *steps, editor, own_record, *files]
            )
        ],
        exception_handlers=dict.fromkeys((WorkprintError, OSError, HTTPException), _refusal),
        openapi_config=None,
        logging_config=None,
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableScopeHeaders.from_message(message).update(_HEADERS)
            await send(message)

        if scope["type"] == ScopeType.HTTP and _is_owner(scope, port, secret):
            await app(scope, receive, send_with_headers)
        else:
            await _send_forbidden(send)

    return guarded


def _static_route(file: Path) -> HTTPRouteHandler:
    @get("/" if file.name == "index.html" else f"/{file.name}", sync_to_thread=True)
    def static_file() -> Response[bytes]:
        return Response(file.read_bytes(), media_type=MEDIA_TYPES[file.suffix[1:]])

    return static_file


def _is_owner(scope: Scope, port: int, secret: str) -> bool:
    headers = Headers.from_scope(scope)
    host = headers.get("host")
    return (
        # Any other host name means that some website has pointed its own name at this machine (DNS rebinding).
        host in (f"127.0.0.1:{port}", f"localhost:{port}")
        and secrets.compare_digest(scope["path"][1:].partition("/")[0].encode(), secret.encode())
        and (scope.get("method") == "GET" or headers.get("origin", f"http://{host}") == f"http://{host}")
    )


async def _send_forbidden(send: Send) -> None:
    words = b"Open the address that the workprint command printed. It changes at each start."
    headers = [(b"content-type", b"text/plain")]
    await send({"type": "http.response.start", "status": 403, "headers": headers})
    await send({"type": "http.response.body", "body": words, "more_body": False})


def _refusal(_: Request[Any, Any, Any], error: Exception) -> Response[dict[str, str]]:
    if isinstance(error, HTTPException):
        return Response({"error": error.detail}, status_code=error.status_code)
    if isinstance(error, OSError):
        return Response({"error": f"{error.filename or 'This computer'}: {error.strerror}."}, status_code=409)
    return Response({"error": str(error)}, status_code=getattr(error, "status", 400))
