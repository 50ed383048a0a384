"""Runs `workprint demo`: a server with sample sessions, and a controller for starting a live session."""

import threading
import webbrowser
from functools import cache, partial

from workprint.accounts.principals import OWNER
from workprint.cli.background import admin_token, start_server, stop_server
from workprint.cli.login import login_url
from workprint.contract.manifests import DEFAULT_MANIFEST_ID
from workprint.contract.settings import Settings
from workprint.discovery import announcement, controller_note
from workprint.recorder.controller.autopilot import Autopilot
from workprint.recorder.controller.providers import Supervisor
from workprint.recorder.controller.running import run_controller
from workprint.sessions.samples import add_demo_sessions
from workprint.stages import open_installation


def run_demo(settings: Settings, port: int | None, open_pages: bool) -> None:
    with open_installation(settings) as installation:
        add_demo_sessions(installation, OWNER)
    server, started = start_server(settings, port=port, detached=False)

    def welcome(_controller_address: str = "") -> None:
        link = login_url(settings, server.addresses)
        print(f"Workprint is running with synthetic samples. Sign in (works once): {link}")
        print("`workprint login` prints another link." + " Ctrl+C stops the server." * started, flush=True)
        if open_pages:
            # With some browsers the call returns only when the browser quits.
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()

    if announcement(controller_note(settings.data)):
        welcome()
        return
    try:
        supervisor = Supervisor(lambda: server.url, cache(partial(admin_token, settings)), DEFAULT_MANIFEST_ID)
        run_controller(settings, supervisor, Autopilot(), welcome, open_pages=False)
    finally:
        if started:
            stop_server(settings, server)
