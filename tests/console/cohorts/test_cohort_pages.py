import pytest
from playwright.sync_api import expect

from tests.support.cohorts import Round
from tests.support.pages import NAVIGATING, assert_accessible, signed_in

expect.set_options(timeout=60_000)

MARKUP = "<b id=injected>{{ 7 * 7 }}"


@pytest.fixture
def task(site):
    task = Round(site, name=f"Words {MARKUP}")
    task.add_decided()
    return task


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 390)])
def test_an_admin_calibrates_reviews_freezes_and_goes_back(chromium, site, task, scheme, width):
    with signed_in(chromium, site, color_scheme=scheme, viewport={"width": width, "height": 900}) as page:
        page.get_by_role("link", name="Cohorts").click()
        assert_accessible(page)
        page.get_by_role("row").filter(has_text=task.id).get_by_role("link").click()
        expect(page.get_by_role("heading", name="HACI agrees with your team")).to_be_visible()
        page.get_by_label("High from").fill("80")
        page.get_by_label("Medium from").fill("55")
        page.get_by_role("button", name="Try these").click()
        expect(page.get_by_role("region", name="bands being tried")).to_contain_text("55 to 79")
        page.get_by_label("Why these bands").fill(MARKUP)
        page.get_by_role("button", name="Approve high from 80, medium from 55").click()
        page.get_by_role("button", name="Freeze as version 1").click()
        expect(page.get_by_role("heading", name="Your team's bands are in force")).to_be_visible()
        expect(page.get_by_role("region", name="Versions")).to_contain_text(MARKUP)
        assert page.locator("#injected").count() == 0
        assert_accessible(page)
        page.on("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name="Return to the defaults").click()
        expect(page.get_by_role("heading", name="The default bands are in force")).to_be_visible()


@pytest.mark.slow
def test_a_sessions_page_and_report_say_where_it_stands(site, task):
    real, sample = task.scored("Independent Solver"), task.scored("Independent Solver", kind="synthetic")
    assert f'100% of the <a href="/cohorts/{task.id}">24 other sessions' in site.admin.get(f"/sessions/{real}").text
    assert "100% of the 24 other sessions on this task" in site.admin.get(f"/sessions/{real}/report").text
    assert "other sessions on this task" not in site.admin.get(f"/sessions/{sample}").raise_for_status().text


def test_cuts_that_make_no_bands_are_refused_and_the_note_is_kept(site, task):
    for cuts in ("high=30&medium=60", "high=nan&medium=1", "high=101&medium=1", "high=70"):
        assert site.admin.get(f"/cohorts/{task.id}?{cuts}", headers=NAVIGATING).status_code == 400
    form = {"high": "70", "medium": "40", "seen": "older figures", "note": "A long thought"}
    answer = site.admin.post(f"/cohorts/{task.id}/review", data=form, headers=NAVIGATING)
    assert (answer.status_code, "A long thought" in answer.text) == (409, True)
    assert site.admin.post("/cohorts/none/freeze", data={"seen": "x"}).status_code == 404
