"""Code that is drafted in a notebook and then moved to a file, in real VS Code."""

import json

import pytest

from tests.support.editor import controlling, text_by_origin
from tests.support.server import serving

pytestmark = pytest.mark.timeout(600)

CELL = {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": [], "source": ["# draft\n"]}
NOTEBOOK = json.dumps({"cells": [CELL], "metadata": {}, "nbformat": 4, "nbformat_minor": 2})
TYPED = "total = first_reading + second_reading + third_reading"
PASTED = "largest = max(reading.amount for reading in readings)"


def enter_cell(editor, notebook):
    # Quick Open does not list what git ignores.
    editor.page.get_by_role("treeitem", name=notebook).click()
    cell = editor.page.locator(f'.monaco-editor[data-uri*="/{notebook}#"]:visible', has_text="draft")
    cell.click(timeout=30_000)
    editor.keyboard.press("Control+End")
    return cell


def test_a_cell_keeps_its_origin_in_a_file_and_an_ignored_notebook_is_not_recorded(chromium, tmp_path):
    workspace = tmp_path / "work"
    workspace.mkdir()
    files = {"main.py": "", "scratch.ipynb": NOTEBOOK, "own.ipynb": NOTEBOOK, ".gitignore": "own.ipynb\n"}
    for name, text in files.items():
        (workspace / name).write_text(text)

    with (
        serving(tmp_path) as server,
        chromium.new_context(viewport={"width": 1400, "height": 900}) as context,
        controlling(context, server, tmp_path) as controller,
    ):
        controller.start(workspace)
        editor = controller.open_editor()
        enter_cell(editor, "own.ipynb")
        editor.type("PRIVATE")
        cell = enter_cell(editor, "scratch.ipynb")
        editor.type(f"{TYPED}\n")
        editor.page.evaluate("text => navigator.clipboard.writeText(text)", PASTED)
        editor.keyboard.press("Control+V")
        cell.get_by_text("largest").wait_for()
        editor.keyboard.press("Control+A")
        editor.keyboard.press("Control+C")
        editor.open("main.py")
        editor.keyboard.press("Control+V")
        editor.shows(PASTED)
        editor.save()
        result, events = controller.end(), controller.events()

    origins = text_by_origin(result, workspace, "main.py")
    assert TYPED in origins["typed"]
    assert PASTED in origins["external/pasted"]
    assert [path for path in result["files"] if "own" in path] == []
    assert "own.ipynb.cell" not in json.dumps(events)
    assert result["integrity"]["verdict"] == "clean"
