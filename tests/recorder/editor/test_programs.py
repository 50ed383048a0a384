"""Finding and launching desktop editors, which cannot be installed where the tests run."""

import json
import sys
from contextlib import closing

import psutil
import pytest

from tests.support.hiring import invite
from tests.support.parts import eventually
from tests.support.recordings import new_recording
from workprint.contract.errors import NotFound
from workprint.contract.settings import Settings
from workprint.recorder.controller.controller import Controller
from workprint.recorder.controller.invitee import Invitee
from workprint.recorder.controller.view import Start
from workprint.recorder.editor.manager import EditorManager
from workprint.recorder.editor.programs import find_editor


def installed(folder, *paths, script=""):
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(script)
        (folder / path).chmod(0o755)
    return folder / paths[0]


def test_on_windows_code_exe_comes_first_and_never_its_script(tmp_path):
    portable = installed(tmp_path, "VS/Code.exe", "VS/bin/code.cmd", "VS/bin/code-server")
    environment = {"PATH": str(tmp_path / "VS/bin"), "LOCALAPPDATA": str(tmp_path)}
    assert find_editor(None, environment, "win32") == portable
    own = installed(tmp_path, "Programs/Microsoft VS Code/Code.exe")
    assert find_editor(None, environment, "win32") == own


def test_vscodium_comes_before_code_server_and_a_remote_terminals_code_is_no_editor(tmp_path):
    codium = installed(tmp_path, "bin/codium", "bin/code-server", "remote-cli/code")
    assert find_editor(None, {"PATH": f"{tmp_path}/remote-cli:{tmp_path}/bin"}, "linux") == codium


def with_product(folder, **product):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "product.json").write_text(json.dumps({"applicationName": "code", "nameShort": "Code"} | product))


CURSOR = {"applicationName": "cursor", "nameShort": "Cursor"}
MAC = "Editor.app/Contents/Resources/app"


@pytest.mark.parametrize(
    ("platform", "files", "resources", "product", "reason"),
    [
        ("linux", ["VS/bin/code", "VS/Code.exe"], "VS/resources/app", {"target": "user"}, "from WSL"),
        ("linux", ["VS/resources/app/bin/code"], "VS/resources/app", CURSOR, "starts Cursor"),
        ("darwin", [f"{MAC}/bin/code"], MAC, CURSOR, "starts Cursor"),
        ("linux", ["VS/bin/code", "VS/data/argv.json"], "VS/resources/app", {}, "portable"),
        ("darwin", [f"{MAC}/bin/code", "code-portable-data/argv.json"], MAC, {}, "portable"),
        ("win32", ["VS/Code.exe", "VS/data/argv.json"], "VS/resources/app", {}, "portable"),
        ("win32", ["VS/Code.exe", "VS/data/argv.json"], "VS/0a1b2c3d4e/resources/app", {}, "portable"),
    ],
)
def test_a_program_that_only_looks_like_a_managed_editor_is_refused_with_the_reason(
    tmp_path, platform, files, resources, product, reason
):
    program = installed(tmp_path, *files)
    with_product(tmp_path / resources, **product)
    (tmp_path / "links").mkdir()
    (tmp_path / "links/code").symlink_to(program)
    installed(tmp_path, "VS/bin/code.cmd")
    environment = {"PATH": str(tmp_path / ("VS/bin" if platform == "win32" else "links")), "HOME": str(tmp_path)}
    for chosen in (None, str(program)):
        with pytest.raises(NotFound, match=reason):
            find_editor(chosen, environment, platform)


def test_such_a_program_is_refused_before_the_invitation_is_used(own_server, tmp_path):
    cursor = installed(tmp_path, "cursor/bin/code")
    with_product(tmp_path / "cursor/resources/app", **CURSOR)
    invitee = Invitee(invite(own_server), tmp_path / "laptop")
    with closing(Controller(Settings(data=tmp_path / "laptop", editor=str(cursor)), invitee)) as controller:
        assert "starts Cursor" in controller.offer().warning
        with pytest.raises(NotFound, match="starts Cursor"):
            controller.start(Start("invitation", folder=str(tmp_path / "task"), consent=True))
    assert invitee.offer().can_practise


def test_the_real_code_is_found_behind_cursors(tmp_path):
    installed(tmp_path, "cursor/bin/code")
    with_product(tmp_path / "cursor/resources/app", **CURSOR)
    real = installed(tmp_path, "VS/bin/code")
    with_product(tmp_path / "VS/resources/app")
    assert find_editor(None, {"PATH": f"{tmp_path}/cursor/bin:{tmp_path}/VS/bin"}, "linux") == real


def test_an_installers_vs_code_is_never_portable(tmp_path):
    program = installed(tmp_path, "Microsoft VS Code/Code.exe", "Microsoft VS Code/data/left-over")
    with_product(program.parent / "resources/app", target="system")
    assert find_editor(None, {"PATH": "", "PROGRAMFILES": str(tmp_path)}, "win32") == program


def test_without_an_editor_it_says_what_to_do(tmp_path):
    with pytest.raises(NotFound, match="Install VS Code"):
        find_editor(None, {"PATH": str(tmp_path)}, "linux")
    with pytest.raises(NotFound, match="WORKPRINT_EDITOR is vs-cod"):
        find_editor("vs-cod", {"PATH": str(tmp_path)}, "linux")


def test_a_desktop_editor_gets_its_own_profile_and_none_of_our_settings_and_is_closed(tmp_path, monkeypatch):
    # Like the real launcher, it leaves the editor running and exits.
    script = f"""#!{sys.executable}
import json, os, sys, time
if os.fork() == 0:
    with open("draft", "w") as file:
        json.dump([os.getpid(), sys.argv[1:], dict(os.environ)], file)
    os.rename("draft", "launched.json")
    time.sleep(300)
"""
    monkeypatch.setenv("WORKPRINT_OPENAI_API_KEY", "the-provider-key")
    monkeypatch.setenv("VSCODE_IPC_HOOK_CLI", "the-everyday-editor")
    recording = new_recording(tmp_path, editor=str(installed(tmp_path, "bin/code", script=script)))
    recorder, profile = EditorManager(recording), tmp_path / "editor"
    recorder.start()
    try:
        eventually((profile / "launched.json").exists)
        pid, arguments, environment = json.loads((profile / "launched.json").read_text())
        assert not recorder.readiness().ready
    finally:
        recorder.stop()

    assert {f"--user-data-dir={profile}", "--enable-proposed-api=workprint.recorder"} <= set(arguments)
    assert f"--shared-data-dir={profile / 'shared'}" in arguments
    assert arguments[-1] == str(recording.workspace)
    assert not {"the-provider-key", "the-everyday-editor"} & set(environment.values())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
