"""A reviewer's way through the pages, in Chromium."""

import hashlib
from datetime import timedelta

import msgspec
import pytest
from playwright.sync_api import expect

from tests.support.capture_faults import tiny_png
from tests.support.pages import add_largest_trace, compare_with_server, signed_in
from tests.support.screenshots import manifest_with_screenshots
from workprint.console.formats import shares
from workprint.contract.frames import NewFrame
from workprint.store.schema import now
from workprint.synthetic.builder import SessionBuilder

expect.set_options(timeout=60_000)


def tab_to(page, target):
    for _ in range(120):
        if target.evaluate("(element) => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")


def test_from_the_queue_to_a_line_to_its_prompt_to_a_decision(site, admin, stories):
    session_id = site.scored(stories.corrects_an_answer, candidate_id="By mouse")
    admin.goto("/sessions")
    admin.get_by_label("Search").fill("by mou")
    admin.get_by_role("button", name="Apply").click()
    expect(admin.locator("tbody tr")).to_have_count(1)
    admin.get_by_role("link", name="By mouse").click()

    admin.locator(".cm-line", has_text="return round").click()
    evidence = admin.get_by_role("tabpanel", name="Evidence")
    expect(evidence.get_by_role("heading")).to_have_text("Pasted from the AI's answer")
    expect(evidence.locator(".prompt")).to_contain_text("Write add, and round it")
    expect(evidence.locator("mark")).to_have_text("return round(total, 2)")
    expect(evidence).to_contain_text("Changed since it arrived")
    expect(evidence).to_contain_text("A run followed and passed")

    evidence.locator(".prompt a").click()
    expect(admin.locator(".cm-content")).to_have_text("import math")

    admin.get_by_label("Approve").check()
    admin.get_by_label("Why (optional)").fill("Checked the rounding")
    admin.get_by_role("button", name="Record decision").click()
    expect(admin.locator("#decisions")).to_contain_text("Checked the rounding")
    assert site.admin.get(f"/api/sessions/{session_id}/decision").json()["decision"] == "approve"
    admin.goto("/sessions?view=decided&search=by+mouse")
    expect(admin.locator("tbody tr")).to_contain_text("Approve")


def test_the_same_by_keyboard_alone(site, chromium, stories):
    session_id = site.scored(stories.corrects_an_answer, candidate_id="By keys")
    reviewer = site.user("keys")
    with signed_in(chromium, site, "keys", "reviewer") as page:
        keys = page.keyboard
        tab_to(page, page.get_by_label("Search"))
        keys.type("By keys\n")
        page.wait_for_url("**search=By*")
        tab_to(page, page.get_by_role("link", name="By keys"))
        keys.press("Enter")
        page.wait_for_url(f"**/{session_id}")

        tab_to(page, page.locator("#moments a").first)
        for key in ("c", "ArrowDown", "ArrowDown", "Enter"):
            keys.press(key)
        expect(page.locator("#evidence .prompt")).to_contain_text("Write add, and round it")

        tab_to(page, page.locator("#evidence .prompt a"))
        for key in ("Enter", "n"):
            keys.press(key)
        keys.type("A vague prompt\t")
        tab_to(page, page.get_by_role("button", name="Pin to this moment"))
        keys.press("Enter")
        expect(page.locator("#pinned")).to_contain_text(page.locator(".position .now").inner_text())

        for key in ("d", "ArrowDown", "Tab", "Tab", "Enter"):
            keys.press(key)
        expect(page.locator("#decisions")).to_be_focused()
    assert reviewer.get(f"/api/sessions/{session_id}/decision").json()["decision"] == "needs_followup"


def test_the_conversation_and_terminal_follow_the_replay_and_a_link_returns_to_it(site, admin, stories):
    admin.context.grant_permissions(["clipboard-read", "clipboard-write"])
    admin.goto(f"/sessions/{site.scored(stories.corrects_an_answer)}")
    code, commands = admin.locator(".cm-content"), admin.locator("#commands li:visible")
    expect(commands).to_have_count(2)

    admin.get_by_role("link", name="First failure").click()
    expect(commands).to_have_count(1)
    expect(code).to_contain_text("round(total, 2)")
    admin.get_by_role("button", name="Link").click()
    link = admin.evaluate("navigator.clipboard.readText()")

    commands.get_by_role("link").focus()
    for key in ("Home", "ArrowRight", "ArrowRight"):
        admin.keyboard.press(key)
    expect(code).to_have_text("im")
    expect(admin.locator("#conversation li:visible")).to_have_count(0)

    admin.get_by_label("Speed").select_option("64")
    admin.get_by_role("button", name="Play").click()
    expect(code).to_contain_text("round(total, 3)")
    expect(admin.get_by_role("button", name="Play")).to_be_visible()

    lanes = admin.locator(".track").bounding_box()
    admin.mouse.click(lanes["x"] + lanes["width"] * 0.15, lanes["y"] + lanes["height"] - 3)
    expect(code).to_have_text("import math")

    admin.goto("/sessions")
    admin.goto(link)
    expect(code).to_contain_text("round(total, 2)")


def test_a_key_moment_brings_the_whole_replay_into_view(site, admin, stories):
    admin.goto(f"/sessions/{site.scored(stories.corrects_an_answer)}")
    admin.locator("#moments a").first.click()
    for part in ("#play", ".terminal"):
        expect(admin.locator(part)).to_be_in_viewport(ratio=0.95)


def test_starter_code_does_not_dilute_a_share():
    found = shares({"starter": 900, "typed": 75, "ai": 25})
    assert [(share.origin, share.text) for share in found] == [("typed", "75%"), ("ai", "25%")]


def test_a_flag_leads_to_its_events_and_can_be_dismissed_with_a_reason(site, admin, stories):
    admin.goto(f"/sessions/{site.scored(stories.pastes_from_nowhere)}")
    expect(admin.locator(".caveats")).to_contain_text("GitHub.copilot")

    admin.get_by_role("link", name="A large paste has no known source").click()
    expect(admin.locator("#evidence li")).to_contain_text("def scale_0")
    admin.get_by_text("51 signals").click()
    admin.get_by_role("link", name="Longest paste").click()
    expect(admin.locator("#evidence h3")).to_have_text("Longest paste")

    admin.get_by_text("Dismiss this flag").click()
    admin.get_by_label("Why does it not matter?").fill("Their own library")
    admin.get_by_role("button", name="Dismiss", exact=True).click()
    expect(admin.locator(".flag")).to_contain_text("Dismissed by admin: Their own library")
    admin.get_by_role("button", name="Restore the flag").click()
    expect(admin.get_by_text("Dismiss this flag")).to_be_visible()


def test_a_partly_captured_conversation_says_so_at_the_top_and_in_its_place(site):
    page = site.admin.get(f"/sessions/{site.scored(lambda work: work.emit('browser', 'browser.ai.capture_partial'))}")
    assert "in the browser could not be read" in page.text
    assert "Part of this AI conversation could not be read" in page.text


def test_a_running_session_keeps_up_with_its_screenshots_and_replays_once_abandoned(site, admin):
    session = site.new_session(manifest_with_screenshots(site))
    candidate, api = site.client(session["session_token"]), f"/api/sessions/{session['id']}"
    work = SessionBuilder(session["id"], now() - timedelta(minutes=1)).types("first = 1\n")
    candidate.post("/api/events", json={"events": work.events(end=False)}).raise_for_status()
    admin.goto(f"/sessions/{session['id']}")
    expect(admin.locator("#health")).to_contain_text("Browser is required, and has sent nothing")

    png = tiny_png(1)
    frame = NewFrame("editor", work.start + timedelta(seconds=10), hashlib.sha256(png).hexdigest(), png)
    candidate.post(f"{api}/frames", json=msgspec.to_builtins(frame)).raise_for_status()
    candidate.post("/api/events", json={"events": work.waits(20).types("second = 2").events(end=False)})
    expect(admin.locator(".cm-content")).to_contain_text("second = 2")

    admin.get_by_role("tab", name="Screen").click()
    expect(admin.locator("#screen figure:visible")).to_have_text("Editor at 0:10")
    admin.locator("#screen img").first.evaluate("(image) => image.decode()")
    admin.keyboard.press("Home")
    expect(admin.locator("#screen figure:visible")).to_have_count(0)

    candidate.post(f"{api}/status", json={"status": "invalid"}).raise_for_status()
    expect(admin.get_by_role("heading", name="No result")).to_be_visible()
    expect(admin.locator(".cm-content")).to_contain_text("second = 2")


def test_emoji_line_ends_and_renamed_files_replay_as_on_the_server(site, admin, stories):
    def story(session):
        session.types("s = '😀é'\r\n").replaces("😀", "🎉🎉").opens("lib/more.py")
        stories.corrects_an_answer(session)
        session.emit("ide", "ide.file.renamed", "file:lib/more.py", to="lib/most.py").waits(20)
        session.opens("main.py").types("t = 1").emit("ide", "ide.file.deleted", "file:lib/most.py").waits(60)

    session_id = site.scored(story, files={"main.py": "\ufeff# start\r\n"})
    admin.goto(f"/sessions/{session_id}")
    assert len(compare_with_server(admin, site, session_id, 40)) > 40


def test_the_largest_trace_replays_as_on_the_server(site, admin, shared):
    session_id = add_largest_trace(site, shared / "data")
    admin.goto(f"/sessions/{session_id}")
    assert len(compare_with_server(admin, site, session_id, 100)) == 100
