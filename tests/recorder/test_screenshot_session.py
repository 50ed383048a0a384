"""A whole session with screenshots: the real controller, VS Code, Chromium and X server."""

from tests.support import full_session
from tests.support.parts import eventually
from tests.support.screenshots import manifest_with_screenshots


def test_only_the_managed_browser_is_pictured(playwright, own_server, sites, tmp_path, monkeypatch):
    monkeypatch.setattr(full_session, "MANIFEST", manifest_with_screenshots(own_server))
    with full_session.full_workstation(playwright, own_server, sites, tmp_path) as workstation:
        workstation.start({"main.py": "", ".env": "KEY=secret\n"}).open_editor_and_browser()
        listing = f"/api/sessions/{workstation.controller.session_id}/frames"

        editor = workstation.to_editor()
        editor.open(".env")
        eventually(lambda: list(workstation.folder.glob("editor/unrecorded-shown-*")))
        editor.open("main.py")
        eventually(lambda: not list(workstation.folder.glob("editor/unrecorded-shown-*")))
        editor.type("print('hello')")

        workstation.to_browser().page.goto("https://docs.python.org/3/")
        eventually(lambda: own_server.admin.get(listing).json(), 120)
        workstation.controller.end()

    frames = own_server.admin.get(listing).json()
    # This editor is a tab of the everyday browser.
    assert {frame["window"] for frame in frames} == {"browser"}
    assert not workstation.folder.exists()
