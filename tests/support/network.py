"""A link between a browser and a server on this machine, which a test can slow down or cut."""

import socket
import threading
import time
from contextlib import suppress


class Network:
    """Delays apply to API calls, and to each direction apart, since a one-sided delay is what misleads a clock."""

    def __init__(self, server_port):
        self.request_delay = self.answer_delay = 0
        self.is_down = self.loses_answers = False
        self._server_port = server_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def mend(self):
        self.request_delay = self.answer_delay = 0
        self.is_down = self.loses_answers = False

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=self._listener.accept()[:1], daemon=True).start()

    def _serve(self, browser):
        called = threading.Event()

        def request(data):
            if data.startswith((b"GET /api/", b"POST /api/")):
                called.set()
                time.sleep(self.request_delay)
            return not self.is_down

        def answer(_):
            if not called.is_set():
                return True
            called.clear()
            time.sleep(self.answer_delay)
            return not self.loses_answers

        with suppress(OSError), browser, socket.create_connection(("127.0.0.1", self._server_port)) as server:
            threading.Thread(target=_forward, args=(server, browser, answer), daemon=True).start()
            _forward(browser, server, request)


def _forward(source, target, lets_through):
    with suppress(OSError):
        while (data := source.recv(2**16)) and lets_through(data):
            target.sendall(data)
    for end in (source, target):
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
