"""The loopback HTTP server that receives the extension's reports, at a secret path that only it is told."""

import secrets
import socketserver
import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler

import msgspec

from workprint.recorder.browser.reports import ReportBatch

# The extension cuts each text to a small part of this.
MAX_DELIVERY_BYTES = 32 * 1024 * 1024


class Inbox(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, receive: Callable[[ReportBatch], None]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.secret_path = f"/{secrets.token_urlsafe(24)}"
        self.url = f"http://127.0.0.1:{self.server_address[1]}{self.secret_path}"
        self.receive = receive
        threading.Thread(target=self.serve_forever, args=[0.1], name="browser inbox", daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        """Ignores errors. A stopped service worker hangs up mid-request, which should not show in the terminal."""


class _Handler(BaseHTTPRequestHandler):
    server: Inbox
    timeout = 30

    def do_POST(self) -> None:
        self.send_response(self._take())
        self.send_header("Content-Length", "0")
        self.end_headers()

    def _take(self) -> HTTPStatus:
        if not secrets.compare_digest(self.path.encode(), self.server.secret_path.encode()):
            return HTTPStatus.NOT_FOUND
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > MAX_DELIVERY_BYTES:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE
        try:
            delivery = msgspec.json.decode(self.rfile.read(int(length)), type=ReportBatch)
        except msgspec.DecodeError:
            return HTTPStatus.BAD_REQUEST
        self.server.receive(delivery)
        return HTTPStatus.OK

    def log_message(self, format: str, *args: object) -> None:
        pass
