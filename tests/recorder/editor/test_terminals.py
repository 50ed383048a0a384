"""Terminals with and without shell integration, in real VS Code."""

from playwright.sync_api import expect

from tests.support.editor import TIMEOUT_MS, controlling
from tests.support.parts import eventually


def test_a_terminal_whose_commands_cannot_be_seen_is_reported_once_and_the_candidate_is_told(
    page, own_server, tmp_path
):
    def open_sh():
        count = editor.page.locator(".terminal-wrapper").count()
        editor.page.get_by_role("button", name="Launch Profile...").click()
        editor.page.get_by_role("menuitem", name="sh", exact=True).first.click(delay=300)
        expect(editor.page.locator(".terminal-wrapper")).to_have_count(count + 1, timeout=TIMEOUT_MS)

    workspace = tmp_path / "work"
    (workspace / ".vscode").mkdir(parents=True)
    (workspace / ".vscode/settings.json").write_text('{"terminal.integrated.profiles.linux": {"sh": {"path": "sh"}}}')
    with controlling(page.context, own_server, tmp_path) as controller:
        controller.start(workspace)
        editor = controller.open_editor()
        # Stock Windows PowerShell runs no script without this, not even that of the shell integration.
        assert editor.run('test "$PSEXECUTIONPOLICYPREFERENCE" = RemoteSigned')["exit_code"] == 0
        # A terminal that is taken over by a reloaded window is still seen.
        assert editor.reload().run("false")["exit_code"] == 1

        editor.page.set_default_timeout(30000)
        open_sh()
        open_sh()
        editor.page.locator(".terminal-wrapper.active .xterm-helper-textarea").last.focus()
        editor.keyboard.type("true\n")
        editor.page.locator(".notifications-toasts").get_by_text(
            "cannot see what you run in this terminal (sh)"
        ).wait_for()
        editor.keyboard.type("touch second\n")
        eventually((workspace / "second").exists)
        controller.end()

        assert [event["payload"] for event in controller.events("ide.terminal.unobserved")] == [{"shell": "sh"}]
