"""Starts one program in a sandbox of its own. Files go in and results come out through memory, never the disk."""

import functools
import os
import platform
import shutil
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from workprint.contract.errors import Unavailable
from workprint.contract.settings import Settings
from workprint.sandbox.seccomp import seccomp_filter

MIB = 2**20
# The kernel exempts root from the process limit, so a server that runs as root starts its sandboxes as this user.
NOBODY_UID = 65534
CANCEL_POLL_SECONDS = 0.1

_USR_FOLDERS = ("bin", "lib", "lib64", "libexec", "share", "local/bin", "local/lib")
_PACKAGE = Path(__file__).parents[1]
# Files that runtimes read. The supervisor writes them in /tmp, and the usual paths link there.
_SYSTEM_FILES = {
    "/etc/passwd": "sandbox:x:1000:1000::/tmp:/bin/sh\n",
    # A pool starts a process for each processor, which on a large server would pass the process limit.
    "/sys/devices/system/cpu/online": "0-3\n",
}

Limit = Literal["time", "memory", "disk", "output"]


class SandboxUnavailable(Unavailable):
    pass


class RunCancelled(Exception):
    pass


@dataclass(frozen=True)
class SandboxLimits:
    """Each limit applies to the sum over all of a program's processes."""

    # Processor time, so that a busy server fails nobody's test.
    seconds: float = 5
    memory_bytes: int = 512 * MIB
    # Threads count too, and each Node.js process has about eleven.
    processes: int = 64
    disk_bytes: int = 64 * MIB
    files: int = 10_000
    # For the standard output that is kept, and the answer. A longer standard error only loses its middle.
    output_bytes: int = MIB

    @property
    def idle_seconds(self) -> float:
        """How long a program may sleep or block. Waiting for a free processor does not count."""
        return 10 + 4 * self.seconds

    @property
    def stall_seconds(self) -> float:
        """By the clock. A program that has reached no limit after this long was held up by the machine."""
        return 2 * self.idle_seconds + 30

    def explain(self, limit: Limit) -> str:
        return {
            "time": f"It ran past the limit of {self.seconds:g} s.",
            "memory": f"It used over {self.memory_bytes // MIB} MiB of memory.",
            "disk": f"It wrote over {self.disk_bytes // MIB} MiB or {self.files:,} files.",
            "output": f"It printed over {self.output_bytes // MIB} MiB.",
        }[limit]


class SandboxResult(Struct):
    """`exit_code` is None if the program was stopped. `answer` is what it wrote to file descriptor 3."""

    exit_code: int | None = None
    limit: Limit | None = None
    stdout: str = ""
    stderr: str = ""
    answer: str = ""
    # Processor time plus idle time: what the run would have taken on a machine with nothing else to do.
    seconds: float = 0
    # The machine froze or was overloaded during the run, so a failure may not be the program's fault.
    stalled: bool = False


def run_sandboxed(
    settings: Settings,
    command: Sequence[str],
    files: Mapping[str, str],
    limits: SandboxLimits,
    *,
    stdin: str = "",
    stdout: Literal["keep", "merge", "discard"] = "keep",
    should_cancel: Callable[[], bool] = lambda: False,
) -> SandboxResult:
    """Runs `command` in a folder that holds `files`. Call `require_sandbox` first.

    "merge" sends standard output to standard error. Raises `RunCancelled` once `should_cancel` returns true.
    """
    job = {
        "command": command,
        "files": files,
        "stdin": stdin,
        "stdout": stdout,
        "system_files": {_copy_in_tmp(path): text for path, text in _SYSTEM_FILES.items()},
        "seccomp": seccomp_filter(platform.machine()).hex(),
        "cpu_seconds": limits.seconds,
        "idle_seconds": limits.idle_seconds,
        "memory_bytes": limits.memory_bytes,
        "output_bytes": limits.output_bytes,
        "max_files": limits.files,
        "rlimits": {
            "RLIMIT_NPROC": limits.processes,
            # Stops a huge allocation between the supervisor's checks. Doubled, since threads' unused stacks count.
            "RLIMIT_DATA": 2 * limits.memory_bytes,
            # Room for the address space that Node.js reserves and never uses.
            "RLIMIT_AS": 32 * 1024 * MIB,
            "RLIMIT_NOFILE": 128,
            "RLIMIT_CORE": 0,
        },
    }
    supervisor = [*_bwrap_command(settings, limits), "python3", "-I", "-S", "-c", _supervisor_source()]
    try:
        done = _run_process(supervisor, msgspec.json.encode(job), limits.stall_seconds, should_cancel)
    except subprocess.TimeoutExpired:
        return SandboxResult(stderr="The server was too busy to finish the run.", stalled=True)
    except OSError as error:
        raise SandboxUnavailable(f"bubblewrap could not be started ({error.strerror}).") from None
    error_text = done.stderr.decode(errors="replace").strip()
    if error_text.startswith("bwrap:"):
        raise SandboxUnavailable(f"bubblewrap could not make a sandbox ({error_text.splitlines()[0]}).")
    if done.returncode:
        return SandboxResult(stderr=f"The sandbox ended early. {error_text.rpartition(chr(10))[2]}")
    return msgspec.json.decode(done.stdout, type=SandboxResult)


def _run_process(
    command: list[str], job: bytes, timeout: float, should_cancel: Callable[[], bool]
) -> subprocess.CompletedProcess[bytes]:
    is_root = os.geteuid() == 0
    deadline = time.monotonic() + timeout
    # A file in memory and not a pipe, because `communicate` stops writing its input after its first time-out.
    with os.fdopen(os.memfd_create("job"), "w+b") as stdin:
        stdin.write(job)
        stdin.seek(0)
        process = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={},
            cwd="/",
            user=NOBODY_UID if is_root else None,
            group=NOBODY_UID if is_root else None,
            extra_groups=[] if is_root else None,
        )
    with process:
        try:
            while True:
                try:
                    stdout, stderr = process.communicate(timeout=CANCEL_POLL_SECONDS)
                except subprocess.TimeoutExpired:
                    if should_cancel():
                        raise RunCancelled from None
                    if time.monotonic() > deadline:
                        raise
                else:
                    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)
        finally:
            process.kill()


def _copy_in_tmp(path: str) -> str:
    return f"/tmp/.system{path}"


@functools.cache
def _supervisor_source() -> str:
    return Path(__file__).with_name("supervisor.py").read_text(encoding="utf-8")


def _bwrap_command(settings: Settings, limits: SandboxLimits) -> list[str]:
    runtimes = [settings.sandbox_runtimes] if settings.sandbox_runtimes else []
    shown = [*(Path("/usr", name) for name in _USR_FOLDERS), Path("/etc/alternatives"), *runtimes]
    path = ":".join([*(f"{folder}/bin" for folder in runtimes), "/usr/local/bin", "/usr/bin", "/bin"])
    options = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--unshare-user", "--disable-userns"]
    options += ["--die-with-parent", "--new-session", "--as-pid-1", "--cap-drop", "ALL", "--hostname", "sandbox"]
    options += ["--uid", "1000", "--gid", "1000"]
    options += ["--proc", "/proc", "--size", str(limits.disk_bytes), "--tmpfs", "/tmp"]
    # No /dev/zero: a shared mapping of it is memory that the supervisor could not count.
    for device in ("/dev/null", "/dev/random", "/dev/urandom"):
        options += ["--dev-bind", device, device]
    options += ["--symlink", "/tmp", "/dev/shm", "--symlink", "/proc/self/fd", "/dev/fd"]
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        options += ["--symlink", f"/proc/self/fd/{descriptor}", f"/dev/{name}"]
    for system_file in _SYSTEM_FILES:
        options += ["--symlink", _copy_in_tmp(system_file), system_file]
    for top in map(Path, ("/bin", "/lib", "/lib64")):
        if top.is_symlink():
            options += ["--symlink", str(top.readlink()), str(top)]
        else:
            shown.append(top)
    for folder in shown:
        options += ["--ro-bind-try", str(folder), str(folder)]
    # Workprint's own package holds the hidden tests of the tasks that it ships.
    for secret in (settings.data.resolve(), _PACKAGE.resolve()):
        if secret.is_dir() and any(map(secret.is_relative_to, shown)):
            options += ["--tmpfs", str(secret), "--remount-ro", str(secret)]
    for name, value in {"PATH": path, "HOME": "/tmp", "LANG": "C.UTF-8", "TZ": "UTC", "NO_COLOR": "1"}.items():
        options += ["--setenv", name, value]
    return [*options, "--remount-ro", "/"]
