"""What real VS Code reports of commands, as the recorder keeps it and the server reads it."""

from tests.support.editor import controlling
from tests.support.parts import eventually
from workprint.languages.reports import read_test_run

TEST = 'require("node:test")("runs", () => {});\n'


def test_private_output_is_dropped_and_a_quit_watcher_is_read_as_passed(page, own_server, tmp_path):
    workspace = tmp_path / "work"
    workspace.mkdir()
    (workspace / "main.test.js").write_text(TEST)
    (tmp_path / "notes.txt").write_text("a private note\n")
    with controlling(page.context, own_server, tmp_path) as controller:
        controller.start(workspace)
        editor = controller.open_editor()
        beside_cat = editor.run("cat ../notes.txt; node --test")
        assert (beside_cat["task_type"], beside_cat["exit_code"], beside_cat.get("output")) == ("test", 0, None)

        editor.run("node --test --test-reporter=spec --watch | tee ../report", wait=False)
        eventually(lambda: (tmp_path / "report").exists() and "duration_ms" in (tmp_path / "report").read_text())
        editor.keyboard.press("Control+C")
        (ended,) = eventually(lambda: controller.spooled("ide.task.ended")[1:])
        watcher = ended["payload"]
        assert watcher["exit_code"] != 0
        assert read_test_run(watcher["command"], watcher["exit_code"], watcher["output"]) == "passed"
        assert "a private note" not in str(controller.spooled())
