"""The browser's life: opening, closing, reopening, a crash, and the end."""

import os
import socket
import subprocess
import sys
import textwrap

import psutil
import pytest
from playwright.sync_api import Error

from tests.support.parts import eventually
from tests.support.recordings import new_recording, payloads, spooled
from tests.support.sites import SNIPPET, Surfer
from tests.support.wine import CHECKOUT, windows_path
from workprint.contract.errors import WorkprintError
from workprint.recorder.browser import managed
from workprint.recorder.browser.managed import ManagedBrowser
from workprint.recorder.processes import command_line


@pytest.fixture
def recording(sites, tmp_path):
    return new_recording(tmp_path / "session", browser=str(sites.browser))


@pytest.fixture
def browser(recording, display):
    browser = ManagedBrowser(recording)
    yield browser
    browser.stop()


def processes_of(recording):
    return [pid for pid in psutil.pids() if f"--user-data-dir={recording.folder}" in command_line(pid)]


def urls(recording):
    return [visit["url"] for visit in payloads(recording.spool, "browser.navigation")]


def test_closed_and_reopened_it_keeps_its_logins_and_at_the_end_nothing_is_left(
    browser, recording, playwright, tmp_path, monkeypatch
):
    for name in ("HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    assert not browser.readiness().ready
    browser.start()
    assert browser.readiness().ready
    surfer = Surfer(playwright, recording.folder)
    surfer.page.goto("https://claude.ai/")
    surfer.page.evaluate("document.cookie = 'login=yes; max-age=3600'")
    eventually(lambda: urls(recording))
    for tab in surfer.context.pages:
        tab.close()
    eventually(lambda: browser.readiness().can_reopen)

    browser.start()
    surfer = Surfer(playwright, recording.folder)
    surfer.page.goto("https://claude.ai/")
    assert surfer.page.evaluate("document.cookie") == "login=yes"
    surfer.asks("A last question")
    surfer.stops_worker()
    browser.stop()

    events = spooled(recording.spool)
    assert [event["sequence_no"] for event in events] == list(range(len(events)))
    assert events[-1]["event_type"] == "stream.closed"
    assert [SNIPPET in each["response_text"] for each in payloads(recording.spool, "browser.ai.response")] == [True]
    assert not (recording.folder / "browser").exists()
    assert not processes_of(recording)
    assert not list((tmp_path / "home").rglob("Cookies"))


def test_after_a_crash_the_browser_quits_and_the_next_start_deletes_its_profile(display, recording, sites):
    script = f"""
        import pathlib, time
        from tests.support.recordings import new_recording
        from workprint.recorder.browser.managed import ManagedBrowser
        ManagedBrowser(new_recording(pathlib.Path({str(recording.folder)!r}), browser={str(sites.browser)!r})).start()
        print("ready", flush=True)
        time.sleep(300)
    """
    with subprocess.Popen([sys.executable, "-c", textwrap.dedent(script)], stdout=subprocess.PIPE, cwd=CHECKOUT) as old:
        try:
            assert old.stdout.readline() == b"ready\n"
            assert processes_of(recording)
        finally:
            old.kill()
    eventually(lambda: not processes_of(recording))

    assert (recording.folder / "browser/profile").exists()
    ManagedBrowser(recording)
    assert not (recording.folder / "browser").exists()


def test_switching_the_extension_off_is_noted_and_undone(browser, recording, playwright, monkeypatch):
    browser.start()
    surfer = Surfer(playwright, recording.folder)
    surfer.page.goto("chrome://extensions")
    surfer.page.locator("extensions-item", has_text="Workprint").locator("#enableToggle").click()
    with monkeypatch.context() as patch:
        patch.setattr(managed, "SILENT_SECONDS", 2)
        eventually(lambda: payloads(recording.spool, "browser.recording.interrupted"))
    eventually(lambda: not browser.readiness().ready)
    eventually(lambda: browser.readiness().ready)
    Surfer(playwright, recording.folder).page.goto("https://docs.python.org/")
    assert eventually(lambda: urls(recording)) == ["https://docs.python.org/"]


def test_a_proxy_in_the_environment_carries_the_web_and_not_the_recording(browser, recording, playwright, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        dead_proxy = f"http://127.0.0.1:{unused.getsockname()[1]}"
    monkeypatch.setenv("STAND_IN_PROXY", dead_proxy)
    browser.start()
    with pytest.raises(Error, match="ERR_PROXY_CONNECTION_FAILED"):
        Surfer(playwright, recording.folder).page.goto("https://docs.python.org/")
    assert browser.readiness().ready
    assert payloads(recording.spool, "browser.focus.changed")
    assert not urls(recording), "a page that never loaded is no visit"


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        (None, "which is not a program"),
        ("exit 1", "closed or did not answer"),
        (
            r"""printf '{"id":1,"error":{"message":"Blocked by policy"}}\0' >&4""" + "; head -c1 <&3",
            "Blocked by policy",
        ),
    ],
)
def test_a_browser_that_will_not_do_says_why_and_is_not_counted_as_recording(tmp_path, script, problem):
    if script:
        (tmp_path / "program").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "program").chmod(0o755)
    recording = new_recording(tmp_path / "session", browser=str(tmp_path / "program"))
    browser = ManagedBrowser(recording)
    with pytest.raises(WorkprintError, match=problem):
        browser.start()
    assert problem in browser.readiness().detail
    assert browser.readiness().can_reopen
    browser.stop()
    assert not spooled(recording.spool)
    assert not (recording.folder / "browser").exists()


def test_with_no_browser_installed_it_says_which_to_get(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    with pytest.raises(WorkprintError, match="Edge, Chrome or Chromium"):
        ManagedBrowser(new_recording(tmp_path)).start()


def test_on_windows_edge_is_found_and_is_handed_the_pipe(windows_python, tmp_path):
    """Chromium does not run under Wine, so a script takes its side of the pipe."""
    edge = tmp_path / "Zoë's apps/Microsoft/Edge/Application/msedge.exe"
    edge.parent.mkdir(parents=True)
    edge.touch()
    (tmp_path / "answers.py").write_text(
        textwrap.dedent(r"""
        import json, msvcrt, os, sys
        # From an Administrator terminal, Edge hands over to a second process that has no pipe.
        if "--do-not-de-elevate" not in sys.argv:
            sys.exit()
        reads, writes = (msvcrt.open_osfhandle(int(each), 0) for each in sys.argv[-1].split("=")[1].split(","))
        while call := os.read(reads, 65536):
            call = json.loads(call[:-1])
            answer = {"id": call["id"], "result": {"id": call["params"].get("path")}}
            os.write(writes, json.dumps(answer).encode() + b"\0")
        """)
    )
    script = f"""
        import os, pathlib, sys
        from workprint.contract.settings import Settings
        from workprint.recorder.browser import process, program
        os.environ["LOCALAPPDATA"] = {windows_path(tmp_path / "Zoë's apps")!r}
        print(program.find_browser(Settings()))
        spawn, answers = process._spawn, {windows_path(tmp_path / "answers.py")!r}
        process._spawn = lambda command, *pipe: spawn([sys.executable, answers, *command], *pipe)
        browser = process.BrowserProcess("msedge.exe", pathlib.Path("profile"))
        print(browser.load_extension(pathlib.Path("données/extension")))
        browser.quit()
        print(browser._process.returncode)
    """
    assert windows_python.run("-c", textwrap.dedent(script)).splitlines() == [
        windows_path(edge),
        "données\\extension",
        "0",
    ]
