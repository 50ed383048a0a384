"""What the candidate last saw in the browser workspace is what is tested, whatever happens on the way.

BROWSER_SEEDS=200 runs the random sessions at full length, and BROWSER_SEEDS=7:8 runs one of them.
"""

import hashlib
import os
import random
from contextlib import ExitStack, closing
from datetime import timedelta

import msgspec
import pytest
from playwright.sync_api import expect
from sqlalchemy import select, update

from tests.support.hiring import SOLUTION, STARTER, invite, result_of
from tests.support.network import Network
from tests.support.parts import eventually
from tests.support.server import serving
from tests.support.workspace import Candidate, assert_sound, solves
from workprint.store.schema import now
from workprint.store.tables.hiring import hidden_runs, invitations
from workprint.store.tables.sessions import sessions

SEEDS = range(*map(int, os.environ.get("BROWSER_SEEDS", "4").split(":")))

# Only the wall clock, as when a machine's time is set. Playwright's own clock would reset the steady one too.
SETTABLE_CLOCK = """{
  const now = Date.now;
  Date.now = () => now() + Number(localStorage.clockError ?? 0);
}"""
READ_EDITOR = """async () => {
  const { EditorView } = await import("/static/vendor/workspace.js");
  const editor = document.getElementById("editor").shadowRoot.querySelector(".cm-editor");
  const path = document.querySelector("#files [aria-current]").textContent;
  return [path, EditorView.findFromDOM(editor).state.doc.toString()];
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("submitted")) as server:
        yield server


class Browser(Candidate):
    """A browser of its own, behind a network of its own."""

    def __init__(self, chromium, site, stack):
        self.site = site
        self.network = stack.enter_context(closing(Network(site.port)))
        self.context = stack.enter_context(chromium.new_context(viewport={"width": 1400, "height": 900}))
        self.context.set_default_timeout(60_000)
        self.context.add_init_script(SETTABLE_CLOCK)
        self.new_tab()

    def new_tab(self):
        Candidate.__init__(self, self.context.new_page())
        self.page.on("dialog", lambda dialog: dialog.accept())

    def address(self, link):
        return link.replace(self.site.url, self.network.url)

    def is_replaced(self):
        expect(self.page.get_by_role("heading", name="The task was continued elsewhere")).to_be_visible()


@pytest.fixture
def new_browser(chromium, site):
    with ExitStack() as stack:
        yield lambda: Browser(chromium, site, stack)


def renewed(site, session_id):
    with site.installation.db.read() as connection:
        invitation_id = connection.scalar(select(invitations.c.id).filter_by(session_id=session_id))
    return site.admin.post(f"/api/invitations/{invitation_id}/link").raise_for_status().json()["link"]


def started(browser):
    return browser.starts(browser.address(invite(browser.site)))


def test_a_slow_first_answer_does_not_put_a_page_load_out_of_order(site, new_browser):
    browser = new_browser()
    browser.page.goto(browser.address(invite(site)))
    browser.page.get_by_label("I have read this").check()
    browser.network.request_delay = 3
    browser.press("Start the task and the clock")
    browser.goes_to_the_end()
    browser.network.mend()
    browser.keys.type("return owed")
    browser.page.reload()
    browser.goes_to_the_end()
    browser.keys.type("!")
    eventually(lambda: "!" in browser.files(site)["adder.py"])

    assert browser.files(site)["adder.py"].endswith("\nreturn owed!")


def test_an_old_tab_that_is_opened_again_does_not_undo_the_work_done_elsewhere(site, new_browser):
    first, second = started(new_browser()), new_browser()
    old_address, session_id = first.page.url, first.session_id
    first.page.goto("about:blank")
    solves(second.carries_on(second.address(renewed(site, session_id))))

    first.page.goto(old_address)
    first.is_replaced()
    second.submits()

    result = second.is_done(site)
    assert_sound(result)
    assert result["hidden_tests"]["outcomes"][0]["passed"]
    assert not any("set aside" in note for note in result["integrity"]["notes"])


def test_work_that_a_replaced_browser_never_sent_is_set_aside_and_it_can_take_over_again(site, new_browser):
    first, second = started(new_browser()), new_browser()
    session_id = first.session_id
    first.network.is_down = True
    first.goes_to_the_end()
    first.keys.type("# unsent")
    first.page.goto("about:blank")
    solves(second.carries_on(second.address(renewed(site, session_id))))
    eventually(lambda: second.files(site)["adder.py"] == SOLUTION)

    first.network.mend()
    first.carries_on(first.address(renewed(site, session_id)))
    expect(first.code).to_contain_text("return a + b")
    second.keys.type("x")
    second.is_replaced()
    first.submits()

    result = first.is_done(site)
    assert_sound(result)
    assert first.files(site)["adder.py"] == SOLUTION
    assert any(note.startswith("9 edits came from a browser") for note in result["integrity"]["notes"])
    assert "<h3>adder.py</h3><pre>" + STARTER + "# unsent</pre>" in site.admin.get(f"/sessions/{session_id}").text


def test_a_renewed_link_in_the_same_browser_keeps_what_was_never_sent(site, new_browser):
    browser = started(new_browser())
    browser.page.route("**/api/events", lambda route: route.abort())
    solves(browser)
    link = browser.address(renewed(site, browser.session_id))
    browser.new_tab()
    browser.carries_on(link).submits()

    assert_sound(browser.is_done(site))
    assert browser.files(site)["adder.py"] == SOLUTION


class RandomSession:
    """`seen` has each file's text as the candidate last saw it."""

    def __init__(self, site, new_browser, seed):
        self.site, self.chance = site, random.Random(seed)
        self.browser, self.spare = started(new_browser()), new_browser()
        self.session_id = self.browser.session_id
        self.seen = self.browser.files(site)
        self.wait_until_kept_for_outages()

    def wait_until_kept_for_outages(self):
        kept = "navigator.serviceWorker.ready.then(() => caches.match('/workspace')).then(Boolean)"
        eventually(lambda: self.browser.page.evaluate(kept))

    def look(self):
        path, self.seen[path] = self.browser.page.evaluate(READ_EDITOR)

    def back_at_work(self):
        """Nothing that was on screen is lost. A clock set past the deadline stops work until the server answers."""
        page = self.browser.page
        sending = page.get_by_role("heading", name="Sending your work")
        expect(page.locator("#editor .cm-content:visible").or_(sending)).to_be_visible()
        if not self.browser.code.is_visible():
            self.browser.network.mend()
            expect(self.browser.code).to_be_visible()
        path, text = page.evaluate(READ_EDITOR)
        assert text == self.seen[path]

    def types(self):
        browser, chance = self.browser, self.chance
        browser.press(chance.choice(sorted(self.seen)))
        browser.keys.press(chance.choice(["Control+End", "Control+Home", "ArrowDown", "End"]))
        browser.keys.type(chance.choice(["return owed", " # é😀", "total += 1 ", "f(x)"]))
        for key in chance.choices(["Backspace", "Control+z", "Space", "Delete"], k=chance.randrange(3)):
            browser.keys.press(key)
        self.look()

    def slows_the_link(self):
        network = self.browser.network
        network.request_delay, network.answer_delay = self.chance.choice([(2.5, 0), (0, 2.5), (0.5, 0.5)])

    def cuts_the_link(self):
        setattr(self.browser.network, self.chance.choice(["is_down", "loses_answers"]), True)

    def mends_the_link(self):
        self.browser.network.mend()

    def reloads(self):
        self.browser.page.reload()
        self.back_at_work()

    def opens_a_second_tab(self):
        old = self.browser.page
        self.browser.new_tab()
        self.browser.page.goto(old.url)
        self.back_at_work()
        if self.chance.random() < 0.5:
            old.close()

    def jumps_the_clock(self):
        seconds = self.chance.choice([-7200, -60, -3, 3, 60, 600, 7200])
        self.browser.page.evaluate(f"localStorage.clockError = {seconds * 1000}")
        if seconds > 600 or self.chance.random() < 0.5:
            self.reloads()

    def renews_the_link(self):
        """In the same browser all work is kept. In another, the candidate goes on from what the server has."""
        link, moves = renewed(self.site, self.session_id), self.chance.random() < 0.6
        if moves:
            self.browser, self.spare = self.spare, self.browser
        self.browser.network.mend()
        self.browser.new_tab()
        self.browser.carries_on(self.browser.address(link))
        expect(self.browser.code).to_be_visible()
        if moves:
            for path in self.seen:
                self.browser.press(path)
                self.look()
            self.spare.network.mend()
            self.spare.page.reload()
        self.back_at_work()
        self.wait_until_kept_for_outages()

    def submits(self):
        self.browser.submits()

    def runs_out_of_time(self):
        browser = self.browser
        browser.network.mend()
        with self.site.installation.db.write() as connection:
            soon = now() + timedelta(seconds=4)
            connection.execute(update(sessions).filter_by(id=self.session_id).values(deadline_at=soon))
        browser.page.reload()
        browser.page.wait_for_selector("[data-stage]:visible")
        if not browser.code.count():
            return
        self.chance.choice([self.slows_the_link, self.cuts_the_link, self.mends_the_link])()
        browser.code.evaluate("(code) => code.focus()")
        while browser.code.is_visible():
            browser.keys.type("z", delay=100)
        self.look()


DISTURBANCES = [
    *("slows_the_link", "cuts_the_link", "mends_the_link", "reloads", "reloads"),
    *("opens_a_second_tab", "jumps_the_clock", "renews_the_link"),
]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_tested_files_are_the_last_files_on_screen(site, new_browser, seed):
    session = RandomSession(site, new_browser, seed)
    for name in session.chance.choices(DISTURBANCES, k=5):
        print(name)
        session.types()
        getattr(session, name)()
    session.types()
    session.chance.choice([session.submits, session.submits, session.runs_out_of_time])()
    session.browser.network.mend()
    session.browser.is_done(site)

    result_of(site, session.session_id)
    result = site.admin.post(f"/api/sessions/{session.session_id}/score").json()
    with site.installation.db.read() as connection:
        tested = connection.scalars(select(hidden_runs.c.files_sha256).filter_by(session_id=session.session_id)).all()
    assert session.browser.files(site) == session.seen
    assert hashlib.sha256(msgspec.json.encode(session.seen, order="sorted")).hexdigest() in tested
    for path, file in result["files"].items():
        assert (file["replay"], file["sha256"]) == ("exact", hashlib.sha256(session.seen[path].encode()).hexdigest())
    assert set(result["integrity"]["flags"]) <= {"work_arrived_late"}
