"""The hooks on a real X server, and the Windows ones under Wine."""

import contextlib
import json
import signal
import subprocess
import sys
import textwrap
import time

import pytest

from tests.support.displays import x_server
from tests.support.parts import eventually, program
from tests.support.recordings import new_recording, payloads, spooled
from tests.support.wine import CHECKOUT, windows_path
from workprint.recorder.desktop import presence
from workprint.recorder.desktop.hooks import open_hooks
from workprint.recorder.desktop.watcher import DesktopWatcher

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _not_wayland(monkeypatch):
    for name in ("WAYLAND_DISPLAY", "XDG_SESSION_TYPE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def recording(tmp_path):
    return new_recording(tmp_path / "Zoë's données")


@pytest.fixture
def watcher(recording):
    watcher = DesktopWatcher(recording)
    yield watcher
    watcher.stop()


def xdotool(*arguments):
    return subprocess.run([program("xdotool"), *arguments], check=True, capture_output=True, text=True).stdout.strip()


def focus(recording):
    changes = payloads(recording.spool, "os.focus.changed")
    return [(change["app_category"], change["app_name"], change.get("managed")) for change in changes]


@contextlib.contextmanager
def chromium_showing(sites, profile, title):
    page = f"data:text/html;charset=utf-8,<title>{title}</title>"
    command = [sites.browser, "--no-sandbox", "--no-first-run", f"--user-data-dir={profile}", page]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


def test_tells_our_browser_and_our_page_from_an_everyday_one_and_keeps_no_title(
    display, watcher, recording, sites, tmp_path
):
    watcher.start()
    steps = [
        (recording.folder / "browser/profile", "私の secret", ("browser", "Chromium", True)),
        (tmp_path / "everyday", "私の secret", ("browser", "Chromium", False)),
        (tmp_path / "another", "A secret task · Workprint", ("other", "Workprint", True)),
    ]
    with contextlib.ExitStack() as windows:
        for profile, title, expected in steps:
            windows.enter_context(chromium_showing(sites, profile, title))
            eventually(lambda expected=expected: focus(recording)[-1:] == [expected])
    watcher.stop()
    assert "secret" not in str(spooled(recording.spool))
    assert spooled(recording.spool)[-1]["event_type"] == "stream.closed"


def test_idle_time_ends_with_a_key(display, watcher, recording, monkeypatch):
    monkeypatch.setattr(presence, "IDLE_SECONDS", 1)
    watcher.start()
    hooks = open_hooks()
    xdotool("key", "shift")
    eventually(lambda: hooks.idle_seconds() > 2.5)
    assert not payloads(recording.spool, "os.idle")
    xdotool("key", "shift")
    assert eventually(lambda: payloads(recording.spool, "os.idle"))[0]["idle_seconds"] >= 1


def test_wayland_gives_no_hooks_though_it_has_an_x_server(display, watcher, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    assert open_hooks() is None
    watcher.start()
    assert watcher.readiness().ready
    assert "not recorded" in watcher.readiness().detail


def test_the_stream_ends_properly_though_the_screen_went_away(watcher, recording, monkeypatch):
    with x_server() as display:
        monkeypatch.setenv("DISPLAY", display)
        watcher.start()
    watcher.stop()
    assert spooled(recording.spool)[-1]["event_type"] == "stream.closed"
    assert open_hooks() is None


WATCHING = """
    import pathlib, sys, time
    from tests.support.recordings import new_recording
    from workprint.recorder.desktop import presence, watcher
    presence.SLEEP_SECONDS = 2
    desktop = watcher.DesktopWatcher(new_recording(pathlib.Path(sys.argv[1])))
    desktop.start()
    time.sleep(0.5)
    print("ready", flush=True)
    sys.stdin.read()
    desktop.stop()
"""


def test_a_machine_that_stops_running_us_has_slept(recording):
    command = [sys.executable, "-c", textwrap.dedent(WATCHING), recording.folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=CHECKOUT) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGSTOP)
        time.sleep(3)
        process.send_signal(signal.SIGCONT)
        process.communicate()
    assert max(sleep["seconds"] for sleep in payloads(recording.spool, "os.suspended")) >= 3


def test_on_windows_the_front_program_and_idle_time_are_read(windows_python, display, recording):
    script = """
        import ctypes, json, pathlib, sys, time, tkinter, msgspec
        from workprint.recorder.desktop.apps import identify
        from workprint.recorder.desktop.hooks import open_hooks, seconds_including_sleep
        hooks, window, began = open_hooks(), tkinter.Tk(), seconds_including_sleep()
        window.title("Données 私")
        def wait_until(check):
            while not check():
                window.focus_force()
                window.update()
                time.sleep(0.05)
        wait_until(lambda: (front := hooks.foreground()) and front.title == "Données 私")
        folder = pathlib.Path(sys.argv[1])
        apps = [identify(hooks.foreground(), each) for each in (folder, folder / "another session")]
        ctypes.windll.user32.keybd_event(0x10, 0, 0, 0)
        wait_until(lambda: hooks.idle_seconds() > 1.5)
        rested = hooks.idle_seconds()
        ctypes.windll.user32.keybd_event(0x10, 0, 2, 0)
        print(json.dumps([msgspec.to_builtins(apps), rested, hooks.idle_seconds(), seconds_including_sleep() - began]))
    """
    folder = windows_path(recording.folder)
    printed = windows_python.run("-c", textwrap.dedent(script), folder, f"--user-data-dir={folder}\\editor".upper())
    (ours, other), rested, after_a_key, passed = json.loads(printed)
    assert ours == {"category": "editor", "name": "python", "managed": True, "own_profile": True}
    assert other == {"category": "other", "name": "python", "managed": False, "own_profile": False}
    assert after_a_key < rested <= passed
