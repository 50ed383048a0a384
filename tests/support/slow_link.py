"""A loopback relay in front of a server, which can be made slow or cut."""

import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress


class SlowLink(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, server_port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.server_port = server_port
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        # In each direction.
        self.delay_seconds = 0
        self.is_cut = False


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.server_port)) as upstream:
            threading.Thread(target=self._copy, args=(upstream, self.request), daemon=True).start()
            self._copy(self.request, upstream)

    def _copy(self, source, target):
        with suppress(OSError):
            while (data := source.recv(1 << 20)) and not self.server.is_cut:
                time.sleep(self.server.delay_seconds)
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)


@contextmanager
def slow_link_to(server):
    with SlowLink(server.port) as link:
        threading.Thread(target=link.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield link
        finally:
            link.shutdown()
