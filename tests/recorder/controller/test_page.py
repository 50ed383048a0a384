"""The controller with an editor that never starts."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.editor import TIMEOUT_MS, controlling
from tests.support.parts import eventually
from tests.support.server import serving, workprint


@pytest.fixture(scope="module")
def shared_controller(chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("controller")
    broken = folder / "code"
    broken.write_text("#!/bin/sh\necho 'Missing X server or $DISPLAY'\nexit 7\n")
    broken.chmod(0o755)
    with (
        serving(folder) as server,
        chromium.new_context(bypass_csp=True) as context,
        controlling(context, server, folder, env={"WORKPRINT_EDITOR": str(broken)}) as controller,
    ):
        yield controller


@pytest.fixture
def controller(shared_controller):
    yield shared_controller
    call(shared_controller, "POST", "api/abandon")
    call(shared_controller, "POST", "api/dismiss")
    shared_controller.page.reload()


def call(controller, method, path, **options):
    return httpx.request(method, controller.url + path, trust_env=False, verify=False, timeout=120, **options)


def session_of(controller, session_id, status):
    def reached():
        session = controller.server.admin.get(f"/api/sessions/{session_id}").json()
        return session["status"] == status and session

    return eventually(reached)


def test_with_no_editor_it_names_the_stream_refuses_to_score_and_can_abandon(controller, tmp_path):
    first = controller.start(tmp_path)
    controller.wait_for("awaiting_ide_stream")
    expect(controller.page.locator("#advice")).to_contain_text("Nothing has come from the editor (the ide stream)")
    expect(controller.page.locator("#parts")).to_contain_text("It closed with an error", timeout=TIMEOUT_MS)
    named_log = re.search(r"the reason is in (\S+launch\.log)", controller.page.locator("#parts").inner_text())[1]
    assert "Missing X server" in Path(named_log).read_text()
    expect(controller.button("End And Score Session")).to_be_disabled()
    refusal = call(controller, "POST", "api/submit")
    assert refusal.status_code == 409 and "the ide stream" in refusal.json()["error"]

    controller.abandon()
    second = controller.start(tmp_path)

    abandoned = session_of(controller, first, "invalid")
    assert (abandoned["has_scoring"], abandoned["missing_streams"]) == (False, ["ide"])
    assert "the ide stream" in abandoned["invalidation_reasons"][0]
    assert second != first and session_of(controller, second, "active")


def test_only_its_own_page_is_answered(controller):
    root = controller.url.removesuffix(urlsplit(controller.url).path)
    assert httpx.get(f"{root}/api/state", trust_env=False).status_code == 403
    assert httpx.get(f"{root}/{'x' * 32}/", trust_env=False).status_code == 403
    assert call(controller, "GET", "api/state", headers={"Host": "rebound.example"}).status_code == 403
    assert call(controller, "POST", "api/dismiss", headers={"Origin": "http://other.example"}).status_code == 403
    page = call(controller, "GET", "")
    assert (page.status_code, page.headers["Referrer-Policy"]) == (200, "no-referrer")
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("folder", "words"), [("/no/such/place", "There is no folder"), ("~", "far more than one project"), (" ", "Choose")]
)
def test_a_wrong_folder_is_explained_and_starts_nothing(controller, folder, words):
    before = len(controller.server.admin.get("/api/sessions").json())
    answer = call(controller, "POST", "api/start", json={"manifest_id": "manifest-python-cli-web", "folder": folder})
    assert answer.status_code == 400 and words in answer.json()["error"]
    assert len(controller.server.admin.get("/api/sessions").json()) == before


def test_a_folder_is_chosen_and_a_session_started_and_abandoned_by_keyboard(controller, tmp_path):
    (tmp_path / "<b> prøject").mkdir()
    page, keys = controller.page, controller.page.keyboard
    expect(controller.button("Start Live Session")).to_be_enabled(timeout=TIMEOUT_MS)
    page.get_by_label("Manifest").select_option("manifest-python-cli-live-full")
    expect(page.locator("#notice")).to_contain_text("session’s own browser")
    page.get_by_label("Manifest").select_option("manifest-python-cli-web")

    def press(*names, then):
        for name in names:
            keys.press(name)
        expect(then).to_be_focused(timeout=TIMEOUT_MS)

    page.get_by_label("Folder to work in").fill(f'"{tmp_path}"')
    press("Tab", "Enter", then=controller.button("↑ Up one level"))
    press("Tab", "Enter", then=controller.button("↑ Up one level"))
    press("Tab", "Tab", "Enter", then=controller.button("Browse…"))
    expect(page.get_by_label("Folder to work in")).to_have_value(str(tmp_path / "<b> prøject"))
    press("Tab", "Enter", then=page.locator("#name"))
    controller.button("Reopen Editor").wait_for()
    press("Tab", "Tab", "Enter", then=controller.button("Keep working"))
    press("Tab", "Enter", then=page.locator("#setup-title"))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_accessible(controller, tmp_path, pytestconfig, scheme):
    controller.page.emulate_media(color_scheme=scheme)
    controller.page.add_script_tag(path=pytestconfig.rootpath / "node_modules/axe-core/axe.min.js")
    violations = "async () => (await axe.run()).violations.map((one) => [one.id, one.nodes[0].html])"
    expect(controller.button("Start Live Session")).to_be_enabled(timeout=TIMEOUT_MS)
    assert controller.page.evaluate(violations) == []
    controller.start(tmp_path)
    controller.button("Reopen Editor").wait_for()
    assert controller.page.evaluate(violations) == []


def test_a_second_controller_points_to_the_first(controller):
    second = workprint("desktop", "--no-open", env=controller.env, check=False)
    assert second.returncode == 1 and controller.url in second.stderr


def test_ctrl_c_keeps_the_session_and_an_ending_outlasts_an_outage_and_a_crash(controller, tmp_path):
    session_id = controller.start(tmp_path)
    controller.wait_for("awaiting_ide_stream")
    controller.process.terminate()
    assert controller.process.wait(120) == 0
    assert "A session is unfinished" in controller.process.stdout.read()
    expect(controller.page.locator("#lost")).to_be_visible(timeout=TIMEOUT_MS)
    expect(controller.page.locator("#recording")).to_have_text("Stopped")
    assert "Recording" not in controller.page.title() + controller.page.locator("body").inner_text()
    controller.launch().wait_for("interrupted")

    controller.server.process.suspend()
    try:
        controller.abandon()
        controller.kill()
    finally:
        controller.server.process.resume()
    controller.launch().wait_for("idle")

    session_of(controller, session_id, "invalid")
    assert len(controller.events("session.started")) == len(controller.events("session.paused")) == 1
    eventually(lambda: not list(controller.server.settings.data.glob("live/*/")))


def test_a_session_that_an_admin_ends_stops_recording(controller, tmp_path):
    session_id = controller.start(tmp_path)
    controller.kill()
    controller.server.admin.post(f"/api/sessions/{session_id}/status", json={"status": "submitted"}).raise_for_status()
    controller.launch().wait_for("ended")
    expect(controller.page.locator("#outcome-detail")).to_contain_text("ended on the server")


def test_a_wrong_manifest_or_variable_is_named(own_server):
    assert "There is no manifest 'nope'" in workprint("desktop", "--manifest", "nope", check=False).stderr
    delay = workprint("desktop", env={"ASSESSMENT_AUTO_END_DELAY_MS": "soon"}, check=False)
    assert delay.returncode == 1 and "ASSESSMENT_AUTO_END_DELAY_MS is not valid" in delay.stderr
