"""A streaming chat endpoint on loopback, which keeps every request."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def event(text=None, finish=None):
    delta = {"role": "assistant"} if text is None else {"content": text}
    return f"data: {json.dumps({'choices': [{'index': 0, 'delta': delta, 'finish_reason': finish}]})}\n\n"


def streamed(text):
    return 200, [event(), event(text[:5]), event(text[5:]), event(finish="stop"), "data: [DONE]\n\n"]


@contextlib.contextmanager
def endpoint(answer):
    """`answer(body)` gives a status and the parts of the body. Yields the base URL and the requests so far."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append({"path": self.path, "headers": dict(self.headers), "body": body})
            status, parts = answer(body)
            self.send_response(status)
            self.end_headers()
            for part in parts:
                self.wfile.write(part.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()
