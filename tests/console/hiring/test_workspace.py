import json
import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from tests.support.hiring import SOLUTION, STARTER, TASK, invite, result_of
from tests.support.parts import eventually
from tests.support.server import serving
from tests.support.workspace import Candidate, assert_sound, solves
from workprint.store.schema import now
from workprint.store.tables.sessions import sessions


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("workspace")) as server:
        yield server


def test_awkward_typing_replays_exactly_and_is_nobody_elses_work(site, page):
    windows = TASK | {"starter/adder.py": ("# 😀\n" + STARTER).replace("\n", "\r\n").encode("utf-8-sig")}
    candidate = Candidate(page).starts(invite(site, task=windows))
    keys, devtools = candidate.keys, page.context.new_cdp_session(page)

    def composes(steps, committed):
        for step in steps:
            devtools.send("Input.imeSetComposition", {"text": step, "selectionStart": 1, "selectionEnd": 1})
        devtools.send("Input.insertText", {"text": committed})

    candidate.goes_to_the_end()
    keys.type("# ")
    composes(["に", "にほ", "にほんご"], "日本語で書いた説明です")
    composes(["´"], "é")
    composes(["😀"], "😁")
    keys.insert_text("👍🏽")
    keys.press("Enter")
    keys.type('running_total = len(["x"])')
    keys.press("Enter")
    keys.type("running_t")
    expect(page.get_by_role("option", name="running_total")).to_be_visible()
    page.get_by_role("option", name="running_total").click()
    # A second cursor, at the start of the file's second line.
    page.locator(".cm-line").nth(1).click(modifiers=["Control"], position={"x": 80, "y": 5})
    keys.press("End")
    keys.type("  # ok")
    keys.press("Escape")
    candidate.submits()

    result = candidate.is_done(site)
    assert candidate.files(site)["adder.py"] == (
        "# 😀\ndef add(a, b):  # ok\n    return 0\n# 日本語で書いた説明ですé😁👍🏽\n"
        'running_total = len(["x"])\nrunning_total  # ok'
    )
    assert_sound(result)
    origins = result["files"]["adder.py"]["chars_by_origin"]
    assert (origins["ai"], origins["external"], origins["starter"]) == (0, 0, len(STARTER) + 5)
    assert origins["tool"] > 0
    assert result["feature_vector"]["signal_values"]["total_paste_events"] == 0


def test_pasted_moved_and_restored_text_keeps_its_origin_across_files(site, page):
    candidate = Candidate(page).starts(invite(site))
    outside = "def checksum(rows):\r\n    return sum(len(row) * weight for weight, row in enumerate(rows))\r\n"
    candidate.goes_to_the_end()
    candidate.pastes(outside)
    for key in ("Control+z", "Control+y", "Control+a", "Control+x"):
        candidate.keys.press(key)
    for action, name in (("New file", "lib/draft.py"), ("Rename this file", "lib/été.py")):
        page.locator("summary", has_text="File").click()
        candidate.press(action)
        page.locator("#naming input").fill(name)
        candidate.press("Save")
        if action == "New file":
            expect(candidate.code).to_be_focused()
            candidate.keys.press("Control+v")
    candidate.press("test_adder.py")
    page.locator("summary", has_text="File").click()
    page.once("dialog", lambda dialog: dialog.accept())
    candidate.press("Delete this file")
    candidate.submits()

    result = candidate.is_done(site)
    pasted = outside.replace("\r\n", "\n")
    assert candidate.files(site) == {"adder.py": "", "lib/été.py": STARTER + pasted}
    origins = result["files"]["lib/été.py"]["chars_by_origin"]
    assert (origins["starter"], origins["external"], origins["typed"]) == (len(STARTER), len(pasted), 0)


def test_work_survives_reloads_while_the_server_is_down(site, page):
    candidate = Candidate(page).starts(invite(site))
    eventually(lambda: page.evaluate("caches.match('/workspace').then(Boolean)"))
    page.evaluate("navigator.serviceWorker.ready.then(Boolean)")
    site.kill()
    try:
        solves(candidate)
        page.reload()
        expect(candidate.code).to_contain_text("return a + b")
        expect(page.get_by_text("You are offline, and your work is safe")).to_be_visible()
        candidate.runs_the_tests("Not run")
        candidate.submits()
        page.on("dialog", lambda dialog: dialog.accept())
        page.reload()
        expect(page.get_by_role("heading", name="Sending your work")).to_be_visible()
    finally:
        site.start()
    result = candidate.is_done(site)
    assert_sound(result)
    assert result["integrity"]["notes"] == []
    assert result["hidden_tests"]["outcomes"][0]["passed"]


def test_while_the_server_is_down_the_invitation_link_leads_back_in(site, page):
    link = invite(site)
    solves(candidate := Candidate(page).starts(link))
    eventually(lambda: page.evaluate("caches.match('/workspace').then(Boolean)"))
    eventually(lambda: page.evaluate("navigator.serviceWorker.getRegistration('/invite/').then((one) => !!one.active)"))
    site.kill()
    try:
        page.goto(link)
        expect(candidate.code).to_contain_text("return a + b")
    finally:
        site.start()
    page.goto(link)
    expect(page.get_by_role("button", name="Carry on")).to_be_visible()


def test_the_task_cannot_be_started_before_the_invitations_script_has_loaded(site, page):
    page.route("**/invitation.js", lambda route: route.abort())
    page.goto(invite(site))
    expect(page.get_by_role("button", name="Start the task and the clock")).to_be_disabled()


def test_skipping_to_the_content_stays_in_the_task(site, page):
    candidate = Candidate(page).starts(invite(site))
    page.get_by_role("link", name="Skip to the content").press("Enter")
    page.keyboard.press("Tab")
    assert page.evaluate("document.querySelector('main').contains(document.activeElement)")
    page.reload()
    expect(candidate.code).to_be_visible()


def test_an_erased_session_is_explained_in_a_candidates_words(site, page):
    candidate = Candidate(page).starts(invite(site))
    site.admin.delete(f"/api/sessions/{candidate.session_id}").raise_for_status()
    solves(candidate)
    expect(page.locator("#refusal")).to_have_text("This task is no longer on the server.")


def test_a_crashed_tab_loses_nothing_and_a_second_tab_takes_over(site, page):
    link = invite(site)
    first = Candidate(page).starts(link)
    page.route("**/api/events", lambda route: route.abort())
    solves(first)
    expect(page.locator("#delivery")).to_have_text("Offline")
    # No handler runs in a crash.
    page.evaluate("addEventListener('pagehide', (event) => event.stopImmediatePropagation(), true)")
    page.close()

    second, third = (Candidate(page.context.new_page()) for _ in range(2))
    for candidate in (second, third):
        candidate.page.goto(link)
        candidate.press("Carry on")
        expect(candidate.code).to_contain_text("return a + b")
    expect(second.page.get_by_role("heading", name="open in another tab")).to_be_visible()
    third.submits()
    assert_sound(third.is_done(site))
    assert third.files(site)["adder.py"] == SOLUTION


def test_at_the_deadline_work_stops_and_what_was_done_offline_still_counts(site, page):
    page.clock.install()
    candidate = Candidate(page).starts(invite(site))
    page.context.set_offline(True)
    solves(candidate)
    with site.installation.db.write() as connection:
        connection.execute(update(sessions).filter_by(id=candidate.session_id).values(deadline_at=now()))
    page.clock.set_system_time(now() - timedelta(hours=1))
    page.clock.fast_forward("41:00")
    expect(page.get_by_role("heading", name="Sending your work")).to_be_visible()
    assert not result_of(site, candidate.session_id)["hidden_tests"]["outcomes"][0]["passed"]
    page.context.set_offline(False)
    candidate.is_done(site)
    assert_sound(result_of(site, candidate.session_id, lambda result: result["hidden_tests"]["outcomes"][0]["passed"]))


def test_a_wrong_clock_on_the_candidates_machine_ends_nothing(site, page):
    page.clock.install(time=now() - timedelta(days=3))
    candidate = Candidate(page).starts(invite(site))
    expect(page.get_by_role("timer")).to_have_text("40 min left")
    with page.expect_response("**/bootstrap"):
        page.clock.set_system_time(now() + timedelta(hours=5))
    solves(candidate)
    expect(page.get_by_role("timer")).to_have_text(re.compile("^(39|40) min left"))
    candidate.submits()
    assert_sound(candidate.is_done(site))


def test_with_a_full_disk_work_is_still_sent_and_the_candidate_is_warned_when_it_is_not(site, page):
    candidate = Candidate(page).starts(invite(site))
    page.evaluate("() => { IDBObjectStore.prototype.put = () => { throw new DOMException('', 'QuotaExceededError') } }")
    page.context.set_offline(True)
    solves(candidate)
    expect(page.get_by_text("You are offline, and this browser cannot save to disk")).to_be_visible()
    page.context.set_offline(False)
    candidate.submits()
    assert_sound(candidate.is_done(site))
    assert candidate.files(site)["adder.py"] == SOLUTION


def test_while_the_browser_cannot_save_it_says_so_and_no_crash_rolls_the_work_back(site, page):
    def crashes():
        page.evaluate("addEventListener('pagehide', (event) => event.stopImmediatePropagation(), true)")
        page.reload()
        expect(candidate.code).to_be_attached()

    page.add_init_script("""{
      const put = IDBObjectStore.prototype.put;
      IDBObjectStore.prototype.put = function (...given) {
        if (sessionStorage.full) throw new DOMException("", "QuotaExceededError");
        return put.apply(this, given);
      };
    }""")
    page.on("dialog", lambda dialog: dialog.accept())
    candidate = Candidate(page).starts(invite(site))
    page.evaluate("sessionStorage.full = 'yes'")
    solves(candidate)
    expect(page.locator("#delivery")).to_have_text("Not saved")
    expect(page.get_by_text("Your work is being sent, but this browser cannot save")).to_be_visible()
    for _ in range(2):
        crashes()
        assert "return a + b" in candidate.code.inner_text()

    page.evaluate("delete sessionStorage.full")
    candidate.goes_to_the_end()
    candidate.keys.type("# later")
    eventually(lambda: "# later" in candidate.files(site)["adder.py"])
    crashes()
    assert "# later" in candidate.code.inner_text()

    kept = page.evaluate("""async () => {
      const { Spool } = await import("/static/workspace/spool.js");
      const writes = (spool, ...change) => (spool.put(...change), spool.written());
      const replaced = await Spool.open("two-tabs");
      sessionStorage.full = "yes";
      await writes(replaced, "files", "a.py", "stale");
      replaced.release();
      delete sessionStorage.full;
      await writes(await Spool.open("two-tabs"), "files", "a.py", "newer");
      await writes(replaced, "notes", "clockOffset", 1);
      return (await Spool.open("two-tabs")).files.get("a.py");
    }""")
    assert kept == "newer"


def behind_a_proxy(page, status, refuses):
    def answer(route):
        return route.fulfill(status=status, body="<html>") if refuses(route.request.post_data) else route.fallback()

    page.route("**/api/events", answer)


@pytest.mark.parametrize("after_submitting", [False, True])
def test_an_edit_too_large_for_a_proxy_holds_nothing_up_and_its_text_arrives(site, page, after_submitting):
    candidate = Candidate(page).starts(invite(site))
    behind_a_proxy(page, 413, lambda body: len(body) > 58_000)
    if after_submitting:
        page.route("**/api/events", lambda route: route.abort() if candidate.code.is_visible() else route.fallback())
    table = "".join(f"# row {number:05} of a long table 😀\n" for number in range(2200))
    solves(candidate)
    candidate.goes_to_the_end()
    candidate.pastes(table)
    candidate.keys.type("# end")
    if not after_submitting:
        # Routes are answered only during a call to the page.
        eventually(lambda: page.title() and candidate.files(site)["adder.py"] == f"{SOLUTION}{table}# end")
    candidate.submits()
    result = candidate.is_done(site)
    assert candidate.files(site)["adder.py"] == f"{SOLUTION}{table}# end"
    assert result["files"]["adder.py"]["chars_by_origin"]["typed"] >= len("a + b")
    assert result["files"]["adder.py"]["chars_by_origin"]["external"] > len(table) * 0.9
    [finding] = result["integrity"]["findings"]
    assert "A paste into adder.py was refused, and its text could not be traced." in finding.values()


def test_a_starter_too_large_for_a_proxy_is_still_the_starter(site, page):
    starter = "".join(f"# row {number:05} of a long table 😀\n" for number in range(2200)) + STARTER
    page.route("**/api/events", lambda route: route.abort())
    candidate = Candidate(page).starts(invite(site, task=TASK | {"starter/adder.py": starter}))
    solves(candidate)
    page.unroute("**/api/events")
    behind_a_proxy(page, 413, lambda body: len(body) > 58_000)
    candidate.submits()
    file = candidate.is_done(site)["files"]["adder.py"]
    origins = file["chars_by_origin"]
    assert (file["replay"], origins["typed"], origins["external"]) == ("exact", len("a + b"), 0)


def test_text_that_a_proxy_never_lets_through_can_be_saved_and_the_rest_is_submitted(site, page):
    candidate = Candidate(page).starts(invite(site, "Filtered"))
    behind_a_proxy(page, 403, lambda body: "forbidden words" in body)
    candidate.goes_to_the_end()
    candidate.pastes("# forbidden words")
    expect(page.locator("#delivery")).to_have_text("Not sent")
    [invitation] = site.admin.get("/api/invitations?search=Filtered").json()
    page.goto(site.admin.post(f"/api/invitations/{invitation['id']}/link").json()["link"])
    candidate.press("Carry on")
    expect(candidate.code).to_contain_text("# forbidden words")
    candidate.submits()
    assert "adder.py never arrived whole" in candidate.is_done(site)["integrity"]["findings"][0]["fact"]
    with page.expect_download() as download:
        candidate.press("Save a copy")
    assert json.loads(download.value.path().read_bytes())["files"]["adder.py"] == STARTER + "# forbidden words"


def test_a_lost_answer_a_practice_run_and_the_candidates_own_record(site, page):
    link = invite(site)
    candidate = Candidate(page).starts(link, "Try a practice run")
    candidate.runs_the_tests("Failed")
    expect(page.locator("#output")).to_contain_text("'AKL'")
    candidate.submits()
    page.get_by_role("link", name="Back to your invitation").click()

    page.route("**/api/join/*", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_label("I have read this").check()
    candidate.press("Start the task and the clock")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.reload()
    candidate.press("Carry on")
    solves(candidate)
    candidate.submits()
    candidate.is_done(site)
    with page.expect_download() as download:
        candidate.press("Download what was recorded")
    assert json.loads(download.value.path().read_bytes())["files"]["adder.py"] == SOLUTION
