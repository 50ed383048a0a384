"""Screenshots of a real browser, on a screen where everything that is not ours is magenta."""

import contextlib
import io
import os
import shutil
import signal
import subprocess
import time
import types
from datetime import UTC, datetime, timedelta

import msgspec
import psutil
import pytest
from PIL import Image
from Xlib import X
from Xlib.display import Display

from tests.support.displays import x_server
from tests.support.parts import QUIET_CHROMIUM, eventually, free_port, program
from tests.support.screenshots import manifest_with_screenshots
from tests.support.server import serving
from workprint.contract.sessions import Bootstrap
from workprint.recorder import screenshots
from workprint.recorder.browser.process import BrowserProcess
from workprint.recorder.desktop.apps import App
from workprint.recorder.desktop.hooks import open_hooks
from workprint.recorder.link import ServerLink, TemporaryFailure
from workprint.recorder.pictures import picture_of, x11
from workprint.recorder.recording import RecordingContext
from workprint.recorder.screenshot_spool import deliver_screenshots
from workprint.recorder.selection import recorders_for

pytestmark = pytest.mark.slow

PAGE, PRIVATE, BLANK = (0, 128, 0), (255, 0, 255), (128, 128, 128)


def colours(image):
    return {colour: count for count, colour in image.convert("RGB").getcolors(1 << 24)}


class XDesktop:
    def __init__(self, folder):
        self.folder, self.x, self.hooks = folder, Display(), open_hooks()
        self.root = self.x.screen().root
        self.root.change_attributes(background_pixel=0xFF00FF)
        self.root.clear_area()
        self.x.sync()
        page = "data:text/html,<title>Ours</title><body bgcolor=green>"
        self.browser = BrowserProcess(
            program("chromium"), folder / "browser", *QUIET_CHROMIUM, "--window-size=900,600", page
        )
        self.window = eventually(lambda: (front := self.hooks.foreground()) and "Ours" in front.title and front)
        eventually(lambda: (picture := picture_of(self.window.handle)) and PAGE in colours(picture))

    @contextlib.contextmanager
    def notification(self):
        """Lies on top without taking the focus."""
        box = self.window.box
        place = (box.left + 300, box.top + 300, 200, 100, 0, X.CopyFromParent)
        window = self.root.create_window(*place, background_pixel=0xFF00FF, override_redirect=True)
        window.map()
        self.x.sync()
        try:
            yield window
        finally:
            window.destroy()
            self.x.sync()


@pytest.fixture(scope="module")
def desktop(tmp_path_factory):
    with x_server() as display, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", display)
        patch.delenv("WAYLAND_DISPLAY", raising=False)
        patch.delenv("XDG_SESSION_TYPE", raising=False)
        patch.setattr(screenshots, "POLL_SECONDS", 0.1)
        desktop = XDesktop(tmp_path_factory.mktemp("session"))
        yield desktop
        desktop.browser.quit()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as running:
        yield running


def recording_of(server, folder, *, enabled=True, url=None):
    session = server.new_session(manifest_with_screenshots(server, enabled))
    bootstrap = msgspec.json.decode(
        server.admin.get(f"/api/sessions/{session['id']}/bootstrap").content, type=Bootstrap
    )
    return RecordingContext(server.settings, bootstrap, url or server.url, session["session_token"], folder, folder)


def recorders(recording):
    return [recorder for recorder in recorders_for(recording) if recorder.name == "Screenshots"]


@contextlib.contextmanager
def taking(recording):
    (recorder,) = recorders(recording)
    recorder.start()
    try:
        yield recorder
    finally:
        recorder.stop()


def stored(server, recording):
    return server.admin.get(f"/api/sessions/{recording.bootstrap.session_id}/frames").json()


def test_the_reviewer_sees_our_window_and_not_the_notification_over_it(desktop, server):
    recording, before = recording_of(server, desktop.folder), set(psutil.Process().children())
    with desktop.notification(), taking(recording):
        frame = eventually(lambda: stored(server, recording))[0]

    seen = colours(Image.open(io.BytesIO(server.admin.get(frame["url"]).content)))
    assert PAGE in seen and PRIVATE not in seen
    assert seen[BLANK] >= 200 * 100
    assert (frame["window"], frame["width"]) == ("browser", desktop.window.box.width)
    assert abs(datetime.fromisoformat(frame["captured_at"]) - datetime.now(UTC)) < timedelta(minutes=2)
    assert set(psutil.Process().children()) == before
    assert not list(desktop.folder.glob("screenshot*/**/*.png"))


def test_screenshots_wait_out_an_outage_on_disk(desktop, server):
    recording = recording_of(server, desktop.folder, url=f"http://127.0.0.1:{free_port()}")
    with taking(recording):
        eventually(lambda: list(desktop.folder.glob("screenshots-1/*.json")))
    with pytest.raises(TemporaryFailure):
        deliver_screenshots(recording, ServerLink(recording.server, recording.token))

    deliver_screenshots(recording, ServerLink(server.url, recording.token))
    assert stored(server, recording)
    assert not list(desktop.folder.glob("screenshots-1/*"))


def test_nothing_is_taken_of_a_browser_that_this_session_did_not_start(desktop, server, tmp_path, monkeypatch):
    looks, pictures, identify = [], [], screenshots.identify
    monkeypatch.setattr(screenshots, "identify", lambda *asked: looks.append(asked) or identify(*asked))
    monkeypatch.setattr(screenshots, "picture_of", pictures.append)
    with taking(recording_of(server, tmp_path)):
        eventually(lambda: len(looks) >= 3)
    assert pictures == []


def test_a_window_that_hangs_may_still_show_what_lay_over_it_so_it_is_left_out(desktop):
    process = psutil.Process(desktop.window.pid)
    try:
        with desktop.notification():
            process.send_signal(signal.SIGSTOP)
        assert picture_of(desktop.window.handle) is None
    finally:
        process.send_signal(signal.SIGCONT)
    assert PRIVATE not in colours(eventually(lambda: picture_of(desktop.window.handle)))


def test_a_window_that_has_only_just_been_uncovered_is_left_out(desktop, monkeypatch):
    def vanish_at_the_last_moment(seconds):
        with desktop.notification():
            time.sleep(seconds)

    monkeypatch.setattr(x11, "time", types.SimpleNamespace(sleep=vanish_at_the_last_moment))
    assert picture_of(desktop.window.handle) is None


def test_screenshots_resume_after_their_server_is_killed(desktop, server, monkeypatch):
    def capture_servers():
        children = psutil.Process().children()
        return {child for child in children if child.status() != "zombie" and "capture" in child.cmdline()}

    monkeypatch.setattr(screenshots, "EVERY_SECONDS", 0.1)
    with taking(recording_of(server, desktop.folder)) as recorder:
        (first,) = eventually(capture_servers)
        first.kill()
        eventually(lambda: capture_servers() - {first} and "being taken" in recorder.readiness().detail)
    shutil.rmtree(desktop.folder / "screenshots-1", ignore_errors=True)


def test_the_editor_is_not_pictured_while_it_shows_an_unrecorded_file(desktop, server, tmp_path, monkeypatch):
    # A browser stands in for the editor's window.
    monkeypatch.setattr(screenshots, "identify", lambda *_: App("editor", "Code", managed=True, own_profile=True))
    camera = screenshots._Camera(desktop.hooks, recording_of(server, tmp_path))
    (tmp_path / "editor").mkdir()
    mark = tmp_path / "editor" / f"unrecorded-shown-{os.getpid()}"
    assert eventually(camera.grab)

    camera = screenshots._Camera(desktop.hooks, recording_of(server, tmp_path))
    monkeypatch.setattr(screenshots, "picture_of", lambda handle: mark.touch() or Image.new("RGB", (9, 9)))
    assert camera.grab() == []
    assert mark.exists()


def test_a_window_half_off_the_screen_gives_the_half_that_is_there(desktop):
    def move(left):
        subprocess.run([program("xdotool"), "windowmove", "--sync", str(desktop.window.handle), left, "50"], check=True)

    move("800")
    try:
        picture = eventually(lambda: picture_of(desktop.window.handle))
    finally:
        move("50")
    assert picture.width <= 480 and PRIVATE not in colours(picture)


def test_there_is_no_such_recorder_unless_the_manifest_enables_it(server, tmp_path):
    assert recorders(recording_of(server, tmp_path, enabled=False)) == []


def test_a_desktop_without_screenshots_does_not_hold_the_candidate_up(server, tmp_path, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    with taking(recording_of(server, tmp_path)) as recorder:
        eventually(lambda: "none are taken" in recorder.readiness().detail)
        assert recorder.readiness().ready
