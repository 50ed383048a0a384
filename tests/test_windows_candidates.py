"""Faults that a stock Windows machine brings out, where they can be provoked on any machine."""

import mimetypes
import re
import tomllib
from pathlib import Path

import pytest
from litestar import Litestar
from litestar.testing import TestClient

import workprint
from workprint.console.routes.static import static_file
from workprint.contract.manifests import Manifest
from workprint.recorder.controller.page import controller_page
from workprint.recorder.controller.view import task_html


def test_static_files_keep_their_types_whatever_the_registry_says(monkeypatch):
    mimetypes.init()
    for ending in (".js", ".css", ".html", ".svg"):
        monkeypatch.setitem(mimetypes.types_map, ending, "text/plain")
    assert mimetypes.guess_type("controller.js")[0] == "text/plain"

    controller = TestClient(controller_page(None, 80, "secret"), base_url="http://127.0.0.1:80")
    controller.headers["Host"] = "127.0.0.1:80"
    answers = [controller.get(f"/secret/{name}") for name in ("", "controller.js", "controller.css", "icon.svg")]
    answers.append(TestClient(Litestar([static_file])).get("/static/js/page.js"))
    assert [answer.headers["Content-Type"].partition(";")[0] for answer in answers] == [
        "text/html",
        "text/javascript",
        "text/css",
        "image/svg+xml",
        "text/javascript",
    ]


@pytest.mark.parametrize(
    ("platform", "installed", "python"),
    [("win32", "py", "py"), ("win32", "python", "python"), ("linux", "py", "python3")],
)
def test_a_tasks_commands_name_the_python_of_this_machine(tmp_path, monkeypatch, platform, installed, python):
    (tmp_path / installed).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    statement = "Run `cat a.csv | python3 usage.py`. Keep `#!/usr/bin/python3 -u`, as python3 is needed."
    shown = task_html(Manifest("id", "Name", statement, "python", [], [], []), "python3 -m unittest", platform)
    assert f"<code>cat a.csv | {python} usage.py</code>" in shown
    assert f"<code>{python} -m unittest" in shown
    assert "#!/usr/bin/python3 -u</code>, as python3 is needed" in shown


@pytest.mark.parametrize(
    "task", sorted(Path(workprint.__file__).parent.glob("tasks/shipped/*/")), ids=lambda task: task.name
)
def test_a_shipped_task_shows_no_command_that_windows_powershell_refuses(task):
    command = tomllib.loads((task / "task.toml").read_text())["test_command"]
    examples = re.findall(r"^\$ (.*)", (task / "statement.md").read_text(), re.MULTILINE)
    # It has no input redirection, no && or ||, and no NAME=value before a command.
    assert [line for line in (command, *examples) if re.search(r"<|&&|\|\||^\w+=", line)] == []
