"""Finding and launching desktop editors, which cannot be installed where the tests run."""

import json
import sys

import psutil
import pytest

from tests.support.parts import eventually
from tests.support.recordings import new_recording
from workprint.contract.errors import NotFound
from workprint.recorder.editor.programs import find_editor
from workprint.recorder.editor.recorder import EditorRecorder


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
    recorder, profile = EditorRecorder(recording), tmp_path / "editor"
    recorder.start()
    try:
        eventually((profile / "launched.json").exists)
        pid, arguments, environment = json.loads((profile / "launched.json").read_text())
        assert not recorder.readiness().ready
    finally:
        recorder.stop()

    assert {f"--user-data-dir={profile}", "--enable-proposed-api=workprint.recorder"} <= set(arguments)
    assert arguments[-1] == str(recording.workspace)
    assert not {"the-provider-key", "the-everyday-editor"} & set(environment.values())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
