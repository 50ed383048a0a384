"""The AI panel in real VS Code: which file it replaces, what it never sends, and what outlasts a restart."""

import json
import signal

from playwright.sync_api import expect

from tests.support.editor import TIMEOUT_MS, controlling, text_by_origin
from tests.support.panel import Panel
from tests.support.server import serving
from tests.support.upstream import Reply, scripted_upstream

MEDIAN = "def median(values):\n    ordered = sorted(values)\n    return ordered[len(ordered) // 2]\n"
SPREAD = "def spread(values):\n    lowest, highest = min(values), max(values)\n    return highest - lowest\n"
FILES = {
    "main.py": "# Statistics\n",
    "other.py": "# Other\n",
    ".gitignore": "local.py\n",
    "local.py": "TOKEN = 'hunter2'\n",
    "deploy.pem": "hunter2\n",
}


def test_the_chat_outlasts_a_restart_and_still_knows_its_file(page, tmp_path):
    workspace = tmp_path / "work"
    workspace.mkdir()
    for path, text in FILES.items():
        (workspace / path).write_text(text)
    with (
        scripted_upstream() as upstream,
        serving(tmp_path, **upstream.settings("openai")) as server,
        controlling(page.context, server, tmp_path) as controller,
    ):
        controller.start(workspace)
        editor = controller.open_editor()
        editor.open("main.py")
        panel = Panel(editor)
        panel.shows("Include main.py")
        upstream.script(f"```python\n{MEDIAN}```\n\n```python spread.py\n{SPREAD}```")
        panel.ask("write both")
        for secret in ("local.py", "deploy.pem"):
            # Quick Open does not list an ignored file.
            editor.page.get_by_role("treeitem", name=secret).dblclick()
            editor.shows("hunter2")
            editor.keyboard.press("Control+A")
            panel.ask(f"what is in {secret}?")
            assert "hunter2" not in json.dumps(upstream.requests[-1].body)
        slow = Reply("It sorts first.\nThen it picks.\n", pause_after="sorts")
        upstream.script(slow)
        panel.ask("why sort?", wait=False)
        panel.shows("It sorts first.")
        panel.question.fill("and the mode")
        (workspace / "main.py").rename(workspace / "stats.py")
        editor.open("other.py")

        editor.page.close()
        controller.process.send_signal(signal.SIGINT)
        controller.process.wait(120)
        slow.resume.set()
        controller.launch()
        controller.button("Resume Session").click()
        editor = controller.open_editor()
        editor.open("other.py")
        panel = Panel(editor)
        panel.shows("It sorts first.")
        panel.shows("The answer was cut short")
        expect(panel.question).to_have_value("and the mode")

        for number, (path, confirm) in enumerate({"stats.py": "Replace", "spread.py": "Create"}.items()):
            panel.frame.locator("figure").nth(number).get_by_role("button", name="Replace file").dblclick()
            expect(panel.frame.get_by_role("dialog").get_by_role("combobox")).to_have_value(path, timeout=TIMEOUT_MS)
            panel.frame.get_by_role("button", name=confirm, exact=True).dblclick()
            editor.shows(["return ordered", "return highest"][number])
        result = controller.end()

        assert text_by_origin(result, workspace, "stats.py") == {"ai/applied": MEDIAN}
        assert text_by_origin(result, workspace, "spread.py") == {"ai/applied": SPREAD}
        assert (workspace / "other.py").read_text() == FILES["other.py"]
        assert len(controller.events("ide.ai.accepted")) == 2
        assert not list(server.settings.data.glob("live/*/editor/chat.json"))
