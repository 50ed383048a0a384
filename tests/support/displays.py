"""A real X server and a real browser."""

import contextlib
import os
import subprocess

import pytest
from playwright.sync_api import sync_playwright

from tests.support.parts import QUIET_CHROMIUM, eventually, program


@contextlib.contextmanager
def x_server(size="1280x720"):
    """Runs Xvfb with a window manager, and gives its DISPLAY."""
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as xvfb:
        try:
            display = f":{xvfb.stdout.readline().strip()}"
            environment = {**os.environ, "DISPLAY": display}
            # It ends with its X server.
            subprocess.Popen([program("openbox")], env=environment, stderr=subprocess.DEVNULL)
            check = [program("xprop"), "-root", "_NET_SUPPORTING_WM_CHECK"]
            eventually(lambda: "window id" in subprocess.check_output(check, env=environment, text=True))
            yield display
        finally:
            xvfb.terminate()


@pytest.fixture
def display(monkeypatch):
    with x_server() as name:
        monkeypatch.setenv("DISPLAY", name)
        yield name


@pytest.fixture(scope="module")
def playwright():
    # Module scope, because Playwright keeps an event loop on this thread that other tests must not meet.
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="module")
def chromium(playwright):
    # The build without a browser window's own pages, which each new context would load.
    browser = playwright.chromium.launch(executable_path=program("chromium-headless-shell"), args=QUIET_CHROMIUM)
    yield browser
    browser.close()


@pytest.fixture
def page(chromium):
    context = chromium.new_context(viewport={"width": 1400, "height": 900})
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()
