"""Drives the controller's page, and real VS Code (code-server) behind it, in Chromium."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from tests.support.parts import eventually, program

TIMEOUT_MS = 120_000


class Controller:
    """`workprint desktop` or `workprint join` as a process, with its page open."""

    def __init__(self, context, server, folder, *arguments, env=None):
        self.context, self.server = context, server
        self.home = folder / "home"
        self.home.mkdir(exist_ok=True)
        self.log = folder / "controller.log"
        self.arguments = arguments or ("desktop",)
        # The terminal has this Python, and none of the developer's own start-up files.
        folders = [Path(sys.executable).parent, Path(program("code-server")).parent, os.environ["PATH"]]
        own = {"HOME": str(self.home), "SHELL": program("bash"), "PATH": os.pathsep.join(map(str, folders))}
        for name in (".bashrc", ".profile"):
            (self.home / name).write_text(f"PATH={shlex.quote(own['PATH'])}\nPS1='$ '\n")
        self.env = {**server.env, **own, "WORKPRINT_EDITOR": program("code-server"), **(env or {})}
        self.page = context.new_page()
        self.page.set_default_timeout(TIMEOUT_MS)
        self.process = self.url = self.session_id = None

    def launch(self):
        command = [sys.executable, "-m", "workprint", *self.arguments, "--no-open"]
        with self.log.open("ab") as log:
            self.process = psutil.Popen(command, env=self.env, stdout=subprocess.PIPE, stderr=log, text=True)
        said = self.process.stdout.readline()
        assert said.startswith("Open "), self.log.read_text()
        self.url = said.split()[1]
        self.page.goto(self.url)
        return self

    def start(self, workspace, manifest=None, candidate=None):
        """Fills in the form and presses Start. Gives the session's id."""
        expect(self.button("Start Live Session")).to_be_enabled(timeout=TIMEOUT_MS)
        if manifest:
            self.page.get_by_label("Manifest").select_option(manifest)
        if candidate:
            self.page.get_by_label("Candidate").fill(candidate)
        if self.page.locator("#consent").is_visible():
            self.page.locator("#consent").check()
        self.page.get_by_label("Folder to work in").fill(str(workspace))
        self.button("Start Live Session").click()
        self.page.locator("#live:visible, #error:visible").wait_for()
        assert not self.page.locator("#error").is_visible(), self.page.locator("#error").inner_text()
        self.session_id = self.page.locator("#session-id").inner_text()
        return self.session_id

    def open_editor(self):
        """Opens one more editor window, and waits until it says that it is recording."""
        link = self.page.get_by_role("link", name="Open the editor")
        link.wait_for()
        page = self.context.new_page()
        page.goto(self.url + link.get_attribute("href"), timeout=TIMEOUT_MS)
        return Editor(page, self).wait_until_recording()

    def install(self, manifest, script):
        """Installs another extension in the session's profile, before the editor is opened."""
        self.page.get_by_role("link", name="Open the editor").wait_for()
        (profile,) = Path(self.env["WORKPRINT_DATA"]).glob("live/*/editor")
        with zipfile.ZipFile(profile / "other.vsix", "w") as package:
            package.writestr("extension/package.json", json.dumps({**manifest, "main": "main.js"}))
            package.writestr("extension/main.js", script)
        options = ["--user-data-dir=.", "--extensions-dir=extensions", "--install-extension=other.vsix"]
        subprocess.run([program("code-server"), *options], cwd=profile, env=self.env, check=True, capture_output=True)

    def wait_for(self, phase):
        self.page.locator(f"body[data-phase={phase}]").wait_for(state="attached")

    def end(self):
        """Ends the session, and gives its result once the server has one."""
        self.page.bring_to_front()
        self.page.get_by_role("button", name=re.compile("End And")).click()
        self.button("Yes, end it").click()
        self.wait_for("ended")
        assert not self.page.locator("#failure").is_visible(), self.page.locator("#failure").inner_text()
        return self.result()

    def abandon(self):
        self.button("Abandon Session").click()
        self.button("Yes, abandon it").click()
        self.page.locator("#live").wait_for(state="hidden")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def result(self):
        path = f"/api/sessions/{self.session_id}/scoring"
        eventually(lambda: self.server.admin.get(path).is_success, 120)
        return self.server.admin.get(path).json()

    def events(self, event_type=None):
        """What the server has so far."""
        events = self.server.admin.get(f"/api/sessions/{self.session_id}/events").raise_for_status().json()["events"]
        return [event for event in events if event_type in (None, event["event_type"])]

    def spooled(self, event_type=None):
        """What is on the candidate's disk: everything undelivered, and the newest 256 KB or so of each stream."""
        events = []
        for segment in sorted(Path(self.env["WORKPRINT_DATA"]).glob("live/*/spool/*.jsonl")):
            with suppress(FileNotFoundError):
                events += map(json.loads, segment.read_bytes().split(b"\n")[:-1])
        return [event for event in events if event_type in (None, event["event_type"])]

    def kill(self):
        """A crash of the controller alone. The editor lives on."""
        self.process.kill()
        self.process.wait()

    def close(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            self.process.wait(120)
        # What a killed controller left running is known by this test's own home folder.
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("HOME") == str(self.home):
                    process.kill()


class Editor:
    def __init__(self, page, controller):
        self.page, self.controller = page, controller
        self.keyboard = page.keyboard
        page.set_default_timeout(TIMEOUT_MS)
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    def wait_until_recording(self):
        self.page.get_by_text("Workprint: recording").wait_for()
        return self

    def reload(self):
        self.page.reload()
        return self.wait_until_recording()

    def pick(self, key, text, label):
        """Opens a quick pick, types, and takes the row with this label."""
        self.page.bring_to_front()
        box = self.page.locator(".quick-input-box input")
        row = self.page.locator(".quick-input-list .monaco-list-row", has=self.page.get_by_text(label, exact=True))

        def taken():
            # An editor that is still settling takes the focus back, which closes the list.
            with suppress(PlaywrightTimeout):
                self.keyboard.press(key)
                box.fill(text, timeout=5000)
                row.first.click(timeout=5000)
                return True

        eventually(taken, 120)

    def command(self, title):
        self.pick("F1", f">{title}", title)

    def open(self, path):
        """Opens a file of the workspace, with the cursor at its end."""
        name = Path(path).name
        self.pick("F1", path, name)
        self.page.locator(f'.editor-instance .monaco-editor.focused[data-uri$="/{name}"]').wait_for()
        self.keyboard.press("Control+End")

    def type(self, text):
        """Key by key. The editor may indent and close brackets, or may not have loaded the language's rules yet."""
        for number, line in enumerate(text.split("\n")):
            if number:
                self.keyboard.press("Escape")
                self.keyboard.press("Enter")
            self.keyboard.type(line)

    def paste(self, text):
        """From another program."""
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.keyboard.press("Control+V")
        self.shows(text.strip().splitlines()[-1].strip())

    def shows(self, text, present=True):
        lines = expect(self.page.locator(".editor-group-container.active .view-lines").last)
        (lines.to_contain_text if present else lines.not_to_contain_text)(text, timeout=TIMEOUT_MS)

    def save(self):
        self.keyboard.press("Control+S")
        expect(self.page.locator(".editor-group-container.active .tab.active.dirty")).to_have_count(
            0, timeout=TIMEOUT_MS
        )

    def run(self, command, wait=True):
        """Runs a command in the terminal, and leaves the focus there. Gives the payload of its ide.task.ended."""
        self.command("Terminal: Focus on Terminal View")
        # The shell's integration draws this beside a prompt that is waiting.
        self.page.locator(".terminal-wrapper.active .terminal-command-decoration.default").first.wait_for()
        self.page.locator(".terminal-wrapper.active .xterm-helper-textarea").first.focus()
        earlier = self.controller.spooled("ide.task.ended")
        self.keyboard.type(command)
        self.keyboard.press("Enter")
        if not wait:
            return None
        ended = eventually(
            lambda: [one for one in self.controller.spooled("ide.task.ended") if one not in earlier], 180
        )
        return ended[0]["payload"]


def text_by_origin(result, workspace, path):
    """What each origin wrote of a file on disk, once its replay is shown to equal that file."""
    text = (workspace / path).read_bytes().decode("utf-8-sig")
    file = result["files"][path]
    assert (file["replay"], file["sha256"]) == ("exact", hashlib.sha256(text.encode()).hexdigest()), path
    units, found = text.encode("utf-16-le"), {}
    for span in file["spans"]:
        origin = "/".join(filter(None, [span["origin"], span["via"]]))
        found[origin] = found.get(origin, "") + units[2 * span["start"] : 2 * span["end"]].decode("utf-16-le")
    return found


@contextmanager
def controlling(context, server, folder, *arguments, env=None):
    """Runs `workprint desktop`, or the command in `arguments`, against a server of tests.support.server."""
    controller = Controller(context, server, folder, *arguments, env=env)
    try:
        yield controller.launch()
    finally:
        controller.close()
    assert "Traceback" not in controller.log.read_text(), controller.log.read_text()
