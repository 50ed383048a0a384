"""A machine for the full manifest: a screen, an everyday browser with the editor, and the managed browser."""

import contextlib
import os
from pathlib import Path

from tests.support.displays import x_server
from tests.support.editor import controlling
from tests.support.parts import eventually
from tests.support.sites import Surfer

MANIFEST = "manifest-python-cli-live-full"


class Workstation:
    def __init__(self, playwright, controller, workspace):
        self.playwright, self.controller, self.workspace = playwright, controller, workspace
        self.editor = self.surfer = None

    def start(self, files):
        self.workspace.mkdir()
        for path, text in files.items():
            (self.workspace / path).write_text(text)
        self.controller.start(self.workspace, MANIFEST)
        data = Path(self.controller.env["WORKPRINT_DATA"])
        [self.folder] = eventually(lambda: [each.parent for each in data.glob("live/*/spool")])
        return self

    def open_editor_and_browser(self):
        self.editor = self.editor or self.controller.open_editor()
        self.controller.wait_for("ready_to_score")
        self.surfer = Surfer(self.playwright, self.folder)
        return self

    def to_browser(self):
        self._turn_to(self.surfer.page, "browser")
        return self.surfer

    def to_editor(self):
        self._turn_to(self.editor.page, "editor")
        return self.editor

    def _turn_to(self, page, category):
        def in_front():
            page.bring_to_front()
            if self.controller.env["WAYLAND_DISPLAY"]:
                return self.controller.spooled("browser.focus.changed")[-1]["payload"]["focused"] == (
                    category == "browser"
                )
            changes = self.controller.spooled("os.focus.changed")
            return changes and changes[-1]["payload"]["app_category"] == category

        eventually(in_front)


@contextlib.contextmanager
def full_workstation(playwright, server, sites, folder, browser=None, wayland=False):
    with x_server("1400x1000") as display:
        screen = {"DISPLAY": display, "WAYLAND_DISPLAY": "", "XDG_SESSION_TYPE": "x11"}
        launched = playwright.chromium.launch(executable_path=sites.browser, headless=False, env=os.environ | screen)
        settings = screen | {"WORKPRINT_BROWSER": str(browser or sites.browser)}
        # With no compositor behind the name, Chromium stays on X11 while the recorder takes it for Wayland.
        settings["WAYLAND_DISPLAY"] = "absent" if wayland else ""
        with launched, controlling(launched.new_context(no_viewport=True), server, folder, env=settings) as controller:
            yield Workstation(playwright, controller, folder / "Zoë's données")
