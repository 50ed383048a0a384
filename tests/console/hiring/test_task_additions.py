"""A task with an environment is added in the background, and a server that lacks one rebuilds it."""

from playwright.sync_api import expect

from tests.support.environments import empty_cache, serving_registry
from tests.support.hiring import TASK, zipped
from tests.support.pages import assert_accessible, signed_in
from tests.support.parts import eventually
from tests.support.server import serving
from workprint.sandbox.cache import remove_folder


def upload(page, setup):
    task = TASK | {"task.toml": TASK["task.toml"] + f"packages = ['tool']\nsetup = '''{setup} '''\n"}
    page.goto("/tasks")
    page.get_by_label("Zip of the task").set_input_files({"name": "t.zip", "mimeType": "", "buffer": zipped(task)})
    page.get_by_role("button", name="Check and add").click()


def test_adding_shows_each_step_and_survives_a_restart(chromium, tmp_path, monkeypatch):
    with empty_cache() as cache, serving_registry() as mirror:
        mirror.publish_conda("tool", "1.0")
        monkeypatch.setenv("CONDA_CHANNEL_ALIAS", mirror.url)
        with serving(tmp_path, environments=cache) as server, signed_in(chromium, server) as page:
            upload(page, 'echo "<b>no such package</b>"; exit 1')
            expect(page.locator("pre")).to_contain_text("<b>no such package</b>", timeout=60_000)
            assert_accessible(page)
            page.goto("/tasks")
            expect(page.get_by_text("Add two numbers was not added.")).to_be_visible()

            wait = f"python3 -c 'import urllib.request as r; r.urlopen(\"{mirror.url}/go\")'"
            upload(page, f"until {wait}; do sleep 0.2; done")
            expect(page.get_by_role("listitem").last).to_contain_text("Running setup", timeout=60_000)
            assert_accessible(page)
            server.kill()
            mirror.files["/go"] = b""
            server.start()
            page.get_by_role("link", name="Invite candidates").wait_for()
            page.goto("/tasks")
            expect(page.get_by_role("row", name="Add two numbers")).to_contain_text("Checked")
            expect(page.get_by_text("was not added")).to_have_count(0)

            invitees = {"task_id": "adder", "invitees": [{"candidate": "Ada"}]}
            server.admin.post("/api/invitations", json=invitees).raise_for_status()
            server.kill()
            remove_folder(cache)
            mirror.publish_conda("tool", "2.0")
            server.start()
            [tool] = eventually(lambda: list(cache.glob("packages-" + "?" * 32 + "/prefix/bin/tool")))
            assert "tool 1.0" in tool.read_text()
