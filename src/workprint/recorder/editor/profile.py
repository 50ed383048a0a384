"""The session's own VS Code profile, which never touches the everyday one."""

import os
import shutil
from collections.abc import Mapping

import msgspec

from workprint.contract.settings import PREFIX
from workprint.recorder.editor import EXTENSION, EXTENSION_ID
from workprint.recorder.editor.workspace import LIMITS
from workprint.recorder.recording import RecordingContext
from workprint.recorder.spool import SEGMENT_BYTES

_SETTINGS = {
    # The desktop hooks know the editor by this ending when it is a tab of the everyday browser.
    "window.title": "${dirty}${activeEditorShort}${separator}${rootName}${separator}Workprint editor",
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "window.autoDetectColorScheme": True,
    # The built-in assistant would offer itself at once, and what it is asked cannot be recorded.
    "chat.disableAIFeatures": True,
    # Save quickly, so that the file is on disk before the candidate can switch to the terminal and run it.
    "files.autoSave": "afterDelay",
    "files.autoSaveDelay": 300,
    "git.openRepositoryInParentFolders": "never",
    "remote.autoForwardPorts": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
}

# Environment variables that the editor does not get. Workprint's own hold the providers' keys. The others would hand
# the launch to an editor that is already running, or override code-server's address and password.
_WITHHELD_PREFIXES = (PREFIX, "ASSESSMENT_", "VSCODE_", "ELECTRON_", "CODE_SERVER_")
_WITHHELD = {"PORT", "PASSWORD", "HASHED_PASSWORD"}


class EditorProfile:
    def __init__(self, recording: RecordingContext) -> None:
        self._recording = recording
        # Short, because VS Code puts a socket here, and macOS allows a socket's path 103 characters.
        self.folder = recording.folder / "editor"
        self.extensions = self.folder / "extensions"
        self.windows = self.folder / "windows"
        # Creating this file tells the extension that the session is stopping.
        self.stop_file = self.folder / "stop"

    def prepare(self) -> None:
        """Creates the profile and installs the extension, by copying it into the profile's extensions folder."""
        installed = self.extensions / f"{EXTENSION_ID}-0.1.0"
        self.windows.mkdir(parents=True, exist_ok=True)
        self.stop_file.unlink(missing_ok=True)
        shutil.copytree(EXTENSION, installed, dirs_exist_ok=True, copy_function=shutil.copyfile)
        (installed / "session.json").write_bytes(msgspec.json.encode(self._session(), enc_hook=os.fspath))
        settings = self.folder / "User" / "settings.json"
        if not settings.exists():
            settings.parent.mkdir(exist_ok=True)
            settings.write_bytes(msgspec.json.format(msgspec.json.encode(_SETTINGS)))

    def _session(self) -> dict[str, object]:
        recording = self._recording
        return {
            "id": recording.bootstrap.session_id,
            "token": recording.token,
            "client_no": recording.bootstrap.client_no,
            "server": recording.server,
            "manifest": recording.bootstrap.manifest,
            "folder": recording.folder,
            "workspace": recording.workspace,
            "spool": recording.spool,
            "ledger": recording.edit_log,
            "windows": self.windows,
            "stop_mark": self.stop_file,
            "segment_bytes": SEGMENT_BYTES,
            "limits": LIMITS,
        }


def editor_environment(environment: Mapping[str, str] = os.environ) -> dict[str, str]:
    kept = {
        name: value
        for name, value in environment.items()
        if not name.upper().startswith(_WITHHELD_PREFIXES) and name.upper() not in _WITHHELD
    }
    # Stock Windows PowerShell runs no script, which stops VS Code's shell integration, and npm too. This policy holds
    # in the editor's terminals alone, and gives way to one that a company has set.
    kept.setdefault("PSEXECUTIONPOLICYPREFERENCE", "RemoteSigned")
    # The AI panel and agents reach a server on this machine directly, whatever proxy is set.
    direct = ",".join(filter(None, [kept.get("no_proxy") or kept.get("NO_PROXY"), "127.0.0.1,localhost"]))
    return {**kept, "NO_PROXY": direct} if os.name == "nt" else {**kept, "NO_PROXY": direct, "no_proxy": direct}
