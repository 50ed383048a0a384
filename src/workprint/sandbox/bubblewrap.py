"""Starts one program in a sandbox of its own. Files go in and results come out through pipes, never the disk."""

import functools
import os
import platform
import shutil
import subprocess
from collections.abc import Mapping, Sequence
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
NOBODY = 65534

_SYSTEM = ("bin", "lib", "lib64", "libexec", "share", "local/bin", "local/lib")
_PACKAGE = Path(__file__).parents[1]

Limit = Literal["time", "memory", "disk", "output"]


class SandboxOff(Unavailable):
    pass


@dataclass(frozen=True)
class Limits:
    """Each is for all of a program's processes together."""

    # Processor time, so that a busy server fails nobody's test.
    seconds: float = 5
    memory_bytes: int = 512 * MIB
    # Threads count too, and each Node.js process has about eleven.
    processes: int = 64
    disk_bytes: int = 64 * MIB
    files: int = 10_000
    output_bytes: int = MIB

    @property
    def wall_seconds(self) -> float:
        """Ends a program that only waits."""
        return 10 + 4 * self.seconds

    def explain(self, limit: Limit) -> str:
        return {
            "time": f"It ran past the limit of {self.seconds:g} s.",
            "memory": f"It used over {self.memory_bytes // MIB} MiB of memory.",
            "disk": f"It wrote over {self.disk_bytes // MIB} MiB or {self.files:,} files.",
            "output": f"It printed over {self.output_bytes // MIB} MiB.",
        }[limit]


class Run(Struct):
    """`exit_code` is None where the program was stopped."""

    exit_code: int | None = None
    limit: Limit | None = None
    stdout: str = ""
    stderr: str = ""
    answer: str = ""


def run_sandboxed(
    settings: Settings,
    command: Sequence[str],
    files: Mapping[str, str],
    limits: Limits,
    *,
    stdin: str = "",
    merge_output: bool = False,
) -> Run:
    """Runs `command` in a folder that holds `files`. Call `require_sandbox` first."""
    job = {
        "command": command,
        "files": files,
        "stdin": stdin,
        "merge_output": merge_output,
        "seccomp": seccomp_filter(platform.machine()).hex(),
        "cpu_seconds": limits.seconds,
        "wall_seconds": limits.wall_seconds,
        "memory_bytes": limits.memory_bytes,
        "output_bytes": limits.output_bytes,
        "most_files": limits.files,
        "rlimits": {
            "RLIMIT_NPROC": limits.processes,
            # Stops one process at once, between the supervisor's checks. Threads' stacks count, used or not.
            "RLIMIT_DATA": 2 * limits.memory_bytes,
            # Room for the address space that Node.js reserves and never uses.
            "RLIMIT_AS": 32 * 1024 * MIB,
            "RLIMIT_NOFILE": 128,
            "RLIMIT_CORE": 0,
        },
    }
    is_root = os.geteuid() == 0
    try:
        done = subprocess.run(
            [*_isolation(settings, limits), "python3", "-I", "-S", "-c", _supervisor()],
            input=msgspec.json.encode(job),
            capture_output=True,
            timeout=limits.wall_seconds + 30,
            env={},
            cwd="/",
            user=NOBODY if is_root else None,
            group=NOBODY if is_root else None,
            extra_groups=[] if is_root else None,
        )
    except subprocess.TimeoutExpired:
        return Run(limit="time")
    except OSError as error:
        raise SandboxOff(f"bubblewrap could not be started ({error.strerror}).") from None
    complaint = done.stderr.decode(errors="replace").strip()
    if complaint.startswith("bwrap:"):
        raise SandboxOff(f"bubblewrap could not make a sandbox ({complaint.splitlines()[0]}).")
    if done.returncode:
        return Run(stderr=f"The sandbox ended early. {complaint.rpartition(chr(10))[2]}")
    return msgspec.json.decode(done.stdout, type=Run)


@functools.cache
def _supervisor() -> str:
    return Path(__file__).with_name("supervisor.py").read_text(encoding="utf-8")


def _isolation(settings: Settings, limits: Limits) -> list[str]:
    runtimes = [settings.sandbox_runtimes] if settings.sandbox_runtimes else []
    shown = [*(Path("/usr", name) for name in _SYSTEM), Path("/etc/alternatives"), *runtimes]
    path = ":".join([*(f"{folder}/bin" for folder in runtimes), "/usr/local/bin", "/usr/bin", "/bin"])
    options = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--unshare-user", "--disable-userns"]
    options += ["--die-with-parent", "--new-session", "--as-pid-1", "--cap-drop", "ALL", "--hostname", "sandbox"]
    options += ["--proc", "/proc", "--size", str(limits.disk_bytes), "--tmpfs", "/tmp"]
    # No /dev/zero: a shared mapping of it is memory that the supervisor could not count.
    for device in ("/dev/null", "/dev/random", "/dev/urandom"):
        options += ["--dev-bind", device, device]
    options += ["--symlink", "/tmp", "/dev/shm", "--symlink", "/proc/self/fd", "/dev/fd"]
    options += ["--symlink", "/tmp/.stdin", "/dev/stdin"]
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
