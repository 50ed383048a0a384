"""An admin makes a task from a repository, tries it, and archives it."""

from playwright.sync_api import expect

from tests.support.hiring import TASK, invite, join, zipped
from tests.support.pages import assert_accessible
from tests.support.repositories import fixed_repository, git
from tests.support.workspace import Candidate, solves


def test_a_task_is_made_from_a_bundle_and_tried_outside_the_queue(site, admin, tmp_path):
    git(fixed_repository(tmp_path / "sums"), "bundle", "create", "--quiet", "../sums.bundle", "--all")
    admin.goto(site.url + "/tasks")
    admin.get_by_label("Commit before the fix").fill("mian~1")
    admin.get_by_label("Commit with the fix").fill("main")
    admin.get_by_label("Test command").fill("python3 -m unittest")
    admin.get_by_label("What candidates are told").fill("adder.py gives wrong sums.")
    for attempt in ("mistyped", "right"):
        admin.get_by_label("Repository").set_input_files(tmp_path / "sums.bundle")
        admin.get_by_role("button", name="Make and add").click()
        if attempt == "mistyped":
            expect(admin.get_by_role("alert")).to_contain_text("no commit 'mian~1'")
            assert_accessible(admin)
            admin.get_by_label("Commit before the fix").fill("main~1")
    admin.wait_for_url("**/tasks/additions/*")
    admin.reload()
    admin.get_by_role("link", name="Open the task").click(timeout=60_000)
    expect(admin.get_by_text("The solution passes all 2 hidden tests, and the starter 1.")).to_be_visible()
    assert_accessible(admin)
    task_page = admin.url

    author = Candidate(admin)
    author.press("Try it as a candidate")
    admin.wait_for_url("**/invite/*")
    solves(author.starts(admin.url))
    author.submits()
    session_id, result = author.session_id, author.is_done(site)
    assert [each["passed"] for each in result["hidden_tests"]["outcomes"]] == [True, True]
    assert site.admin.get(f"/api/sessions/{session_id}").json()["kind"] == "trial"
    for listing in ("/sessions", "/sessions.csv", "/api/invitations"):
        assert session_id not in site.admin.get(listing).text
    assert "Fix a fault in sums" not in site.admin.get("/cohorts").text
    admin.goto(task_page)
    admin.locator(f'a[href="/sessions/{session_id}"]').click()
    expect(admin.get_by_text("It is in no queue or cohort.").first).to_be_attached()


def test_an_archived_task_takes_no_new_invitations_and_its_old_ones_work(site):
    link = invite(site, task=TASK | {"task.toml": TASK["task.toml"].replace('"adder"', '"shelved"')})

    def invite_another():
        return site.admin.post("/api/invitations", json={"task_id": "shelved", "invitees": [{"candidate": "Bo"}]})

    site.admin.post("/tasks/shelved/archived", data={"archived": "true"})
    assert "is archived" in invite_another().json()["error"]
    assert 'value="shelved"' not in site.admin.get("/invitations").text
    assert join(site, link).is_success
    site.admin.post("/tasks/shelved/archived", data={"archived": "false"})
    assert invite_another().is_success


def test_a_refused_task_keeps_its_tracebacks_lines(admin):
    task = TASK | {"solution/adder.py": "def add(a, b):\n    return a / 0  # <b>\n"}
    admin.goto("/tasks")
    admin.get_by_label("Zip of the task").set_input_files({"name": "t.zip", "mimeType": "", "buffer": zipped(task)})
    admin.get_by_role("button", name="Check and add").click()
    assert "in add\n        return a / 0  # <b>\n" in admin.get_by_role("alert").inner_text()
