"""A running browser, and the DevTools pipe to it.

Branded builds ignore --load-extension, but every build loads an extension that is asked for over this pipe. No other
program can reach a pipe, and the browser quits when it closes, so it cannot outlive the recorder.
"""

import contextlib
import os
import queue
import subprocess
import sys
import threading
from io import BufferedReader
from pathlib import Path

import msgspec

from workprint.contract.errors import Unavailable

# A first start on a slow laptop, with a virus scanner reading along.
ANSWER_SECONDS = 90
QUIT_SECONDS = 5

SWITCHES = [
    "--remote-debugging-pipe",
    "--enable-unsafe-extension-debugging",
    # The pipe alone sets navigator.webdriver, and sign-in pages then take the person for a robot.
    "--disable-blink-features=AutomationControlled",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--hide-crash-restore-bubble",
    "--disable-background-mode",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    # Nothing comes in from the everyday profile or the system's account, and nothing is left in the keyring.
    "--disable-sync",
    "--disable-features=msImplicitSignin,msForceBrowserSignIn,msEdgeUpdateLaunchServicesPreferredVersion",
    "--password-store=basic",
    "--use-mock-keychain",
    # Without this, Edge relaunches itself and the new process has no pipe.
    "--edge-skip-compat-layer-relaunch",
    # Without this, Edge and Chrome also relaunch when started from an Administrator terminal on Windows.
    "--do-not-de-elevate",
]


class _DevToolsError(msgspec.Struct):
    message: str


class _DevToolsResponse(msgspec.Struct):
    id: int | None = None
    result: msgspec.Raw = msgspec.Raw(b"{}")
    error: _DevToolsError | None = None


class _Loaded(msgspec.Struct):
    id: str


class BrowserProcess:
    """Calls must come from one thread at a time."""

    def __init__(self, program: str, profile: Path, *arguments: str) -> None:
        command = [program, f"--user-data-dir={profile}", *SWITCHES, *arguments]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.insert(1, "--no-sandbox")
        self._name = Path(program).stem
        self._calls = 0
        self._answers: queue.Queue[_DevToolsResponse | None] = queue.Queue()
        its_input, our_output = os.pipe()
        our_input, its_output = os.pipe()
        self._output = os.fdopen(our_output, "wb", buffering=0)
        threading.Thread(target=self._read, args=[os.fdopen(our_input, "rb")], name="devtools", daemon=True).start()
        try:
            self._process = _spawn(command, its_input, its_output)
        except OSError as error:
            self._output.close()
            raise Unavailable(f"{program} cannot be started ({error.strerror}). {_TRY_ANOTHER}") from None
        finally:
            os.close(its_input)
            os.close(its_output)

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def load_extension(self, folder: Path) -> str:
        """Gives the extension's id."""
        loaded = self._call("Extensions.loadUnpacked", path=str(folder), enableInIncognito=True)
        return msgspec.json.decode(loaded, type=_Loaded).id

    def open_in_background(self, url: str) -> None:
        self._call("Target.createTarget", QUIT_SECONDS, url=url, background=True)

    def quit(self) -> None:
        with contextlib.suppress(Unavailable):
            self._call("Browser.close", QUIT_SECONDS)
        self._output.close()
        try:
            self._process.wait(QUIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _call(self, method: str, seconds: float = ANSWER_SECONDS, **parameters: object) -> msgspec.Raw:
        self._calls += 1
        with contextlib.suppress(OSError, ValueError, queue.Empty):
            self._output.write(msgspec.json.encode({"id": self._calls, "method": method, "params": parameters}) + b"\0")
            while answer := self._answers.get(timeout=seconds):
                if answer.id != self._calls:
                    continue
                if answer.error:
                    raise Unavailable(
                        f"{self._name} refused the recording extension ({answer.error.message}). It may be too old, or "
                        f"your organisation may forbid extensions. {_TRY_ANOTHER}"
                    )
                return answer.result
        raise Unavailable(
            f"{self._name} closed or did not answer. It needs a screen, and must not be a snap or flatpak or have "
            f"remote debugging forbidden by your organisation. {_TRY_ANOTHER}"
        )

    def _read(self, pipe: BufferedReader) -> None:
        unread = b""
        with pipe, contextlib.suppress(OSError):
            while chunk := pipe.read1():
                *messages, unread = (unread + chunk).split(b"\0")
                for message in messages:
                    self._answers.put(msgspec.json.decode(message, type=_DevToolsResponse))
        self._answers.put(None)


_TRY_ANOTHER = "Try again, or set WORKPRINT_BROWSER to another Edge, Chrome or Chromium."


def _spawn(command: list[str], reads: int, writes: int) -> subprocess.Popen[bytes]:
    # The browser gets a process group of its own, so that Ctrl+C reaches only us and we can drain it first.
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(reads), msvcrt.get_osfhandle(writes)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        process = subprocess.Popen(
            [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
        )
    else:
        # The browser expects the pipe as descriptors 3 and 4, which subprocess cannot assign.
        renumber = ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh"]
        process = subprocess.Popen(
            [*renumber, *command], stdin=reads, stdout=writes, stderr=subprocess.DEVNULL, start_new_session=True
        )
    return process
