"""A candidate at the browser workspace."""

from playwright.sync_api import expect

from tests.support.hiring import result_of

expect.set_options(timeout=60_000)


def solves(candidate):
    candidate.goes_to_the_end()
    for key in ("ArrowLeft", "Backspace"):
        candidate.keys.press(key)
    candidate.keys.type("a + b")


def assert_sound(result):
    assert (result["integrity"]["verdict"], result["integrity"]["flags"]) == ("clean", [])
    assert {file["replay"] for file in result["files"].values()} == {"exact"}


class Candidate:
    def __init__(self, page):
        self.page = page
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda message: "Content Security" in message.text and self.errors.append(message.text))
        self.code = page.locator("#editor .cm-content")
        self.keys = page.keyboard

    @property
    def session_id(self):
        return self.page.url.partition("?session=")[2].partition("#")[0]

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def starts(self, link, button="Start the task and the clock"):
        self.page.goto(link)
        self.page.get_by_label("I have read this").check()
        self.press(button)
        expect(self.code).to_be_attached()
        return self

    def carries_on(self, link):
        self.page.goto(link)
        self.press("Carry on")
        self.page.wait_for_url("**/workspace?*")
        return self

    def goes_to_the_end(self):
        self.code.click()
        self.keys.press("Control+End")

    def pastes(self, text):
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.keys.press("Control+v")

    def asks(self, question):
        self.page.get_by_label("Your question").fill(question)
        self.press("Send")

    def runs_the_tests(self, verdict):
        self.press("Run Tests")
        expect(self.page.locator("#verdict")).to_have_text(verdict)

    def submits(self):
        self.press("Submit")
        self.press("Submit now")

    def is_done(self, server):
        """Waits for the last page, and gives the session's result."""
        expect(self.page.get_by_role("heading", name="Your work has arrived")).to_be_visible()
        assert self.errors == [], self.errors
        return result_of(server, self.session_id)

    def files(self, server):
        """As the server replays them."""
        return server.admin.get(f"/api/sessions/{self.session_id}/own-record").json()["files"]
