"""Runs the controller's process until it is interrupted. Only one may run for each data folder."""

import contextlib
import secrets
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable

import uvicorn

from workprint.contract.settings import Settings
from workprint.discovery import announced, controller_note
from workprint.recorder.controller.autopilot import Autopilot
from workprint.recorder.controller.controller import Controller
from workprint.recorder.controller.page import controller_page
from workprint.recorder.controller.providers import SessionProvider
from workprint.recorder.controller.view import Ended
from workprint.recorder.saved import unfinished_sessions


def run_controller(
    settings: Settings, provider: SessionProvider, autopilot: Autopilot, say: Callable[[str], None], open_pages: bool
) -> Ended | None:
    """Gives the outcome of a session that the autopilot ended."""
    secret = secrets.token_urlsafe(24)
    stopping = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        address = f"http://127.0.0.1:{port}/{secret}/"
        # Two controllers would both resume an interrupted session.
        alone = announced(controller_note(settings.data), address, "The controller")
        with alone, contextlib.closing(Controller(settings, provider)) as controller:
            if controller.view().phase == "idle":
                # A wrong manifest or a used invitation is said here, before any page opens.
                controller.offer()
            app = controller_page(controller, port, secret)
            server = uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off", ws="none"))
            threading.Thread(target=server.run, args=([listener],), name="page", daemon=True).start()
            for name in {"SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"} & signal.Signals.__members__.keys():
                signal.signal(signal.Signals[name], lambda *_: stopping.set())

            say(f"Open {address}\nKeep this window open until the session has ended. Ctrl+C stops recording.")
            if open_pages:
                threading.Thread(target=_open_pages, args=(controller, address, stopping), daemon=True).start()
            ended = autopilot.run(controller, stopping)
            # Saving and delivering take a moment. Restore the default handler, so that a second Ctrl+C exits at once.
            signal.signal(signal.SIGINT, signal.SIG_DFL)
    if any(saved.invitation == provider.invitation for _, saved in unfinished_sessions(settings.data)):
        say("A session is unfinished, and is kept on this computer. Run the same command again to carry on with it.")
    return ended


def _open_pages(controller: Controller, address: str, stopping: threading.Event) -> None:
    """Opens the controller's page in a browser, and then the editor once for each session if it is code-server."""
    _show(address)
    opened = set()
    while not stopping.wait(0.5):
        live = controller.view().live
        if live and live.id not in opened and (pages := [one for one in live.parts if one.readiness.is_page]):
            opened.add(live.id)
            if not pages[0].readiness.ready:
                _show(f"{address}editor")


def _show(url: str) -> None:
    # With some browsers the call returns only when the browser quits.
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
