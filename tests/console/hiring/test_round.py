"""A whole round, each step through the page that a person would use."""

import csv

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.support.hiring import TASK, invite, receiving, zipped
from tests.support.pages import assert_accessible, signed_in
from tests.support.parts import eventually
from tests.support.server import serving
from tests.support.upstream import scripted_upstream
from tests.support.workspace import Candidate

FIRST_ANSWER = "def add(a, b):\n    total = sum(int(digit) for digit in f'{a}{b}')\n    return total\n"


@pytest.fixture(scope="module")
def upstream():
    with scripted_upstream() as running:
        yield running


@pytest.fixture(scope="module")
def site(upstream, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("round"), **upstream.settings()) as server:
        yield server


def upload(page, label, name, content, button):
    page.get_by_label(label).set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
    page.get_by_role("button", name=button).click()


def test_a_round_from_a_task_to_a_verified_webhook(site, upstream, chromium, page):
    with receiving() as receiver, signed_in(chromium, site) as admin:
        admin.goto("/tasks")
        upload(admin, "Zip of the task", "task.zip", zipped(TASK), "Check and add")
        expect(admin.get_by_role("row", name="Add two numbers")).to_contain_text("Checked")
        admin.get_by_role("link", name="Invite", exact=True).click()
        admin.get_by_label("Name", exact=True).fill("Zoë Müller")
        admin.get_by_label("Extra time (optional)").fill("25%")
        admin.get_by_role("button", name="Make a link").click()
        link = admin.get_by_label("Link for Zoë Müller").input_value()
        admin.goto("/admin/webhooks")
        admin.get_by_label("Address", exact=True).fill(receiver.url)
        admin.get_by_label("allow private addresses").check()
        admin.get_by_role("button", name="Add webhook").click()
        secret = admin.get_by_label("Signing secret").input_value()

        candidate = Candidate(page).starts(link)
        expect(page.get_by_role("timer")).to_have_text("50 min left")
        upstream.script(f"Try this:\n```python\n{FIRST_ANSWER}```")
        candidate.asks("How should add work?")
        candidate.press("Replace file")
        candidate.press("Replace")
        assert "return 0" in str(upstream.requests[-1].body)
        candidate.runs_the_tests("Passed")

        page.context.set_offline(True)
        candidate.goes_to_the_end()
        for key in ("Control+Home", "ArrowDown", "End"):
            candidate.keys.press(key)
        candidate.keys.type(" if a < 0 else a + b")
        expect(page.get_by_text("You are offline, and your work is safe")).to_be_visible()
        page.context.set_offline(False)
        expect(page.locator("#delivery")).to_have_text("Saved")
        page.reload()
        expect(page.locator("#ai")).to_contain_text("Try this")
        candidate.runs_the_tests("Passed")
        candidate.submits()

        result = candidate.is_done(site)
        assert (result["integrity"]["verdict"], result["files"]["adder.py"]["replay"]) == ("clean", "exact")
        spans = result["files"]["adder.py"]["spans"]
        assert {("ai", "applied"), ("typed", None)} <= {(span["origin"], span["via"]) for span in spans}
        assert [outcome["passed"] for outcome in result["hidden_tests"]["outcomes"]] == [True]

        site.user("reviewer")
        with signed_in(chromium, site, "reviewer", "reviewer") as reviewer:
            reviewer.get_by_role("link", name="Zoë Müller").click()
            expect(reviewer.get_by_role("main")).to_contain_text("How should add work?")
            expect(reviewer.get_by_role("main")).to_contain_text("large numbers")
            reviewer.get_by_label("Approve").check()
            reviewer.get_by_role("button", name="Record decision").click()

            def heard():
                messages = [Webhook(secret).verify(*request) for request in receiver.requests]
                found = {message["type"]: message["data"] for message in messages}
                return len(found) == 2 and found

            messages = eventually(heard)
    assert messages["session.scored"]["hidden_tests"] == {"passed": 1, "of": 1}
    assert messages["session.decided"]["decision"] == "approve"
    assert {data["session_id"] for data in messages.values()} == {candidate.session_id}


def test_a_list_becomes_links_and_a_mistake_is_shown_above_the_form(site, chromium):
    invite(site)
    with signed_in(chromium, site) as admin:
        admin.goto("/tasks")
        upload(admin, "Zip of the task", "task.zip", b"not a zip", "Check and add")
        expect(admin.get_by_role("alert")).to_contain_text("not a zip that can be read")
        admin.goto("/invitations")
        upload(admin, "CSV file", "people.csv", b"name;email\nBo;bo@example.com\nAl;al\n", "Preview the list")
        expect(admin.get_by_role("alert")).to_contain_text("Line 3")
        assert site.admin.get("/api/invitations?search=bo@").json() == []

        upload(admin, "CSV file", "people.csv", "name,City\n<b>Bo</b>,Ys\nÅsa\n".encode(), "Preview the list")
        expect(admin.get_by_role("rowheader")).to_have_text(["<b>Bo</b>", "Åsa"])
        expect(admin.get_by_role("definition").last).to_have_text("City")
        assert site.admin.get("/api/invitations?search=<b>Bo").json() == []
        assert_accessible(admin)
        admin.get_by_role("button", name="Make 2 links").click()
        expect(admin.get_by_role("heading", name="2 links to send")).to_be_visible()
        assert_accessible(admin)
        with admin.expect_download() as download:
            admin.get_by_role("link", name="Download as CSV").click()
        rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
        assert [row["name"] for row in rows] == ["<b>Bo</b>", "Åsa"]

        admin.goto("/invitations")
        admin.once("dialog", lambda dialog: dialog.accept())
        admin.get_by_label("Withdraw the invitation for <b>Bo</b>").click()
        expect(admin.get_by_text("The invitation is withdrawn")).to_be_visible()
        assert [site.client().get(row["link"]).status_code for row in rows] == [404, 200]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1400), ("dark", 390)])
def test_every_page_is_accessible(site, chromium, scheme, width):
    with signed_in(chromium, site, color_scheme=scheme, viewport={"width": width, "height": 800}) as page:
        link = invite(site)
        for path in ("/tasks", "/tasks/adder", "/invitations", "/admin/webhooks", link):
            page.goto(path)
            assert_accessible(page)
        candidate = Candidate(page).starts(link)
        for pane in ("Code", "AI") if width < 1000 else ():
            assert_accessible(page)
            candidate.press(pane)
        assert_accessible(page)
        candidate.submits()
        candidate.is_done(site)
        assert_accessible(page)
