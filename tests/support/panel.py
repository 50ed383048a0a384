"""Drives the AI panel in real VS Code."""

from playwright.sync_api import expect

from tests.support.editor import TIMEOUT_MS


class Panel:
    def __init__(self, editor):
        editor.command("Workprint: Open AI Assist")
        self.frame = editor.page.frame_locator("iframe.webview").frame_locator("#active-frame")
        self.question = self.frame.get_by_label("Your question")

    def ask(self, words, wait=True):
        self.question.fill(words)
        self.question.press("Enter")
        self.shows(words)
        if wait:
            expect(self.frame.locator(".answer").last).to_have_attribute("aria-busy", "false", timeout=TIMEOUT_MS)

    def press(self, name):
        """The newest button of that name."""
        self.frame.get_by_role("button", name=name, exact=True).last.click()

    def shows(self, text):
        expect(self.frame.locator(".assist")).to_contain_text(text, timeout=TIMEOUT_MS)
