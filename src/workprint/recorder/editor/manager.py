"""Starts the session's editor, reports whether it is recording, and stops it at the end."""

import contextlib
import subprocess
import threading
import time
from collections.abc import Callable

import psutil

from workprint.recorder.editor.launch import CodeServerLaunch, DesktopLaunch
from workprint.recorder.editor.profile import EditorProfile, editor_environment
from workprint.recorder.editor.programs import find_editor
from workprint.recorder.recording import Readiness, RecordingContext

# A window takes up to 8 s over a save that hangs; the rest allows for a busy machine.
CLOSING_SECONDS = 20
# How long the editor's processes get to exit. It is short, because their files are already saved.
EXIT_SECONDS = 1
# A desktop editor that has shown no window after this long needs the candidate's attention.
OPENING_SECONDS = 45


class EditorManager:
    """The session's `Recorder` for the editor. The events themselves are written by the extension inside it."""

    name = "Editor"

    def __init__(self, recording: RecordingContext) -> None:
        self._recording = recording
        self._profile = EditorProfile(recording)
        self._launch_log = self._profile.folder / "launch.log"
        self._desktop = DesktopLaunch(self._profile, recording.workspace)
        self.code_server = CodeServerLaunch(self._profile, recording.workspace)
        self._process: subprocess.Popen[bytes] | None = None
        self._adopted: list[psutil.Process] = []
        self._is_code_server = False
        self._opening_until = 0.0
        self._lock = threading.Lock()

    def start(self) -> None:
        with self._lock:
            program = find_editor(self._recording.settings.editor)
            self._is_code_server = "code-server" in program.name
            self._profile.prepare()
            # The editor outlives a controller that crashed, and the candidate keeps working in it.
            self._adopted = self._processes()
            if self._adopted and (self._is_code_server or self._windows()):
                return
            launch = self.code_server if self._is_code_server else self._desktop
            with self._launch_log.open("wb") as log:
                self._process = subprocess.Popen(
                    [program, *launch.arguments()],
                    cwd=self._profile.folder,
                    env=editor_environment(),
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    # Ctrl+C in the controller's terminal must not kill it before its files are saved.
                    start_new_session=True,
                )
            self._opening_until = time.monotonic() + OPENING_SECONDS

    def readiness(self) -> Readiness:
        status = self._process.poll() if self._process else 0
        if self._windows():
            self._opening_until = 0
            return Readiness(ready=True, detail="Recording.", is_page=self._is_code_server)
        if self._is_code_server and (status is None or any(map(_is_alive, self._adopted))):
            if self.code_server.address():
                # `ready` means recording, and that begins only once the candidate opens code-server's page.
                return Readiness(ready=False, detail="Ready. Open it to work.", is_page=True)
            return Readiness(ready=False, detail="Starting…")
        if status:
            detail = f"It closed with an error. Reopen it. If that fails, the reason is in {self._launch_log}."
            return Readiness(ready=False, detail=detail, can_reopen=True)
        if time.monotonic() < self._opening_until:
            return Readiness(ready=False, detail="Opening…")
        return Readiness(ready=False, detail="It is not open.", can_reopen=True)

    def stop(self) -> None:
        with self._lock:
            # The profile may never have been made, and a full disk must not leave the editor recording.
            with contextlib.suppress(OSError):
                self._profile.stop_file.touch()
            _wait_while(self._windows, CLOSING_SECONDS)
            processes = self._processes()
            for end in (psutil.Process.terminate, psutil.Process.kill):
                for process in processes:
                    with contextlib.suppress(psutil.Error):
                        end(process)
                _wait_while(lambda: any(map(_is_alive, processes)), EXIT_SECONDS)
            if self._process:
                self._process.poll()

    def _windows(self) -> list[psutil.Process]:
        """The process of each window that is recording.

        Each leaves a file named for its process id. A crashed one leaves it behind and the id may be reused, so
        each process is checked.
        """
        windows = []
        for pid_file in self._profile.windows.glob("[0-9]*"):
            with contextlib.suppress(psutil.Error, OSError):
                process = psutil.Process(int(pid_file.name))
                if _is_alive(process) and _is_extension_host(process):
                    windows.append(process)
        return windows

    def _processes(self) -> list[psutil.Process]:
        """Everything that was started with this profile, and its children. A launch script may be long gone."""
        found = []
        for process in psutil.process_iter(["cmdline"]):
            command = " ".join(process.info["cmdline"] or ())
            if self._desktop.identifying_argument in command or self.code_server.identifying_argument in command:
                with contextlib.suppress(psutil.Error):
                    found += [process, *process.children(recursive=True)]
        return found


def _wait_while(busy: Callable[[], object], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while busy() and time.monotonic() < deadline:
        time.sleep(0.05)


def _is_extension_host(process: psutil.Process) -> bool:
    """Whether this may be the process in which a window runs its extensions. Desktop VS Code calls it a utility."""
    return any(kind in " ".join(process.cmdline()) for kind in ("--type=extensionHost", "--type=utility"))


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
