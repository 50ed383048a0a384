"""The sandbox's first process. It reads one job, runs it, holds it to its limits, and prints what happened.

This file's text is run by the system's Python inside the sandbox, so it imports only the standard library. The kernel
delivers no signal to a namespace's first process from within, and ends every other process when that one exits.
"""

from __future__ import annotations

import ctypes
import json
import os
import re
import resource
import select
import signal
import sys
import time

PR_SET_DUMPABLE, PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 4, 22, 2
POLL_SECONDS = 0.02
# To list a sandbox's connections, the kernel goes through all of the machine's, which takes milliseconds.
TCP_POLL_SECONDS = 0.2
MAX_PROCESSORS = 4
# A gap this long between two checks of the limits means that the machine froze.
STALL_SECONDS = 2
# The kernel holds a socket's buffers, so each socket is counted as if they were full.
SOCKET_BYTES = 512 * 1024
# The program's standard output and error, and descriptor 3, on which a hidden test gives its answer.
CHANNELS = ("stdout", "stderr", "answer")
MEMORY_FIELDS = re.compile(rb"(?:RssAnon|VmPTE|VmSwap):\s+(\d+)")

libc = ctypes.CDLL(None, use_errno=True)


class SandboxJob:
    command: list[str]
    removed: list[str]
    # Each one's path, mode and size. Their contents follow the job on standard input.
    files: list[tuple[str, str, int]]
    variables: dict[str, str]
    outputs: list[str]
    stdin: str
    stdout: str
    system_files: dict[str, str]
    rlimits: dict[str, int]
    seccomp: str
    # An environment is being built, on the machine's own disk and network.
    is_build: bool
    copy_home_from: str | None
    cpu_seconds: float
    idle_seconds: float
    memory_bytes: int
    disk_bytes: int
    output_bytes: int
    output_file_bytes: int
    max_files: int


def write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(text.encode())


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        for name in os.listdir(path):
            remove(f"{path}/{name}")
        os.rmdir(path)
    elif os.path.lexists(path):
        os.unlink(path)


def write_work(job: SandboxJob) -> None:
    """Turns the starter, if the environment holds one, into the job's files."""
    for path in job.removed:
        remove(path)
    for path in job.removed:
        # A folder that was emptied goes too: Python, for one, would still import it.
        while (path := os.path.dirname(path)) and os.path.isdir(path) and not os.listdir(path):
            os.rmdir(path)
    for path, mode, size in job.files:
        content = sys.stdin.buffer.read(size)
        remove(path)
        folder = os.path.dirname(path) or "."
        if not os.path.isdir(folder):
            # `setup` may have left a file where the work has a folder.
            blocker = folder
            while blocker and not os.path.lexists(blocker):
                blocker = os.path.dirname(blocker)
            if not os.path.isdir(blocker):
                remove(blocker)
            os.makedirs(folder)
        if mode == "link":
            os.symlink(content, path)
        else:
            with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o755 if mode == "executable" else 0o644), "wb") as file:
                file.write(content)
            if job.is_build:
                # Caches that go by a file's date, some only to the second, then see any run's version as newer.
                os.utime(path, (time.time() - 3600,) * 2)


def read_outputs(job: SandboxJob) -> dict[str, str] | None:
    """The files that the job asked for, in base64, or None if they are too large together."""
    if not job.outputs:
        return {}
    import binascii
    import glob

    # Nothing is left running that could swap a file for a link or a pipe while it is read.
    try:
        os.kill(-1, signal.SIGKILL)
        while True:
            os.wait()
    except (ProcessLookupError, ChildProcessError):
        pass
    outputs, room = {}, job.output_file_bytes
    for pattern in job.outputs:
        for path in glob.iglob(pattern, recursive=True):
            if os.path.isfile(path) and os.path.realpath(path).startswith("/tmp/") and os.access(path, os.R_OK):
                # Each also costs its name, so that there is an end to empty files and to loops of links.
                room -= os.path.getsize(path) + len(path) + 1024
                if room < 0:
                    return None
                name = os.fsencode(path).decode(errors="replace")
                outputs[name] = binascii.b2a_base64(read(path), newline=False).decode()
    return outputs


def exec_program(job: SandboxJob, writers: list[int]) -> None:
    os.dup2(os.open("/tmp/.stdin", os.O_RDONLY), 0)
    for number, writer in enumerate(writers, 1):
        os.dup2(writer, number)
    if job.stdout != "keep":
        os.dup2(2 if job.stdout == "merge" else os.open("/dev/null", os.O_WRONLY), 1)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # A lower priority than the server and the supervisor, so that a busy program starves neither.
    os.nice(5)
    # Toolchains start a worker for each processor that they may use. Runs start at different ones, to spread the load.
    processors = sorted(os.sched_getaffinity(0))
    first = int.from_bytes(os.urandom(2), "big") % len(processors)
    os.sched_setaffinity(0, (processors[first:] + processors[:first])[:MAX_PROCESSORS])
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    for name, limit in job.rlimits.items():
        kind = getattr(resource, name)
        inherited = resource.getrlimit(kind)[1]
        limit = limit if inherited == resource.RLIM_INFINITY else min(limit, inherited)
        resource.setrlimit(kind, (limit, limit))
    rules = ctypes.create_string_buffer(bytes.fromhex(job.seccomp))
    program = (ctypes.c_ulong * 2)(len(job.seccomp) // 16, ctypes.addressof(rules))
    if libc.prctl(PR_SET_SECCOMP, ctypes.c_ulong(SECCOMP_MODE_FILTER), program):
        raise OSError(ctypes.get_errno(), "the system call filter was refused")
    os.execvpe(job.command[0], job.command, job.variables)


class ResourceUsage:
    """What the program's processes have used between them."""

    def __init__(self, job: SandboxJob) -> None:
        self.job = job
        self.cpu_at_start = ended_cpu_seconds()
        self.disk_at_start = os.statvfs("/tmp")
        self.checked_at = self.tcp_checked_at = time.monotonic()
        self.cpu_seconds = self.idle_seconds = 0.0
        self.memory_bytes = self.tcp_bytes = 0
        self.stalled = False

    def update(self) -> None:
        gap = time.monotonic() - self.checked_at
        self.checked_at += gap
        self.stalled |= gap > STALL_SECONDS
        self.cpu_seconds = ended_cpu_seconds() - self.cpu_at_start
        self.memory_bytes = shared_memory_bytes() + (0 if self.job.is_build else self.network_bytes())
        is_idle = True
        for process in os.listdir("/proc"):
            if process.isdigit() and process != "1":
                try:
                    self.cpu_seconds += sum(map(int, stat_fields(process)[11:15])) / os.sysconf("SC_CLK_TCK")
                    self.memory_bytes += memory_bytes(process)
                    is_idle = is_idle and not is_runnable(process)
                except OSError:
                    pass  # It ended meanwhile.
        if is_idle and gap <= STALL_SECONDS:
            self.idle_seconds += gap

    def network_bytes(self) -> int:
        if self.checked_at - self.tcp_checked_at >= TCP_POLL_SECONDS:
            self.tcp_checked_at, self.tcp_bytes = self.checked_at, tcp_queue_bytes()
        return socket_bytes() + self.tcp_bytes


def ended_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def socket_bytes() -> int:
    return SOCKET_BYTES * int(read("/proc/net/sockstat").split()[2])


def tcp_queue_bytes() -> int:
    """A TCP connection's buffers can grow past SOCKET_BYTES, and outlive the socket."""
    names, values = (line.split() for line in read("/proc/net/snmp").splitlines() if line.startswith(b"Tcp:"))
    if values[names.index(b"OutSegs")] == b"0":
        return 0
    tables = [table for table in ("/proc/net/tcp", "/proc/net/tcp6") if os.path.exists(table)]
    connections = [line.split() for table in tables for line in read(table).splitlines()[1:]]
    return sum(int(queued, 16) for connection in connections for queued in connection[4].split(b":"))


def shared_memory_bytes() -> int:
    """System V segments, which PostgreSQL needs. They belong to the sandbox, not to any of its processes."""
    segments = [line.split() for line in read("/proc/sysvipc/shm").splitlines()[1:]]
    return sum(int(resident) + int(swapped) for *_, resident, swapped in segments)


def stat_fields(process: str) -> list[bytes]:
    """The fields of /proc/PID/stat that follow the process's name, which may itself hold spaces."""
    return read(f"/proc/{process}/stat").rpartition(b")")[2].split()


def is_runnable(process: str) -> bool:
    """Whether any of its threads is computing, or is waiting for the machine's processor (R) or disk (D)."""
    threads = os.listdir(f"/proc/{process}/task")
    return any(stat_fields(f"{process}/task/{thread}")[0] in (b"R", b"D") for thread in threads)


def memory_bytes(process: str) -> int:
    # Once a process's main thread has ended, its memory shows only in the status of its other threads.
    for thread in os.listdir(f"/proc/{process}/task"):
        if sizes := MEMORY_FIELDS.findall(read(f"/proc/{process}/task/{thread}/status")):
            return 1024 * sum(map(int, sizes))
    return 0


def exceeded_limit(job: SandboxJob, usage: ResourceUsage) -> str | None:
    disk = os.statvfs("/tmp")
    if usage.memory_bytes > job.memory_bytes:
        return "memory"
    written = (usage.disk_at_start.f_bfree - disk.f_bfree) * disk.f_frsize
    created = usage.disk_at_start.f_ffree - disk.f_ffree
    if disk.f_bavail == 0 or (not job.is_build and (written > job.disk_bytes or created > job.max_files)):
        return "disk"
    if usage.cpu_seconds > job.cpu_seconds or usage.idle_seconds > job.idle_seconds:
        return "time"
    return None


def watch(
    job: SandboxJob, program: int, output: dict[int, bytearray], usage: ResourceUsage
) -> tuple[int | None, str | None]:
    """The program's exit code, or the limit that it passed."""
    readers, exit_code = list(output), None
    stdout, stderr, answer = output.values()
    # A check takes about a millisecond. Between two, a program can pass a larger limit by the same share of it.
    check_seconds = POLL_SECONDS * min(max(job.memory_bytes / 2**29, 1), 4)
    while True:
        ready = select.select(readers, [], [], 0 if exit_code is not None else POLL_SECONDS if readers else 0.002)[0]
        if exit_code is not None and not ready:
            return exit_code, None
        for reader in ready:
            if chunk := os.read(reader, 65536):
                output[reader] += chunk
            else:
                readers.remove(reader)
        if len(stderr) > job.output_bytes:
            del stderr[job.output_bytes // 4 : -job.output_bytes // 4]
        if len(stdout) + len(answer) > job.output_bytes:
            return None, "output"
        if time.monotonic() - usage.checked_at >= check_seconds:
            usage.update()
            if limit := exceeded_limit(job, usage):
                return None, limit
        if exit_code is None and (ended := os.waitpid(-1, os.WNOHANG))[0] == program:
            exit_code = os.waitstatus_to_exitcode(ended[1])


def main() -> None:
    job = SandboxJob()
    job.__dict__.update(json.loads(sys.stdin.buffer.readline()))
    # If the machine runs short of memory, the kernel kills the sandbox before the server.
    write("/proc/self/oom_score_adj", "1000")
    # Keeps the program out of this process's memory and descriptors.
    libc.prctl(PR_SET_DUMPABLE, ctypes.c_ulong(0))
    if job.copy_home_from and os.spawnlp(os.P_WAIT, "cp", "cp", "-a", f"{job.copy_home_from}/.", "/tmp"):
        sys.exit("The environment could not be copied.")
    os.makedirs("/tmp/work", exist_ok=True)
    os.chdir("/tmp/work")
    write("/tmp/.stdin", job.stdin)
    for path, text in job.system_files.items():
        write(path, text)
    write_work(job)
    pipes = [os.pipe() for _ in CHANNELS]
    usage = ResourceUsage(job)
    program = os.fork()
    if program == 0:
        try:
            exec_program(job, [writer for _, writer in pipes])
        except OSError as error:
            os.write(2, f"{job.command[0]}: {error.strerror}\n".encode())
        os._exit(127)
    for _, writer in pipes:
        os.close(writer)
    output = {reader: bytearray() for reader, _ in pipes}
    exit_code, limit = watch(job, program, output, usage)
    usage.update()
    texts = [text[: job.output_bytes].decode(errors="replace") for text in output.values()]
    if (outputs := read_outputs(job)) is None:
        exit_code, limit, outputs = None, "disk", {}
    report = {
        "exit_code": exit_code,
        "limit": limit,
        "outputs": outputs,
        **{CHANNELS[n]: text for n, text in enumerate(texts)},
    }
    print(json.dumps({**report, "seconds": usage.cpu_seconds + usage.idle_seconds, "stalled": usage.stalled}))


if __name__ == "__main__":
    main()
