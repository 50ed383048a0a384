"""Finding, starting and stopping the servers that use this machine's data folder."""

import subprocess
import sys
import time
from contextlib import AbstractContextManager, suppress
from datetime import timedelta
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

import filelock
import msgspec
import psutil
from msgspec import Struct

from workprint.contract.errors import Unavailable
from workprint.contract.settings import Settings, settings_environment
from workprint.discovery import announced, announcement, run_folder
from workprint.server.addresses import LOOPBACK, Addresses

START_SECONDS = 120
STOP_SECONDS = 30

# A server must outlive the terminal that started it.
_DETACHED: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    _DETACHED = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}


class Server(Struct):
    pid: int
    addresses: Addresses

    @property
    def url(self) -> str:
        return self.addresses.local_url(self.addresses.ports.control)

    def is_healthy(self) -> bool:
        connection = HTTPConnection(urlsplit(self.url).netloc, timeout=5)
        try:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
        except OSError:
            return False
        finally:
            connection.close()


def announced_server(settings: Settings, addresses: Addresses) -> AbstractContextManager[None]:
    server = Server(psutil.Process().pid, addresses)
    note = run_folder(settings.data) / f"server-{addresses.ports.control}.json"
    return announced(note, msgspec.json.encode(server).decode(), "This server")


def running_servers(settings: Settings) -> list[Server]:
    notes = map(announcement, sorted(run_folder(settings.data).glob("server-*.json")))
    return [msgspec.json.decode(note, type=Server) for note in notes if note]


def start_server(
    settings: Settings, host: str = LOOPBACK, port: int | None = None, workers: int = 1, *, detached: bool = True
) -> tuple[Server, bool]:
    """Gives the server once it is healthy, and whether this call started it."""
    log_file = run_folder(settings.data) / "server.log"
    with filelock.FileLock(log_file.with_name("starting.lock")):
        child = None
        if not running_servers(settings):
            options = ["--host", host, "--workers", str(workers), *(["--port", str(port)] if port else [])]
            if log_file.exists():
                log_file.replace(log_file.with_name("server.previous.log"))
            with log_file.open("wb") as log:
                child = subprocess.Popen(
                    [sys.executable, "-P", "-m", "workprint", "serve", "--quiet", *options],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env=settings_environment(settings),
                    **(_DETACHED if detached else {}),
                )
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            if server := next((each for each in running_servers(settings) if each.is_healthy()), None):
                return server, child is not None
            if child and child.poll() is not None:
                said = log_file.read_text("utf-8", "replace").strip()
                raise Unavailable(said.rpartition("workprint: ")[2] if "workprint: " in said else f"See {log_file}.")
            time.sleep(0.02)
    raise Unavailable(f"The server was not healthy after {START_SECONDS} s. See {log_file}.")


def stop_server(settings: Settings, server: Server) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(server.pid)
        # On Windows, terminate() kills at once, so the server cannot stop its own --workers processes.
        family = [process, *(process.children() if sys.platform == "win32" else [])]
        for member in family:
            member.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        while server in running_servers(settings):
            if time.monotonic() > deadline:
                process.kill()
            time.sleep(0.02)


def ensure_running(settings: Settings) -> str:
    """The address of this machine's server, which is started if need be."""
    return start_server(settings)[0].url


def admin_token(settings: Settings) -> str:
    """Issues an admin API token for a command to call the server with."""
    from workprint.accounts.principals import OWNER
    from workprint.accounts.tokens import issue_api_token
    from workprint.stages import open_installation

    with open_installation(settings) as installation:
        return issue_api_token(installation.db, OWNER, "workprint command", timedelta(days=7))
