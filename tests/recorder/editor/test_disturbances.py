"""Whatever disturbs a session in real VS Code, the files on screen are the ones that are tested.

EDITOR_SEEDS gives the number of seeded sessions to run.
"""

import hashlib
import json
import os
import random
import signal
import time
from contextlib import ExitStack, closing
from datetime import timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from tests.support.editor import TIMEOUT_MS, controlling
from tests.support.hiring import STARTER, TASK, invite
from tests.support.network import Network
from tests.support.parts import eventually
from tests.support.server import serving
from workprint.hiring.handouts import handout_so_far
from workprint.recorder.controller.deadline import ASK_EVERY_SECONDS
from workprint.store.schema import now
from workprint.store.tables.sessions import sessions

pytestmark = pytest.mark.timeout(900)

SEEDS = int(os.environ.get("EDITOR_SEEDS", "2"))
DISTURBANCES_PER_SESSION = 4
FILES = {"adder.py": STARTER, "notes.txt": "Notes\n"}
NOTED_TASK = {**TASK, "starter/notes.txt": FILES["notes.txt"]}

# Both add the seconds in a file to the date: one in the controller, the other in each window's extension host.
PYTHON_CLOCK = """\
import pathlib, time
true_time = time.time
time.time = lambda: true_time() + int(pathlib.Path({file}).read_text())
"""
NODE_CLOCK = """\
const trueNow = Date.now;
Date.now = () => trueNow() + 1000 * Number(require("node:fs").readFileSync({file}, "utf8"));
"""
CLOCK_EXTENSION = {
    "name": "clock",
    "publisher": "example",
    "version": "1.0.0",
    "engines": {"vscode": "^1.97.0"},
    "activationEvents": ["*"],
}


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("company")) as server:
        yield server


class Candidate:
    """Takes a task with `workprint join`. `files` is what they have typed, and so what they expect to see."""

    def __init__(self, stack, context, company, folder, seed=0):
        self.stack, self.context, self.company, self.folder = stack, context, company, folder
        self.random = random.Random(seed)
        self.network = stack.enter_context(closing(Network(company.port)))
        self.files = dict(FILES)
        self.machines = 0
        self.clock = folder / "clock" / "offset"
        self.clock.parent.mkdir()
        self.clock.write_text("0")
        (self.clock.parent / "sitecustomize.py").write_text(PYTHON_CLOCK.format(file=json.dumps(str(self.clock))))
        self.name = folder.name
        self._join_on_a_new_machine(invite(company, self.name, NOTED_TASK, email=f"{self.name}@example.com"))

    def types(self, path=None, text=None):
        """A comment of digits, in which the editor completes, closes and decorates nothing."""
        path, text = path or self.random.choice(list(FILES)), text or f"#:{self.random.randrange(10**8)}"
        self.sees(path)
        self.editor.keyboard.press("Control+End")
        self.editor.keyboard.type(text)
        self.files[path] += text
        self._shows(self.files[path])

    def sees(self, path):
        self.editor.open(path)
        self._shows(self.files[path])

    def slows_the_link(self):
        self.network.request_delay = self.network.answer_delay = self.random.uniform(0.3, 1.5)

    def goes_offline(self):
        self.network.is_down = True

    def sets_the_clock(self):
        draft = self.clock.with_name("draft")
        draft.write_text(str(self.random.choice([-7200, -40, -3, 3, 40, 7200])))
        draft.replace(self.clock)

    def reloads(self):
        self.editor.reload()

    def opens_a_second_tab(self):
        first, self.editor = self.editor, self.controller.open_editor()
        self.types()
        if self.random.random() < 0.5:
            self.editor.page.close()
            self.editor = first

    def closes_the_tab(self):
        self.editor.page.close()
        self.editor = self.controller.open_editor()

    def closes_the_tab_and_stops_the_controller(self):
        self.editor.page.close()
        self._interrupt()
        self._resume()
        self.editor = self.controller.open_editor()

    def stops_the_controller(self):
        self._interrupt()
        self.editor.page.close()
        self._resume()
        self.editor = self.controller.open_editor()

    def loses_the_controller(self):
        self.controller.kill()
        self.types()
        self._resume()

    def renews_on_this_machine(self):
        """With work that only this machine has."""
        self.controller.kill()
        self.types()
        self.network.is_down = False
        self.controller.arguments = ("join", self._through_network(self._renewed_link()))
        (unused := self.workspace.with_name("unused")).mkdir(exist_ok=True)
        self.controller.launch().start(unused)
        expect(self.controller.page.locator("#where")).to_have_text(str(self.workspace))
        self.editor.page.close()
        self.editor = self.controller.open_editor()

    def renews_on_another_machine(self):
        """The first machine is offline meanwhile, and what is typed there afterwards must not count."""
        self.network.is_down = False
        eventually(lambda: self.tested_files() == self.files)
        first, editor, workspace, network = self.controller, self.editor, self.workspace, self.network
        network.is_down = True
        self.network = self.stack.enter_context(closing(Network(self.company.port)))
        self._join_on_a_new_machine(self._renewed_link())
        editor.open("notes.txt")
        editor.keyboard.type("#:000")
        editor.shows("#:000")
        network.is_down = False
        first.wait_for("ended")
        expect(first.page.locator("#outcome")).to_have_text("This task was continued elsewhere")
        assert (workspace / "notes.txt").read_text() == self.files["notes.txt"] + "#:000"
        editor.page.close()
        first.close()

    def submits(self):
        self.types()
        self.network.is_down = False
        self.controller.end()

    def runs_out_of_time(self):
        self.network.mend()
        # Long enough for the controller to hear of it.
        deadline = now() + timedelta(seconds=ASK_EVERY_SECONDS + 5)
        with self.company.installation.db.write() as connection:
            connection.execute(update(sessions).filter_by(id=self.controller.session_id).values(deadline_at=deadline))
        self.types()
        time.sleep(max((deadline - now()).total_seconds(), 0))
        self.controller.wait_for("ended")

    def tested_files(self):
        files = handout_so_far(self.company.installation, self.controller.session_id).files
        assert files.pop("test_adder.py") == TASK["starter/test_adder.py"]
        return files

    def result(self):
        return self.company.admin.post(f"/api/sessions/{self.controller.session_id}/score").raise_for_status().json()

    def _shows(self, text):
        """The whole text of the editor in front."""
        lines = self.editor.page.locator(".editor-group-container.active .editor-instance .view-line")
        read = "lines => lines.sort((a, b) => a.offsetTop - b.offsetTop).map(line => line.textContent).join('\\n')"
        deadline = time.monotonic() + 30
        while (shown := lines.evaluate_all(read).replace("\xa0", " ")) != text and time.monotonic() < deadline:
            time.sleep(0.05)
        assert shown == text

    def _interrupt(self):
        self.controller.process.send_signal(signal.SIGINT)
        assert self.controller.process.wait(120) == 0

    def _resume(self):
        self.controller.launch().wait_for("interrupted")
        self.controller.button("Resume Session").click()
        self.controller.wait_for("ready_to_score")

    def _renewed_link(self):
        admin = self.company.admin
        (invitation,) = [one for one in admin.get("/api/invitations").json() if one["candidate"] == self.name]
        return admin.post(f"/api/invitations/{invitation['id']}/link").raise_for_status().json()["link"]

    def _through_network(self, link):
        return link.replace(self.company.url, self.network.url)

    def _join_on_a_new_machine(self, link):
        self.machines += 1
        machine = self.folder / f"machine-{self.machines}"
        self.workspace = machine / "task"
        self.workspace.mkdir(parents=True)
        modules = os.pathsep.join(filter(None, [str(self.clock.parent), os.environ.get("PYTHONPATH")]))
        env = {"WORKPRINT_DATA": str(machine / "data"), "PYTHONPATH": modules}
        joining = controlling(self.context, self.company, machine, "join", self._through_network(link), env=env)
        self.controller = self.stack.enter_context(joining)
        self.controller.start(self.workspace)
        self.controller.install(CLOCK_EXTENSION, NODE_CLOCK.format(file=json.dumps(str(self.clock))))
        self.editor = self.controller.open_editor()


DISTURBANCES = [
    Candidate.slows_the_link,
    Candidate.goes_offline,
    Candidate.sets_the_clock,
    Candidate.reloads,
    Candidate.opens_a_second_tab,
    Candidate.closes_the_tab,
    Candidate.closes_the_tab_and_stops_the_controller,
    Candidate.stops_the_controller,
    Candidate.loses_the_controller,
    Candidate.renews_on_this_machine,
    Candidate.renews_on_another_machine,
]


def assert_tested_as_on_screen(candidate):
    result = candidate.result()
    assert candidate.tested_files() == candidate.files
    changed = {path: text for path, text in candidate.files.items() if text != FILES[path]}
    for path, text in changed.items():
        file = result["files"][path]
        assert (file["replay"], file["sha256"]) == ("exact", hashlib.sha256(text.encode()).hexdigest()), path
        origins = {origin: chars for origin, chars in file["chars_by_origin"].items() if chars}
        assert origins == {"starter": len(FILES[path]), "typed": len(text) - len(FILES[path])}, path
    assert len(candidate.controller.events("ide.workspace.submitted")) == 1
    assert result["integrity"]["findings"] == []


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_tested_files_are_the_last_on_screen_and_the_replay_agrees(page, company, tmp_path, seed):
    with ExitStack() as stack:
        candidate = Candidate(stack, page.context, company, tmp_path, seed)
        steps = candidate.random.choices(DISTURBANCES, k=DISTURBANCES_PER_SESSION)
        ending = candidate.random.choice([Candidate.submits, Candidate.submits, Candidate.runs_out_of_time])
        print([step.__name__ for step in [*steps, ending]])
        for step in steps:
            candidate.types()
            step(candidate)
        for path in FILES:
            candidate.sees(path)
        ending(candidate)
        assert_tested_as_on_screen(candidate)


def test_unsaved_edits_and_untitled_tabs_come_back_after_a_closed_tab_and_after_ctrl_c(page, company, tmp_path):
    with ExitStack() as stack:
        candidate = Candidate(stack, page.context, company, tmp_path)
        candidate.editor.command("File: Toggle Auto Save")
        candidate.editor.command("File: New Untitled Text File")
        candidate.editor.page.locator('.monaco-editor.focused[data-uri^="untitled"]').wait_for()
        candidate.editor.keyboard.type("12345 67890")

        for disturb in (candidate.closes_the_tab, candidate.closes_the_tab_and_stops_the_controller):
            candidate.types("adder.py")
            assert (candidate.workspace / "adder.py").read_text() != candidate.files["adder.py"]
            disturb()
            tab = candidate.editor.page.get_by_role("tab", name="12345 67890")
            expect(tab).to_have_count(1, timeout=TIMEOUT_MS)
            candidate.sees("adder.py")
            eventually(lambda: (candidate.workspace / "adder.py").read_text() == candidate.files["adder.py"])
        candidate.submits()
        assert_tested_as_on_screen(candidate)
