"""Starts one program in a sandbox of its own. Files go in and results come out through memory, never the disk."""

import functools
import mmap
import os
import platform
import shutil
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Literal

import msgspec
from msgspec import Struct

from workprint.contract.environments import EnvironmentLock
from workprint.contract.errors import Unavailable
from workprint.contract.files import Content, File, Files
from workprint.contract.settings import Settings
from workprint.filetree import as_file, changes_between
from workprint.sandbox.limits import MIB, Limit, SandboxLimits
from workprint.sandbox.seccomp import seccomp_filter

# The kernel exempts root from the process limit, so a server that runs as root starts its sandboxes as this user.
NOBODY_UID = 65534
CANCEL_POLL_SECONDS = 0.1
MAX_OUTPUT_FILE_BYTES = 32 * MIB

# Paths inside the sandbox. They are the same on every machine, so what is built with them in it can be moved.
HOME = "/tmp"
WORK_FOLDER = "/tmp/work"
PACKAGES_FOLDER = "/opt/env"
_HOME_TO_COPY = "/opt/home"

_USR_FOLDERS = ("bin", "lib", "lib64", "libexec", "share", "include", "local/bin", "local/lib")
_PACKAGE = Path(__file__).parents[1]
# Files that runtimes read. The supervisor writes them in /tmp, and the usual paths link there.
_SYSTEM_FILES = {
    "/etc/passwd": "sandbox:x:1000:1000::/tmp:/bin/sh\n",
    "/etc/group": "sandbox:x:1000:\n",
    "/etc/hosts": "127.0.0.1 localhost sandbox\n::1 ip6-localhost\n",
    # A pool starts a process for each processor, which on a large server would pass the process limit.
    "/sys/devices/system/cpu/online": "0-3\n",
}


class SandboxUnavailable(Unavailable):
    pass


class RunCancelled(Exception):
    pass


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
    # The files that matched `outputs`, by path.
    outputs: dict[str, bytes] = {}


@dataclass(frozen=True)
class Environment:
    """What a task's programs find in the sandbox besides their own files. By default, the system's programs."""

    lock: EnvironmentLock = field(default_factory=EnvironmentLock)
    # The installed packages, shown read-only at PACKAGES_FOLDER.
    packages: Path | None = None
    # HOME as `setup` left it, with the starter in WORK_FOLDER. A run's changes to it go to that run's own memory.
    home: Path | None = None
    # The files that `home` was built from. A run is sent only what differs from them.
    starter: Files = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class BuildAccess:
    """What a step that builds an environment may reach. A candidate's program is never given any of it."""

    network: bool = False
    # The machine's folder or file for each path inside the sandbox.
    writable: Mapping[str, Path] = field(default_factory=dict)
    readable: Mapping[str, Path] = field(default_factory=dict)


SYSTEM_ENVIRONMENT = Environment()
_NO_ACCESS = BuildAccess()


def run_sandboxed(
    settings: Settings,
    command: Sequence[str],
    files: Files,
    limits: SandboxLimits,
    *,
    environment: Environment = SYSTEM_ENVIRONMENT,
    variables: Mapping[str, str] | None = None,
    outputs: Sequence[str] = (),
    stdin: str = "",
    stdout: Literal["keep", "merge", "discard"] = "keep",
    should_cancel: Callable[[], bool] = lambda: False,
    access: BuildAccess = _NO_ACCESS,
) -> SandboxResult:
    """Runs `command` in WORK_FOLDER, which holds `files` and what `setup` left. Call `require_sandbox` first.

    `files` is all of the work: a starter's file that it lacks is removed. `outputs` are glob patterns of files to hand
    back, relative to WORK_FOLDER or absolute under HOME. "merge" sends standard output to standard error. Raises
    `RunCancelled` once `should_cancel` returns true.
    """
    changes = changes_between(environment.starter, files)
    written = {path: _file_to_write(path, content) for path, content in changes.items() if content is not None}
    contents = [file.data for file in written.values()]
    job = {
        "command": command,
        "removed": [path for path in changes if path not in written],
        "files": [(path, file.mode, len(file.data)) for path, file in written.items()],
        "variables": _variables(settings, environment) | dict(variables or {}),
        "outputs": outputs,
        "stdin": stdin,
        "stdout": stdout,
        "system_files": {_copy_in_tmp(path): text for path, text in _SYSTEM_FILES.items()},
        "seccomp": seccomp_filter(platform.machine()).hex(),
        "is_build": HOME in access.writable,
        "copy_home_from": _HOME_TO_COPY if environment.home and not _has_overlays() else None,
        "cpu_seconds": limits.seconds,
        "idle_seconds": limits.idle_seconds,
        "memory_bytes": limits.memory_bytes,
        "disk_bytes": limits.disk_bytes,
        "output_bytes": limits.output_bytes,
        "output_file_bytes": MAX_OUTPUT_FILE_BYTES,
        "max_files": limits.files,
        "rlimits": {
            "RLIMIT_NPROC": limits.processes,
            # Stops a huge allocation between the supervisor's checks. Doubled, since threads' unused stacks count.
            "RLIMIT_DATA": 2 * limits.memory_bytes,
            # Room for the address space that Node.js and the JVM reserve and never use.
            "RLIMIT_AS": 512 * limits.memory_bytes,
            "RLIMIT_FSIZE": 2 * limits.disk_bytes,
            "RLIMIT_NOFILE": limits.open_files,
            "RLIMIT_CORE": 0,
        },
    }
    # The files that a program is given do not count against its limit. Each takes up whole pages of memory.
    disk_bytes = limits.disk_bytes + sum(len(data) + mmap.PAGESIZE for data in contents)
    supervisor = _bwrap_command(settings, disk_bytes, environment, access)
    supervisor += ["python3", "-I", "-S", "-c", _supervisor_source()]
    try:
        # A file in memory and not a pipe, because `communicate` stops writing its input after its first time-out.
        with os.fdopen(os.memfd_create("job"), "w+b") as job_file:
            job_file.writelines([msgspec.json.encode(job), b"\n", *contents])
            job_file.seek(0)
            done = _run_process(supervisor, job_file, limits.stall_seconds, should_cancel)
    except subprocess.TimeoutExpired:
        return SandboxResult(stderr="The server was too busy to finish the run.", stalled=True)
    except OSError as error:
        raise SandboxUnavailable(f"bubblewrap could not be started ({error.strerror}).") from None
    error_text = done.stderr.decode(errors="replace").strip()
    if error_text.startswith("bwrap:"):
        raise SandboxUnavailable(f"bubblewrap could not make a sandbox ({error_text.splitlines()[0]}).")
    if done.returncode:
        return SandboxResult(stderr=f"The sandbox ended early. {error_text.rpartition(chr(10))[2]}")
    result = msgspec.json.decode(done.stdout, type=SandboxResult)
    # Every JVM announces these options, which are the sandbox's and mean nothing to a candidate.
    if java_options := environment.variables.get("JAVA_TOOL_OPTIONS"):
        result.stderr = result.stderr.replace(f"Picked up JAVA_TOOL_OPTIONS: {java_options}\n", "")
    return result


def _file_to_write(path: str, content: Content) -> File:
    # Text from an editor comes without the permission that lets a script be run.
    if isinstance(content, str) and (content.startswith("#!") or path.endswith(".sh")):
        return File(content.encode(), "executable")
    return as_file(content)


def _run_process(
    command: list[str], job: IO[bytes], timeout: float, should_cancel: Callable[[], bool]
) -> subprocess.CompletedProcess[bytes]:
    is_root = os.geteuid() == 0
    deadline = time.monotonic() + timeout
    process = subprocess.Popen(
        command,
        stdin=job,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={},
        cwd="/",
        umask=0o022,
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


def _system_path(settings: Settings) -> str:
    runtimes = f"{settings.sandbox_runtimes}/bin:" if settings.sandbox_runtimes else ""
    return f"{runtimes}/usr/local/bin:/usr/bin:/bin"


def _variables(settings: Settings, environment: Environment) -> dict[str, str]:
    variables = {"HOME": HOME, "PWD": WORK_FOLDER, "LANG": "C.UTF-8", "TZ": "UTC", "NO_COLOR": "1"}
    path = filter(None, [environment.variables.get("PATH"), _system_path(settings)])
    return {**variables, **environment.variables, "PATH": ":".join(path)}


def _home_options(disk_bytes: int, environment: Environment, access: BuildAccess) -> list[str]:
    if HOME in access.writable:
        return []
    if not environment.home:
        return ["--size", str(disk_bytes), "--tmpfs", HOME]
    # Neither of these has a size, so only the supervisor holds a run to its limit.
    if _has_overlays():
        return ["--overlay-src", str(environment.home), "--tmp-overlay", HOME]
    return ["--ro-bind", str(environment.home), _HOME_TO_COPY, "--tmpfs", HOME]


@functools.cache
def _has_overlays() -> bool:
    """They came with bubblewrap 0.11, and Ubuntu 24.04 has 0.9. Without them, each run copies the home folder."""
    return b"--tmp-overlay" in subprocess.run(["bwrap", "--help"], capture_output=True).stdout


def _bwrap_command(settings: Settings, disk_bytes: int, environment: Environment, access: BuildAccess) -> list[str]:
    runtimes = [settings.sandbox_runtimes] if settings.sandbox_runtimes else []
    shown = [*(Path("/usr", name) for name in _USR_FOLDERS), Path("/etc/alternatives"), *runtimes]
    # Debian keeps part of the JVM here.
    shown += Path("/etc").glob("java-*-openjdk")
    options = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--unshare-user", "--disable-userns"]
    options += ["--die-with-parent", "--new-session", "--as-pid-1", "--cap-drop", "ALL", "--hostname", "sandbox"]
    options += ["--uid", "1000", "--gid", "1000"]
    options += ["--proc", "/proc", *_home_options(disk_bytes, environment, access)]
    if access.network:
        options.append("--share-net")
    if environment.packages:
        options += ["--ro-bind", str(environment.packages), PACKAGES_FOLDER]
    for inside, outside in access.writable.items():
        options += ["--bind", str(outside), inside]
    # No /dev/zero: a shared mapping of it is memory that the supervisor could not count.
    for device in ("/dev/null", "/dev/random", "/dev/urandom"):
        options += ["--dev-bind", device, device]
    options += ["--symlink", "/tmp", "/dev/shm", "--symlink", "/proc/self/fd", "/dev/fd"]
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        options += ["--symlink", f"/proc/self/fd/{descriptor}", f"/dev/{name}"]
    for system_file in _SYSTEM_FILES.keys() - access.readable.keys():
        options += ["--symlink", _copy_in_tmp(system_file), system_file]
    for top in map(Path, ("/bin", "/lib", "/lib64")):
        if top.is_symlink():
            options += ["--symlink", str(top.readlink()), str(top)]
        else:
            shown.append(top)
    for folder in shown:
        options += ["--ro-bind-try", str(folder), str(folder)]
    for inside, outside in access.readable.items():
        options += ["--ro-bind", str(outside), inside]
    # Workprint's own package holds the hidden tests of the tasks that it ships.
    for secret in (settings.data.resolve(), _PACKAGE.resolve()):
        if secret.is_dir() and any(map(secret.is_relative_to, shown)):
            options += ["--tmpfs", str(secret), "--remount-ro", str(secret)]
    return [*options, "--setenv", "PATH", _system_path(settings), "--remount-ro", "/"]
