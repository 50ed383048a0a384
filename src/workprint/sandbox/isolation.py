"""Tests from inside the sandbox that it isolates a program, before any candidate's code runs in it."""

import logging
import os
import platform
import shutil
import socket
import sys
import time
from pathlib import Path

from workprint.contract.settings import Settings
from workprint.sandbox.bubblewrap import SandboxUnavailable, run_sandboxed
from workprint.sandbox.limits import SandboxLimits
from workprint.sandbox.seccomp import MACHINES

log = logging.getLogger(__name__)

_LIMITS = SandboxLimits(processes=8)
_PROBE = """
import _thread, os, socket, sys, time
data, port, network = sys.argv[1:]

def works(attempt):
    try:
        return attempt()
    except (OSError, RuntimeError):
        return False

attempts = {
    "see the data folder": lambda: os.listdir(data),
    "share the server's network": lambda: os.readlink("/proc/self/ns/net") == network,
    "connect to the server's machine": lambda: socket.socket().connect_ex(("127.0.0.1", int(port))) == 0,
    "write outside its folder": lambda: any(os.access(place, os.W_OK) for place in ("/", "/dev", "/usr/bin")),
    "reach the process that watches it": lambda: os.readlink("/proc/1/fd/1"),
    "pass its process limit": lambda: [_thread.start_new_thread(time.sleep, (9,)) for _ in range(12)],
}
print(", ".join(name for name, attempt in attempts.items() if works(attempt)) or "isolated", flush=True)
os._exit(0)
"""

# On by default since Ubuntu 24.04, which ships the profile that exempts bubblewrap but does not load it.
_APPARMOR_RESTRICTION = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR_REMEDY = (
    "AppArmor restricts user namespaces on this machine. To allow them for bubblewrap alone, run as root: "
    "apt install apparmor-profiles && cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ "
    "&& apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"
)

# A passed test is cached briefly and a failed one not at all, so a fix or a new fault shows without a restart.
CACHE_SECONDS = 300
_verified_until: dict[Settings, float] = {}


def require_sandbox(settings: Settings) -> None:
    if cause := sandbox_problem(settings):
        raise SandboxUnavailable(cause)


def sandbox_problem(settings: Settings) -> str | None:
    """Why code cannot be run on this server, if it cannot."""
    if time.monotonic() >= _verified_until.get(settings, 0):
        if cause := _test_isolation(settings):
            return f"Running code on this server is off. {cause}"
        _verified_until[settings] = time.monotonic() + CACHE_SECONDS
    return None


def check_sandbox(settings: Settings) -> None:
    """The server calls this regularly, so that a failure is in the log before a candidate meets it."""
    if cause := sandbox_problem(settings):
        log.warning("%s Sessions are still recorded and scored, without Run Tests or hidden tests.", cause)


def _test_isolation(settings: Settings) -> str | None:
    if platform.system() != "Linux" or platform.machine() not in MACHINES or sys.maxsize < 2**32:
        return "It needs Linux on x86-64 or ARM64."
    if not shutil.which("bwrap"):
        return "It needs bubblewrap 0.8 or later: install the `bubblewrap` package."
    with socket.create_server(("127.0.0.1", 0)) as listener:
        arguments = [str(settings.data), str(listener.getsockname()[1]), os.readlink("/proc/self/ns/net")]  # noqa: PTH115
        try:
            run = run_sandboxed(settings, ["python3", "-I", "-S", "-c", _PROBE, *arguments], {}, _LIMITS)
        except SandboxUnavailable as error:
            cause = f"{error} It needs bubblewrap 0.8 or later, unprivileged user namespaces, and /usr/bin/python3."
            restricted = _APPARMOR_RESTRICTION.exists() and _APPARMOR_RESTRICTION.read_text().strip() == "1"
            return f"{cause} {_APPARMOR_REMEDY}" if restricted else cause
    if run.exit_code != 0:
        return f"The sandbox's check did not finish: {run.stderr.strip()[-200:] or run.limit}"
    return None if run.stdout == "isolated\n" else f"A program in the sandbox could {run.stdout.strip()}."
