"""Checks that Workprint works on this machine, without touching the installation's data."""

import importlib
import shutil
import socket
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from workprint.cli.background import admin_token, start_server, stop_server
from workprint.contract.errors import WorkprintError
from workprint.contract.manifests import DEFAULT_MANIFEST_ID
from workprint.contract.results import Result
from workprint.contract.sessions import CreatedSession, NewSession
from workprint.contract.settings import Settings
from workprint.gateway.upstreams import upstream_problem
from workprint.recorder.browser.program import find_browser
from workprint.recorder.editor.programs import find_editor
from workprint.recorder.link import ServerLink
from workprint.sandbox.isolation import sandbox_problem
from workprint.server.addresses import LOOPBACK
from workprint.sessions.ingest import Received
from workprint.synthetic.builder import SessionBuilder

_CODE = "def greet(name):\n    return f'Hello, {name}'\n\n\nprint(greet('doctor'))\n"


def smoke_run() -> Iterator[str]:
    """Records and scores a session on a scratch server, yielding a description of each step that succeeds."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="workprint-doctor-", ignore_cleanup_errors=True) as scratch:
        settings = Settings(data=Path(scratch))
        server, _ = start_server(settings, port=port, detached=False)
        try:
            yield "started a scratch server"
            with closing(ServerLink(server.url, admin_token(settings))) as admin:
                yield from _record_and_score(admin)
        finally:
            stop_server(settings, server)
    yield "stopped the server"


def _record_and_score(admin: ServerLink) -> Iterator[str]:
    session = admin.post("/api/sessions", NewSession(DEFAULT_MANIFEST_ID, "Doctor", "synthetic"), CreatedSession)
    events = SessionBuilder(session_id=session.id, start=datetime.now(UTC)).types(_CODE).saves().events()
    with closing(ServerLink(admin.server, session.session_token)) as recorder:
        yield f"recorded {recorder.post('/api/events', {'events': events}, Received).received} events"
    result = admin.post(f"/api/sessions/{session.id}/score", {}, Result)
    verdict, replay = result.integrity.verdict, result.files["main.py"].replay
    if (verdict, replay) != ("clean", "exact"):
        raise WorkprintError(f"A plain session came out {verdict}, with replay {replay}. Reinstall Workprint.")
    yield f"scored the session: {verdict}, replay {replay}"


def optional_parts(settings: Settings) -> Iterator[tuple[str, str | None]]:
    """Yields each optional part, with advice on getting it if it is missing and None if it is present."""
    yield "VS Code, for live sessions", _error_of(lambda: find_editor(settings.editor))
    yield "A browser, for manifests that record browsing", _error_of(lambda: find_browser(settings))
    yield "An AI provider, for the AI panel and coding agents", upstream_problem(settings)
    yield "The sandbox, for hidden tests", sandbox_problem(settings)
    yield "py-rattler, for tasks with packages", _advice_if_missing("rattler", 'Run pip install ".[environments]".')
    yield "PostgreSQL's driver, for several nodes", _advice_if_missing("psycopg", 'Run pip install ".[postgres]".')
    yield (
        "Tk, for assistant qualification",
        _advice_if_missing("tkinter", "Install Python's Tk (python3-tk on Debian)."),
    )
    how = "Install it (tesseract-ocr on Debian)."
    yield "Tesseract, for the reference assistant", None if shutil.which("tesseract") else how


def _error_of(find: Callable[[], object]) -> str | None:
    try:
        find()
    except WorkprintError as error:
        return str(error)
    return None


def _advice_if_missing(module: str, how: str) -> str | None:
    try:
        importlib.import_module(module)
    except ImportError:
        return how
    return None
