"""A real server in its own process, on SQLite or on a real PostgreSQL."""

import os
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import httpx
import psutil
import pytest

from tests.support.environments import SHARED_ENVIRONMENTS
from tests.support.parts import eventually, free_port
from workprint.accounts.principals import OWNER, Principal
from workprint.accounts.tokens import issue_api_token, issue_login_path
from workprint.accounts.users import add_user
from workprint.contract.settings import load_settings, settings_environment
from workprint.stages import open_installation
from workprint.synthetic.builder import SessionBuilder

PASSWORD = "correct horse battery"


def workprint(*arguments, env=None, check=True, **options):
    """Runs the command as a user would."""
    command = [sys.executable, "-m", "workprint", *map(str, arguments)]
    done = subprocess.run(command, env={**os.environ, **(env or {})}, capture_output=True, encoding="utf-8", **options)
    assert not check or done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


class Server:
    def __init__(self, folder, database_url=None, **settings):
        """`settings` are fields of Settings, such as openai_base_url."""
        given = {"data": folder / "data", "database_url": database_url or "", "environments": SHARED_ENVIRONMENTS}
        given |= settings
        self.settings = load_settings({f"WORKPRINT_{name.upper()}": str(value) for name, value in given.items()})
        self.env = settings_environment(self.settings)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / f"server-{self.port}.log"
        self.installation = open_installation(self.settings)
        self.token = issue_api_token(self.installation.db, OWNER, "tests")
        self._clients = []
        self.admin = self.client(self.token)
        self.process = None

    def start(self, *options, under=()):
        """`under` is a command that runs the server's."""
        command = [*under, sys.executable, "-m", "workprint", "serve", "--quiet", "--port", str(self.port), *options]
        with self.log.open("ab") as log:
            self.process = psutil.Popen(command, env=self.env, stdout=log, stderr=log)
        eventually(self._healthy, 120)
        return self

    def _healthy(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return self.admin.get("/health").is_success
        except httpx.TransportError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    def workers(self):
        return [child for child in self.process.children() if "--multiprocessing-fork" in child.cmdline()]

    def close(self):
        for client in self._clients:
            client.close()
        if self.process and self.process.poll() is None:
            self.process.terminate()
            self.process.wait(60)
        self.installation.db.close()

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._clients.append(
            httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=False)
        )
        return self._clients[-1]

    def user(self, name, role="reviewer"):
        """Adds a user with PASSWORD, and gives a client with their token."""
        add_user(self.installation.db, OWNER, name, role, PASSWORD)
        return self.client(issue_api_token(self.installation.db, Principal(name, role), "tests"))

    def login_url(self, name="admin", role="admin"):
        return self.url + issue_login_path(self.installation.db, Principal(name, role))

    def new_session(self, manifest_id="manifest-python-cli-live-desktop-ide", candidate_id="Candidate", **fields):
        body = {"manifest_id": manifest_id, "candidate_id": candidate_id, **fields}
        return self.admin.post("/api/sessions", json=body).raise_for_status().json()

    def scored(self, story, streams=("desktop", "ide"), files=None, **session):
        """Records what `story` does to a session builder, scores it, and gives the session's id."""
        session_id = self.new_session(**session)["id"]
        start = datetime.now(UTC) - timedelta(hours=2)
        builder = SessionBuilder(session_id=session_id, start=start, streams=streams, files=files or {"main.py": ""})
        story(builder)
        self.admin.post("/api/events", json={"events": builder.events()}).raise_for_status()
        self.admin.post(f"/api/sessions/{session_id}/score").raise_for_status()
        return session_id


@contextmanager
def serving(folder, database_url=None, **settings):
    server = Server(folder, database_url, **settings)
    try:
        yield server.start()
    finally:
        server.close()


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_database(request):
    """Gives the URL of an empty database at each call: None for SQLite, which is in the data folder."""
    return (lambda: None) if request.param == "sqlite" else request.getfixturevalue("postgres").new_database


@pytest.fixture(scope="session")
def server(new_database, tmp_path_factory):
    """Shared by many tests, each of which runs on both databases. Assert on your own sessions only."""
    with serving(tmp_path_factory.mktemp("server"), new_database()) as running:
        yield running


@pytest.fixture
def installation(new_database, monkeypatch):
    """An empty one with no server, on each database in turn. Commands that the test runs use it too."""
    monkeypatch.setenv("WORKPRINT_DATABASE_URL", new_database() or "")
    with open_installation(load_settings()) as opened:
        yield opened


@pytest.fixture
def own_server(tmp_path):
    """An empty one on SQLite, which the test may kill. It uses the test's WORKPRINT_DATA."""
    with serving(tmp_path) as running:
        yield running
