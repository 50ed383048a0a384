"""A small task, invitations to it, and a receiver for webhooks."""

import io
import secrets
import threading
import zipfile
from contextlib import contextmanager
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.parts import eventually
from workprint.store.schema import now
from workprint.synthetic.builder import SessionBuilder

STARTER = "def add(a, b):\n    return 0\n"
SOLUTION = "def add(a, b):\n    return a + b\n"
# The sum that only the hidden test knows.
SECRET_SUM = "7654321"

TASK = {
    "task.toml": 'id = "adder"\nname = "Add two numbers"\nlanguage = "python"\nminutes = 40\n'
    'test_command = "python3 -m unittest"\n',
    "statement.md": "Make `add` in **adder.py** add its arguments.\n",
    "starter/adder.py": STARTER,
    "starter/test_adder.py": "import unittest\n\nfrom adder import add\n\n\nclass AddTest(unittest.TestCase):\n"
    "    def test_small(self):\n        self.assertEqual(add(1, 2), 3)\n",
    "solution/adder.py": SOLUTION,
    "hidden.toml": '[[test]]\nname = "large numbers"\ncode = "from adder import add; answer(add(7000000, 654321))"\n'
    f"expect = {SECRET_SUM}\n",
}


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writing:
        for name, content in files.items():
            writing.writestr(name, content)
    return archive.getvalue()


def invite(server, candidate="Candidate", task=TASK, **invitee):
    """Adds the task, and gives a link to it."""
    added = server.admin.post("/api/tasks", content=zipped(task))
    assert added.is_success, added.text
    body = {"task_id": added.json()["id"], "invitees": [{"candidate": candidate, **invitee}]}
    return server.admin.post("/api/invitations", json=body).raise_for_status().json()[0]["link"]


def join(server, link, claim=None, **fields):
    body = {"consent": True, "workplace": "browser", "claim": claim or secrets.token_hex(16), **fields}
    return server.client().post(link.replace("/invite/", "/api/join/"), json=body)


def deliver(server, admitted, story):
    """Sends what `story` does to the starter, as done ten minutes ago."""
    files = {"adder.py": admitted["files"]["adder.py"]}
    builder = SessionBuilder(admitted["session_id"], now() - timedelta(minutes=10), files=files, streams=["ide"])
    story(builder)
    server.client(admitted["session_token"]).post("/api/events", json={"events": builder.events()}).raise_for_status()


def submit(server, admitted, wait=False):
    path = f"/api/sessions/{admitted['session_id']}/status"
    server.client(admitted["session_token"]).post(path, json={"status": "submitted"}).raise_for_status()
    if wait:
        result_of(server, admitted["session_id"])


def result_of(server, session_id, check=lambda result: True):
    """Waits for the server to score the session by itself."""

    def scored():
        answer = server.admin.get(f"/api/sessions/{session_id}/scoring")
        return answer.is_success and check(answer.json()) and answer.json()

    return eventually(scored)


class Receiver(ThreadingHTTPServer):
    """Answers with each of `statuses` in turn, and then with 204."""

    def __init__(self, statuses):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.statuses = list(statuses)
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}/hook"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.requests.append((body, dict(self.headers)))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 204)
        self.send_header("Location", self.server.url + "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def receiving(*statuses):
    with Receiver(statuses) as receiver:
        threading.Thread(target=receiver.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.shutdown()
