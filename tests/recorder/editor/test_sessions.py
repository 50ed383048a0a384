"""Whole sessions in real VS Code, from the controller's Start to the result."""

import subprocess
import sys
from collections import Counter

import psutil
from playwright.sync_api import expect

from tests.support.editor import TIMEOUT_MS, Controller, controlling, text_by_origin
from tests.support.parts import eventually, free_port

TESTS = """\
import unittest

from main import double, halve


class Halves(unittest.TestCase):
    def test_both(self):
        self.assertEqual(halve(double(21)), 21)
"""
PASTED = "def halve(number):\n    return number // 2\n"


def workspace_with(tmp_path, **files):
    workspace = tmp_path / "Zoë's work & play"
    workspace.mkdir()
    for name, text in files.items():
        (workspace / f"{name}.py").write_bytes(text.encode())
    return workspace


def assert_nothing_lost(controller, result):
    events = controller.events()
    for stream, count in Counter(event["stream_id"] for event in events).items():
        assert sorted(event["sequence_no"] for event in events if event["stream_id"] == stream) == list(range(count))
    assert result["integrity"]["flags"] == []
    assert result["integrity"]["verdict"] == "clean"


def typed_so_far(controller):
    edits = sorted(controller.spooled("ide.document.changed"), key=lambda event: event["timestamp_utc"])
    return "".join(change["text"] for edit in edits for change in edit["payload"]["changes"])


def is_delivered(controller, source):
    stored = controller.events()
    return all(event in stored for event in controller.spooled() if event["source"] == source)


def test_types_pastes_undoes_and_fixes_a_test_while_the_server_is_killed(page, own_server, tmp_path):
    workspace = workspace_with(tmp_path, main="# Sums\n", test_main=TESTS)
    dead_proxy = f"http://127.0.0.1:{free_port()}"
    env = {"HTTP_PROXY": dead_proxy, "http_proxy": dead_proxy, "WORKPRINT_OPENAI_API_KEY": "the-provider-key"}
    with controlling(page.context, own_server, tmp_path, env=env) as controller:
        controller.start(workspace, candidate="Zoë")
        editor = controller.open_editor()
        controller.wait_for("ready_to_score")
        editor.open("main.py")
        editor.paste(PASTED)
        eventually(lambda: controller.events("ide.clipboard.paste"))

        own_server.kill()
        editor.type("\ndef double(number): return number * 3")
        editor.paste("  # a mistake")
        editor.keyboard.press("Control+Z")
        editor.shows("a mistake", present=False)
        editor.save()
        failed = editor.run("python -m unittest")
        expect(controller.page.locator("#outage")).to_contain_text("Your work is safe", timeout=TIMEOUT_MS)

        own_server.start()
        editor.open("main.py")
        editor.keyboard.press("Backspace")
        editor.type("2")
        editor.save()
        passed = editor.run("python -m unittest")
        editor.run("env > ../env.txt")
        written = controller.spooled()
        result = controller.end()

        assert (workspace / "main.py").read_text() == f"# Sums\n{PASTED}\ndef double(number): return number * 2"
        assert (failed["task_type"], failed["exit_code"], passed["exit_code"]) == ("test", 1, 0)
        assert "AssertionError: 31 != 21" in failed["output"]
        assert_nothing_lost(controller, result)
        stored = controller.events()
        assert all(stored.count(event) == 1 for event in written)
        assert sum(event["event_type"] == "stream.closed" for event in stored) == len({e["stream_id"] for e in stored})
        assert result["integrity"]["required_streams_present"] == ["desktop", "ide"]
        assert result["feature_vector"]["signal_values"]["undo_events"] == 1
        origins = text_by_origin(result, workspace, "main.py")
        assert origins.pop("external/pasted") == PASTED
        assert origins.pop("starter") == "# Sums\n"
        assert origins["typed"].split() == ["def", "double(number):", "return", "number", "*", "2"]
        assert origins.get("tool", "").strip() == "" and origins.keys() <= {"typed", "tool"}

        assert "the-provider-key" not in (tmp_path / "env.txt").read_text()
        assert not list(own_server.settings.data.glob("live/*/"))
        expect(controller.page.locator("#verdict")).to_have_text("Clean")
        session = own_server.admin.get(f"/api/sessions/{controller.session_id}").json()
        assert (session["kind"], session["candidate_id"], session["status"]) == ("supervised", "Zoë", "scored")


def test_one_edit_and_one_save_is_clean(page, own_server, tmp_path):
    workspace = workspace_with(tmp_path, main="")
    # code-server would take these for its own, and the port is busy.
    with controlling(
        page.context, own_server, tmp_path, env={"PORT": str(own_server.port), "PASSWORD": "x"}
    ) as controller:
        controller.start(workspace)
        editor = controller.open_editor()
        editor.open("main.py")
        editor.type("1")
        editor.save()
        result = controller.end()

        assert_nothing_lost(controller, result)
        assert text_by_origin(result, workspace, "main.py") == {"typed": "1"}


def test_two_windows_a_reload_and_two_crashes_lose_and_double_nothing(page, own_server, tmp_path):
    workspace = workspace_with(tmp_path, main="# Start\n", closed="kept = 1\n")
    with controlling(page.context, own_server, tmp_path) as controller:
        controller.start(workspace)
        first = controller.open_editor()
        first.open("main.py")
        first.type("one = 'before the reload'\n")
        first.save()
        first.reload().open("main.py")
        second = controller.open_editor()
        second.open("main.py")

        (workspace / "closed.py").write_text("kept = 1\nadded = 2\n")
        second.type("two = 'in the second window'\n")
        second.save()
        first.page.bring_to_front()
        first.shows("in the second window")
        eventually(lambda: any(e["artifact_ref"] == "file:closed.py" for e in controller.spooled()))
        second.page.close()

        controller.kill()
        first.open("main.py")
        first.type("three = 'with no controller'\n")
        first.save()
        controller.launch().wait_for("interrupted")
        eventually(lambda: is_delivered(controller, "ide"))
        controller.button("Resume Session").click()
        controller.wait_for("ready_to_score")

        first.type("four = 'never saved'")
        eventually(lambda: "never saved" in typed_so_far(controller))
        for mark in own_server.settings.data.glob("live/*/editor/windows/*"):
            if psutil.pid_exists(int(mark.name)):
                psutil.Process(int(mark.name)).kill()
        first.page.close()
        expect(controller.page.locator("#headline")).to_contain_text("not running", timeout=TIMEOUT_MS)
        (workspace / "late.py").write_text("late = 4\n")
        result = controller.end()

        assert_nothing_lost(controller, result)
        origins = text_by_origin(result, workspace, "main.py")
        assert origins.keys() <= {"starter", "typed", "tool"}
        assert all(words in origins["typed"] for words in ("before the reload", "second window", "no controller"))
        assert "never saved" in origins["typed"]
        assert text_by_origin(result, workspace, "closed.py")["starter"] == "kept = 1\n"
        assert "typed" not in text_by_origin(result, workspace, "late.py")
        from_disk = [e for e in controller.events("ide.document.changed") if e["payload"]["change_source"] == "disk"]
        assert [event["artifact_ref"] for event in from_disk] == ["file:closed.py"]
        assert len(controller.events("ide.workspace.opened")) == 1


def test_the_assessment_variables_run_a_session_unattended(page, own_server, tmp_path):
    opened = tmp_path / "opened.txt"
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" >> {opened}\n')
    browser.chmod(0o755)
    controller = Controller(page.context, own_server, tmp_path)
    env = {
        **controller.env,
        "BROWSER": str(browser),
        "ASSESSMENT_MANIFEST_ID": "manifest-python-cli-web",
        "ASSESSMENT_AUTO_START_WORKSPACE": str(workspace := workspace_with(tmp_path)),
        "ASSESSMENT_AUTO_START_DELAY_MS": "0",
        "ASSESSMENT_AUTO_END_WHEN_READY": "True",
        "ASSESSMENT_AUTO_END_DELAY_MS": "100",
    }
    controller.process = psutil.Popen([sys.executable, "-m", "workprint", "desktop"], env=env, stdout=subprocess.PIPE)
    try:
        eventually(lambda: opened.exists() and "/editor" in opened.read_text(), 120)
        page.goto(next(url for url in opened.read_text().split() if url.endswith("/editor")))
        said, _ = controller.process.communicate(timeout=200)
    finally:
        controller.close()

    (session,) = own_server.admin.get("/api/sessions").json()
    assert controller.process.returncode == 0
    assert f"Session {session['id']} is scored" in said.decode()
    assert (session["manifest_id"], session["status"]) == ("manifest-python-cli-web", "scored")
    assert "def count_words" in (workspace / "main.py").read_text()
