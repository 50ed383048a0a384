"""The AI panel and the real agents, in real VS Code, from the first question to the result."""

from pathlib import Path

from playwright.sync_api import expect

from tests.support.agents import CODEX, is_main_request, offline, script_call
from tests.support.editor import TIMEOUT_MS, controlling, text_by_origin
from tests.support.panel import Panel
from tests.support.parts import eventually, program
from tests.support.server import serving
from tests.support.upstream import Call, Reply, scripted_upstream

APPLIED = "def median(values):\n    ordered = sorted(values)\n    return ordered[len(ordered) // 2]\n"
WRITTEN = "def spread(values):\n    lowest, highest = min(values), max(values)\n    return highest - lowest\n"
THROUGH_SHELL = (
    "from spread import spread\n\nassert spread([3, 9, 4]) == 6, 'the widest difference'\nprint('spread is right')\n"
)
PATCHED = """\
def commonest(values):
    tally = {value: values.count(value) for value in values}
    return max(tally, key=tally.get)
"""
MARKUP = "<img src=x onerror=alert(1)> ![pixel](http://127.0.0.1:9/pixel.png)"


def asks_the_panel(editor, upstream, workspace):
    editor.open("main.py")
    panel = Panel(editor)
    panel.shows("Include main.py")
    slow = Reply(f"Sort, then take the **middle**. {MARKUP}\n\n```python\n{APPLIED}```\n", pause_after="sorted")
    upstream.script(Reply("Slow down.", status=429), slow)
    panel.ask("write a median function")
    panel.shows("The AI is busy.")
    panel.press("Try again")
    panel.shows("ordered = sorted(values)")
    slow.resume.set()
    panel.press("Apply")
    editor.shows("return ordered")
    editor.save()
    panel.shows(MARKUP)
    expect(panel.frame.locator("img, a")).to_have_count(0)
    system, question = upstream.requests[-1].body["messages"]
    assert "# Statistics" in system["content"]
    assert question == {"role": "user", "content": "write a median function"}

    editor.open(".env")
    expect(panel.frame.get_by_role("checkbox")).to_be_hidden(timeout=TIMEOUT_MS)
    endless = Reply("It sorts first.\nThen it never ends.\n", pause_after="sorts")
    upstream.script(endless)
    panel.ask("why does it sort?", wait=False)
    panel.shows("It sorts first.")
    panel.press("Stop")
    panel.shows("Stopped.")
    assert "hunter2" not in str(upstream.requests[-1].body)
    panel.press("Apply")
    panel.shows("Open one of the task's files first")
    assert (workspace / ".env").read_text() == "PASSWORD=hunter2-hunter2\n"


def runs_claude_code(editor, upstream, workspace):
    through_shell = f"cat > check.py <<'EOF'\n{THROUGH_SHELL}EOF\npython3 check.py"
    upstream.script(
        Reply("I will write it.", [Call("Write", {"file_path": str(workspace / "spread.py"), "content": WRITTEN})]),
        Reply("", [Call("Bash", {"command": through_shell})]),
        "It works.",
        when=is_main_request,
    )
    assert editor.run("claude -p 'add spread and check it' --allowedTools Write,Bash")["exit_code"] == 0


def runs_codex(editor, upstream):
    patch = "*** Begin Patch\n*** Add File: commonest.py\n" + "".join(f"+{line}\n" for line in PATCHED.splitlines())
    upstream.script(
        Reply("", [script_call("apply_patch", f"{patch}*** End Patch")]),
        Reply("", [script_call("exec_command", {"cmd": "python3 commonest.py"})]),
        "Added.",
        when=is_main_request,
    )
    assert editor.run(f"codex {' '.join(CODEX)} 'add commonest'")["exit_code"] == 0


def test_the_panel_claude_code_and_codex_each_write_code_that_is_traced_to_them(page, tmp_path):
    workspace = tmp_path / "Zoë's work"
    workspace.mkdir()
    (workspace / "main.py").write_text("# Statistics\n")
    (workspace / ".env").write_text("PASSWORD=hunter2-hunter2\n")
    with scripted_upstream() as upstream, serving(tmp_path, **upstream.settings()) as server:
        upstream.models = ["gpt-6.3-astra", "claude-opus-5-6"]
        with controlling(page.context, server, tmp_path, env=offline(upstream)) as controller:
            # The person's own key and address, which the session must neither use nor change.
            with (controller.home / ".bashrc").open("a") as start_up:
                start_up.write(f"PATH={Path(program('claude')).parent}:$PATH\n")
                start_up.write(f"export ANTHROPIC_API_KEY=own ANTHROPIC_BASE_URL={upstream.url}\n")
            controller.start(workspace)
            editor = controller.open_editor()
            asks_the_panel(editor, upstream, workspace)
            runs_claude_code(editor, upstream, workspace)
            runs_codex(editor, upstream)
            result = controller.end()

            prompts = [event["payload"]["prompt_text"] for event in controller.events("ai.prompt")]
            assert prompts == [
                "write a median function",
                "why does it sort?",
                "add spread and check it",
                "add commonest",
            ]
            assert len(result["prompts"]) == 4
            assert controller.events("ai.response")[1]["payload"]["partial"]
            assert text_by_origin(result, workspace, "main.py") == {"starter": "# Statistics\n", "ai/applied": APPLIED}
            for path, text in {"spread.py": WRITTEN, "check.py": THROUGH_SHELL, "commonest.py": PATCHED}.items():
                assert text_by_origin(result, workspace, path) == {"ai/agent": text}
            runs = [event["payload"] for event in controller.events("ai.tool_result")]
            assert [(run["task_type"], run["exit_code"], run["output"]) for run in runs] == [
                ("run", 0, "spread is right"),
                ("run", 0, ""),
            ]
            assert (result["integrity"]["verdict"], result["integrity"]["flags"]) == ("clean", [])
            assert not {".claude", ".claude.json", ".codex"} & {path.name for path in controller.home.iterdir()}
            eventually(lambda: not list(server.settings.data.glob("live/*/agents")))
