"""The faults that recorders are known for, all provoked in one session of real VS Code."""

import json
import re
import subprocess
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from tests.support.editor import TIMEOUT_MS, controlling, text_by_origin
from tests.support.parts import eventually
from tests.support.server import serving

pytestmark = pytest.mark.timeout(900)

ASSISTANT = {
    "name": "assistant",
    "publisher": "example",
    "version": "1.0.0",
    "engines": {"vscode": "^1.97.0"},
    "categories": ["AI"],
    "activationEvents": ["*"],
    "contributes": {"commands": [{"command": "example.chatter", "title": "Chatter"}]},
}
LONG_NAME = "a_rather_long_name_for_the_total_of_all_the_word_counts_seen_so_far"
SETTINGS = {
    # One fault is a rename of a file with unsaved edits.
    "files.autoSave": "off",
    "editor.formatOnSave": True,
    "workbench.editor.useModal": "off",
    "editor.quickSuggestions": {"other": "off"},
}
SNIPPETS = {"guard": {"prefix": "guard", "body": ["if __name__ == '__main__':", "\traise SystemExit(main())"]}}
TASKS = {
    "version": "2.0.0",
    "tasks": [{"label": "check", "type": "shell", "command": "python fails.py", "problemMatcher": []}],
}
STARTERS = {
    "windows.py": "\ufeff# 😀 first\r\na = 1\r\nb = 2\r\n",
    "tools.py": f"{LONG_NAME} = 0\n",
    "closed.py": "kept = 'from the start'\n",
    "doomed.py": "gone = True\n",
    "pkg/inner.py": "inner = 1\n",
    "fails.py": "print(open('.env').read(), 'in the output')\nraise SystemExit(3)\n",
    "data.json": "{}",
    **dict.fromkeys(["formatted.py", "ghost.py", "moved.py", "stashed.py", "old_name.py"], ""),
    ".env": "DATABASE=PRIVATE-from-the-start\n",
    ".gitignore": "local/\n",
    "local/notes.txt": "PRIVATE notes\n",
    ".vscode/settings.json": json.dumps(SETTINGS),
    ".vscode/mine.code-snippets": json.dumps(SNIPPETS),
    ".vscode/tasks.json": json.dumps(TASKS),
}
WRITES_MUCH = """\
import pathlib
for folder in ("node_modules", "vendored"):
    for number in range(1500):
        pathlib.Path(folder, str(number)).mkdir(parents=True)
        pathlib.Path(folder, str(number), "index.js").write_text("module.exports = 1")
pathlib.Path("large.txt").write_text("PRIVATE and large\\n" * 100_000)
pathlib.Path("picture.png").write_bytes(b"PRIVATE\\0\\xff")
pathlib.Path("link.txt").symlink_to("../outside.txt")
"""


def uses_an_input_method(editor):
    editor.open("windows.py")
    chromium = editor.page.context.new_cdp_session(editor.page)
    editor.type("# ")
    for steps, committed in [(["に", "にほ", "にほんご"], "日本語"), (["´"], "é")]:
        for step in steps:
            chromium.send(
                "Input.imeSetComposition", {"text": step, "selectionStart": len(step), "selectionEnd": len(step)}
            )
        editor.keyboard.insert_text(committed)
    editor.keyboard.insert_text("🎉")
    editor.shows("# 日本語é🎉")
    for key in ("ArrowUp", "Home", "Shift+Alt+ArrowUp"):
        editor.keyboard.press(key)
    editor.type("my_")
    editor.keyboard.press("Escape")
    editor.save()


def takes_the_editors_help(editor):
    editor.open("tools.py")
    for prefix, label in [("print(a_rather", LONG_NAME), ("guard", "guard")]:
        editor.type(prefix)
        editor.keyboard.press("Control+Space")
        editor.page.locator(".suggest-widget.visible .monaco-list-row.focused", has_text=label[:20]).wait_for()
        editor.keyboard.press("Tab")
        editor.keyboard.press("End")
        editor.type("\n")
    editor.open("formatted.py")
    editor.type("total=first+second\n")
    editor.save()
    editor.open("ghost.py")
    editor.type("ghost = ")
    editor.page.locator(".ghost-text-decoration, .ghost-text").first.wait_for()
    editor.keyboard.press("Tab")
    editor.type("\n")
    editor.paste("x")


def moves_lines_about(editor):
    editor.open("moved.py")
    editor.type("mine = 'typed by hand'\n")
    editor.paste("theirs = 'found elsewhere'")
    for key in ("Alt+ArrowUp", "ArrowDown", "Home", "Shift+End", "Control+C", "End", "Enter", "Control+V"):
        editor.keyboard.press(key)
    editor.shows("hand'mine")
    editor.save()


def works_in_a_new_tab_and_renames(editor, workspace):
    editor.command("File: New Untitled Text File")
    editor.page.locator('.monaco-editor.focused[data-uri^="untitled"]').wait_for()
    editor.type("scratch = 'typed before it had a name'")
    editor.keyboard.press("Control+S")
    dialog = editor.page.locator(".quick-input-box input")
    expect(dialog).to_have_value(re.compile("typed before"), timeout=TIMEOUT_MS)

    def saved_as():
        # The dialog ignores Enter while it is reading a folder.
        with suppress(PlaywrightTimeout):
            dialog.fill(str(workspace / "scratch.py"), timeout=2000)
            dialog.press("Enter", timeout=2000)
            dialog.wait_for(state="hidden", timeout=5000)
        return (workspace / "scratch.py").exists()

    eventually(saved_as, 120)
    editor.page.locator('.monaco-editor[data-uri$="/scratch.py"]').wait_for()

    editor.open("old_name.py")
    editor.type("unsaved = 'when it was renamed'")
    editor.command("File: Reveal Active File in Explorer View")
    editor.page.locator(".explorer-folders-view .monaco-list:focus").wait_for()
    editor.keyboard.press("F2")
    editor.page.locator(".explorer-item input").fill("new_name.py")
    editor.keyboard.press("Enter")
    editor.page.locator('.monaco-editor[data-uri$="/new_name.py"]').wait_for()
    editor.command("File: Save All Files")
    eventually(lambda: "renamed" in (workspace / "new_name.py").read_text())


def uses_git_and_the_shell(editor):
    editor.open("stashed.py")
    editor.type("stashed = 'and then brought back'\n")
    editor.save()
    editor.run("git stash -q -- stashed.py")
    editor.run("git stash pop -q; git checkout -qb other; git commit -qam work")
    editor.run("git checkout -q main")
    editor.run("git checkout -q other")
    editor.run("echo 'added = 1' >> closed.py; mv pkg lib; rm doomed.py")
    editor.run("echo again=1 > doomed.py; python ../much.py")
    editor.run("API_TOKEN=PRIVATE-on-the-line python fails.py")
    editor.run("cat local/notes.txt")


def types_where_it_is_not_work(editor, controller):
    editor.pick("F1", "task check", "check")
    eventually(lambda: any(e["payload"]["command"] == "python fails.py" for e in controller.spooled("ide.task.ended")))
    editor.command("Chatter")
    editor.page.get_by_text("PRIVATE output pane").wait_for()
    editor.open(".env")
    editor.page.get_by_text("Workprint: recording (not this file)").wait_for()
    editor.type("MORE=PRIVATE-typed")
    editor.keyboard.press("Control+C")
    editor.command("Preferences: Open User Settings (JSON)")
    editor.page.locator('.monaco-editor.focused[data-uri$="/settings.json"]').wait_for()
    editor.keyboard.press("Control+End")
    editor.type(" // PRIVATE")
    editor.open("closed.py")
    editor.command("Git: Open Changes")
    editor.page.locator(".monaco-diff-editor").wait_for()
    editor.keyboard.press("Control+Shift+G")
    editor.page.locator(".scm-editor .monaco-editor").click()
    editor.type("PRIVATE message")
    editor.open("data.json")
    editor.type("]")
    eventually(lambda: controller.spooled("ide.diagnostics.changed"), 120)


@pytest.fixture(scope="module")
def session(chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("session")
    workspace = folder / "work"
    for path, text in {**STARTERS, "../much.py": WRITES_MUCH, "../outside.txt": "PRIVATE"}.items():
        (workspace / path).parent.mkdir(parents=True, exist_ok=True)
        (workspace / path).write_bytes(text.encode())
    setup = (
        "git init -qb main; git config user.name T; git config user.email t@example.com; git add .; git commit -qm 1"
    )
    subprocess.run(setup, shell=True, cwd=workspace, check=True)

    with (
        serving(folder) as server,
        chromium.new_context(viewport={"width": 1400, "height": 900}) as context,
        controlling(context, server, folder) as controller,
    ):
        controller.start(workspace)
        controller.install(ASSISTANT, Path(__file__).with_name("assistant.js").read_text())
        editor = controller.open_editor()
        uses_an_input_method(editor)
        takes_the_editors_help(editor)
        moves_lines_about(editor)
        works_in_a_new_tab_and_renames(editor, workspace)
        uses_git_and_the_shell(editor)
        types_where_it_is_not_work(editor, controller)
        result, events = controller.end(), controller.events()

    def payloads(event_type, path=None):
        about = [event for event in events if path is None or event["artifact_ref"] == f"file:{path}"]
        return [event["payload"] for event in about if event["event_type"] == event_type]

    return SimpleNamespace(
        workspace=workspace,
        result=result,
        events=events,
        payloads=payloads,
        origins=lambda path: text_by_origin(result, workspace, path),
        sources=lambda path: {one["change_source"] for one in payloads("ide.document.changed", path)},
    )


def test_the_record_ends_as_the_files_on_disk_and_is_clean(session):
    untouched = {"fails.py", ".gitignore"}
    assert session.result["files"].keys() - untouched == {
        *("windows.py", "tools.py", "closed.py", "doomed.py", "lib/inner.py", "data.json", "formatted.py"),
        *("ghost.py", "moved.py", "stashed.py", "new_name.py", "scratch.py"),
    }
    assert all(session.origins(path) for path in session.result["files"].keys() - untouched)
    assert session.result["integrity"]["findings"] == []


def test_panes_diffs_settings_commit_boxes_secrets_and_large_files_stay_out(session):
    assert [event for event in session.events if "PRIVATE" in json.dumps(event)] == []
    assert not [event for event in session.events if event["artifact_ref"].startswith(("file:node_", "file:vendored"))]
    assert session.payloads("ide.workspace.opened")[0]["files"].keys().isdisjoint({".env", "local/notes.txt"})


def test_input_methods_emoji_crlf_a_byte_order_mark_and_two_cursors_are_typing(session):
    assert (
        session.workspace / "windows.py"
    ).read_bytes().decode() == "\ufeff# 😀 first\r\nmy_a = 1\r\nmy_b = 2\r\n# 日本語é🎉"
    assert session.origins("windows.py") == {"starter": STARTERS["windows.py"][1:], "typed": "my_my_# 日本語é🎉"}
    assert "paste" not in session.sources("windows.py")


def test_a_long_completion_a_snippet_and_a_closed_bracket_are_no_paste(session):
    origins = session.origins("tools.py")
    assert origins.keys() == {"starter", "typed", "tool"}
    assert "of_all_the_word_counts" in origins["tool"] and "SystemExit" in origins["tool"]
    assert session.sources("tools.py") - {"disk"} == {"typing", "completion"}


def test_a_formatter_does_not_take_over_a_line(session):
    assert (session.workspace / "formatted.py").read_text().startswith("total = first")
    assert "".join(session.origins("formatted.py")["typed"].split()) == "total=first+second"
    assert "format" in session.sources("formatted.py")
    assert session.payloads("ide.command.executed", "formatted.py") == [{"command_id": "editor.action.formatDocument"}]


def test_an_unseen_assistants_ghost_text_is_external_and_the_assistant_is_named(session):
    assert session.origins("ghost.py")["external/applied"].strip() == "sorted(words, key=len)"
    assert session.payloads("ide.extensions.active")[-1] == {"extensions": ["example.assistant"]}


def test_one_pasted_letter_is_a_paste(session):
    assert session.payloads("ide.clipboard.paste", "ghost.py") == [{"pasted_text": "x", "pasted_chars": 1}]


def test_moved_and_copied_lines_keep_their_origins(session):
    origins = session.origins("moved.py")
    assert origins["external/pasted"].strip() == "theirs = 'found elsewhere'"
    assert origins["typed"].count("typed by hand") == 2
    assert session.payloads("ide.clipboard.copy") == [{"selected_text": "mine = 'typed by hand'"}]


@pytest.mark.parametrize("path", ["scratch.py", "new_name.py", "stashed.py"])
def test_typed_text_stays_typed_through_save_as_a_rename_and_git(session, path):
    assert session.origins(path).keys() <= {"typed", "tool"}
    assert len(session.origins(path)["typed"]) > 25


def test_the_shell_writes_moves_deletes_and_recreates_closed_files(session):
    origins = session.origins("closed.py")
    assert origins.pop("starter") == STARTERS["closed.py"]
    assert [(origin.split("/")[0], text) for origin, text in origins.items()] == [("external", "added = 1\n")]
    assert session.origins("lib/inner.py") == {"starter": "inner = 1\n"}
    assert session.payloads("ide.file.deleted", "doomed.py") == [{}]
    assert session.origins("doomed.py").keys().isdisjoint({"starter", "typed"})


def test_commands_and_tasks_are_reported_once_with_their_exit_codes(session):
    runs = [run for run in session.payloads("ide.task.ended") if "fails.py" in run["command"]]
    assert [(run["command"], run["task_type"], run["exit_code"]) for run in runs] == [
        ("API_TOKEN=[secret] python fails.py", "run", 3),
        ("python fails.py", "run", 3),
    ]
    assert runs[0]["output"] == "DATABASE=[secret]\n in the output"
    assert len(session.payloads("ide.task.started")) == len(session.payloads("ide.task.ended"))


def test_problems_and_focus_are_reported(session):
    assert session.payloads("ide.diagnostics.changed", "data.json")[0] == {"errors": 1, "warnings": 0}
    assert session.payloads("ide.focus.changed")[0] == {"focused": True}
