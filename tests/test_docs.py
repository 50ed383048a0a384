"""The manual is held to the product.

A block marked `sh` is run. One marked `text` needs something from outside, such as a VM or a model, so its commands
are only checked against the CLI, as are those in running text. The README's are run in test_installing.py.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from tests.support.parts import free_port
from tests.support.repositories import fixed_repository
from tests.support.server import workprint
from workprint.cli.main import build_cli
from workprint.contract.settings import PREFIX, Settings
from workprint.recorder.controller.autopilot import Autopilot
from workprint.synthetic.builder import SessionBuilder

ROOT = Path(__file__).parents[1]
PAGES = {str(path.relative_to(ROOT)): path.read_text() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
MANUAL = "\n".join(PAGES.values())
CLI = typer.main.get_command(build_cli())


def commands(group=CLI, name="workprint"):
    for word, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} {word}")
        else:
            yield f"{name} {word}", command


def test_every_command_and_setting_is_documented():
    names = [name for name, _ in commands()]
    names += [PREFIX + field.upper() for field in Settings.__struct_fields__]
    names += [f"ASSESSMENT_{field.upper()}" for field in Autopilot.__struct_fields__]
    assert [name for name in names if not re.search(rf"{name}(?![\w-])", MANUAL)] == []


def test_every_command_option_and_setting_that_the_manual_names_exists():
    calls = re.findall(r"(?:^|`|\$\()workprint ([a-z][^`\n)#]*)", MANUAL.replace("\\\n", " "), re.MULTILINE)
    assert len(calls) > 50
    for call in calls:
        command, words = CLI, call.partition(" -- ")[0].split()
        while words and hasattr(command, "commands"):
            assert words[0] in command.commands, call
            command = command.commands[words.pop(0)]
        options = {name for each in command.params for name in (*each.opts, *each.secondary_opts)} | {"--help"}
        assert {word for word in words if word.startswith("--")} <= options, call
    settings = {PREFIX + field.upper() for field in Settings.__struct_fields__}
    # The server sets WORKPRINT_JUNIT for hidden tests, and does not read it.
    assert set(re.findall(rf"{PREFIX}[A-Z_]*[A-Z]\b", MANUAL)) <= settings | {"WORKPRINT_JUNIT"}


@pytest.mark.parametrize("page", sorted(PAGES))
def test_each_link_leads_to_a_page_and_heading_and_the_readme_lists_the_page(page):
    for target, _, heading in re.findall(r"\]\((?!https?:)([^)#]*)(#([^)]*))?\)", PAGES[page]):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE) if heading else []
        assert not heading or heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
    assert not page.startswith("docs") or f"({page})" in PAGES["README.md"]


def blocks(page):
    return "\n".join(re.findall(r"^```sh\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL))


# A full qualification takes minutes, so the same commands run with few samples, which are then held to the median.
SHORTENED = {
    "--samples 60": "--samples 5",
    "ocr-run --reviewer": "ocr-run --samples 5 --percentile 50 --set first_token=9000 --set final_token=9000 "
    "--set action=9000 --reviewer",
}


@pytest.mark.parametrize("page", [page for page in sorted(PAGES) if page != "README.md" and blocks(page)])
@pytest.mark.slow
def test_a_pages_commands_run(page, tmp_path, request):
    script = blocks(page).replace("4500", str(free_port()))
    environment = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    builder = SessionBuilder().types("print('a session file')\n").saves()
    (tmp_path / "session.json").write_text(json.dumps(builder.session_file()))
    if "$TOKEN" in script:
        server = request.getfixturevalue("own_server")
        script = script.replace("http://127.0.0.1:4010", server.url)
        environment |= {"TOKEN": server.token, "ID": server.scored(lambda session: session.types("x = 1\n"))}
    if "from-git" in script:
        fixed_repository(tmp_path / "my-project")
    if "workprint backup" in script:
        workprint("import", tmp_path / "session.json")
    if re.search("workprint (capture|assist)", script):
        request.getfixturevalue("display")
    for long, short in SHORTENED.items():
        script = script.replace(long, short)
    try:
        done = subprocess.run(
            ["bash", "-euxc", script], cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
        )
    finally:
        workprint("stop")
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
