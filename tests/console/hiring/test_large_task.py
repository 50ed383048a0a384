"""The browser workspace, on a task that is too large to be sent whole."""

import hashlib

import pytest
from playwright.sync_api import expect

from tests.support.hiring import invite
from tests.support.parts import eventually
from tests.support.repositories import large_task
from tests.support.workspace import Candidate, assert_sound, solves
from workprint.hiring.assignments import changes_so_far


@pytest.fixture
def link(site):
    return invite(site, task=large_task())


def finds(candidate, words):
    candidate.keys.press("Control+p")
    candidate.keys.type(words)
    candidate.keys.press("Enter")


def opens(candidate, words, text):
    finds(candidate, words)
    expect(candidate.code).to_contain_text(text)


def test_files_are_fetched_when_opened_and_only_changes_are_sent(site, page, link):
    candidate = Candidate(page).starts(link)
    solves(candidate)
    opens(candidate, "lib 77.py", "NUMBER = 77")
    candidate.goes_to_the_end()
    candidate.keys.type("# seen")
    opens(candidate, "windows", "two")
    candidate.goes_to_the_end()
    candidate.keys.type("three")
    opens(candidate, "part_5.py", "NUMBER = 5")
    page.once("dialog", lambda dialog: dialog.accept())
    page.locator("summary", has_text="File").click()
    candidate.press("Delete this file")
    page.reload()
    expect(candidate.code).to_be_attached()
    with page.expect_request("**/test-runs") as run:
        candidate.runs_the_tests("Passed")
    sent = run.value.post_data_json
    assert (set(sent["files"]), sent["deleted"]) == ({"adder.py", "lib/part_77.py", "windows.txt"}, ["lib/part_5.py"])

    page.context.set_offline(True)
    opens(candidate, "part_77.py", "# seen")
    finds(candidate, "part_8.py")
    expect(page.locator("#finding-status")).to_contain_text("cannot be reached")
    page.get_by_role("dialog").get_by_role("textbox").fill("logo.png")
    expect(page.get_by_role("button", name="logo.png (not text)")).to_be_disabled()
    candidate.press("Cancel")
    page.context.set_offline(False)
    candidate.submits()

    result = candidate.is_done(site)
    assert_sound(result)
    assert [each["passed"] for each in result["hidden_tests"]["outcomes"]] == [True]
    origins = result["files"]["lib/part_77.py"]["chars_by_origin"]
    assert (origins["starter"], origins["typed"]) == (len("NUMBER = 77\n"), len("# seen"))
    assert result["files"]["windows.txt"]["sha256"] == hashlib.sha256(b"one\r\ntwo\r\nthree").hexdigest()
    assert changes_so_far(site.installation, candidate.session_id)[1] == sent["files"] | {"lib/part_5.py": None}


def test_a_file_that_only_an_earlier_browser_opened_is_still_submitted(site, page, link):
    first = Candidate(page).starts(link)
    opens(first, "part_1.py", "NUMBER = 1")
    opens(first, "part_2.py", "NUMBER = 2")
    first.goes_to_the_end()
    first.keys.type("# kept")
    session_id = first.session_id
    eventually(lambda: "# kept" in first.files(site).get("lib/part_2.py", ""))
    [invitation] = [each for each in site.admin.get("/api/invitations").json() if each["session_id"] == session_id]
    renewed = site.admin.post(f"/api/invitations/{invitation['id']}/link").json()["link"]
    with page.context.browser.new_context() as elsewhere:
        second = Candidate(elsewhere.new_page()).carries_on(renewed)
        second.submits()
        result = second.is_done(site)
    assert {file["replay"] for file in result["files"].values()} == {"exact"}
    assert "lib/part_1.py" in result["files"]
    assert changes_so_far(site.installation, session_id)[1] == {"lib/part_2.py": "NUMBER = 2\n# kept"}
