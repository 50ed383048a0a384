"""Every greedy program here stops by itself, so a limit that fails costs a test and not the machine."""

import os
import platform
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.parts import eventually
from workprint.contract.settings import load_settings
from workprint.sandbox import bubblewrap, isolation
from workprint.sandbox.bubblewrap import RunCancelled, run_sandboxed
from workprint.sandbox.isolation import sandbox_problem
from workprint.sandbox.limits import MIB, SandboxLimits

SMALL = SandboxLimits(seconds=3, memory_bytes=96 * MIB, processes=16, disk_bytes=4 * MIB, files=200)

FORKS = """
import os, time
made = 0
try:
    while made < 100:
        if os.fork() == 0:
            time.sleep(20)
            os._exit(0)
        made += 1
except BlockingIOError:
    pass
print(made)
"""
# Each child is well under the limit that the kernel sets on one process.
FILLS_MEMORY_TOGETHER = """
import os, time
os.fork(), os.fork()
held = b"x" * (40 * 2**20)
time.sleep(15)
"""
HOLDS_SOCKETS = """
import os, socket, time
os.fork(), os.fork()
held = [socket.socket(socket.AF_UNIX) for _ in range(100)]
time.sleep(15)
"""
# Each sender is closed with its buffer full, so only one socket is ever open for long.
FILLS_CONNECTIONS = """
import socket, time
listener = socket.create_server(("localhost", 0), backlog=100)
for _ in range(100):
    with socket.create_connection(listener.getsockname()) as sender:
        sender.setblocking(False)
        sender.send(bytes(4 * 2**20))
time.sleep(15)
"""
# Each segment is let go once it is full, so no process holds the memory.
FILLS_SHARED_MEMORY = """
import ctypes, time
libc = ctypes.CDLL(None)
libc.shmat.restype = ctypes.c_void_p
for _ in range(20):
    address = ctypes.c_void_p(libc.shmat(libc.shmget(0, 10 * 2**20, 0o600), None, 0))
    ctypes.memset(address, 1, 10 * 2**20)
    libc.shmdt(address)
time.sleep(15)
"""
FILLS_DISK = "for n in range(30): open(f'big{n}', 'wb').write(b'x' * 2**20)"


def run(code, limits=SMALL):
    return run_sandboxed(load_settings(), ["python3", "-c", code], {"note.txt": "héllo"}, limits)


def test_a_program_has_its_files_and_none_of_the_servers_environment(monkeypatch):
    monkeypatch.setenv("WORKPRINT_OPENAI_API_KEY", "sk-secret")
    done = run("import os; print(open('note.txt').read(), sorted(os.environ)); raise SystemExit(3)")
    assert (done.exit_code, done.stdout) == (3, "héllo ['HOME', 'LANG', 'NO_COLOR', 'PATH', 'PWD', 'TZ']\n")


@pytest.mark.parametrize(
    ("code", "limit"),
    [
        ("import time\nend = time.process_time() + 20\nwhile time.process_time() < end: pass", "time"),
        (FILLS_MEMORY_TOGETHER, "memory"),
        (HOLDS_SOCKETS, "memory"),
        (FILLS_CONNECTIONS, "memory"),
        (FILLS_SHARED_MEMORY, "memory"),
        ("import time\nfor n in range(2000): open(f'f{n}', 'w').close()\ntime.sleep(15)", "disk"),
        ("for n in range(20): print('x' * 2**20)", "output"),
    ],
)
def test_a_greedy_program_is_stopped_and_the_limit_is_named(code, limit):
    done = run(code, SandboxLimits(seconds=0.5) if limit == "time" else SMALL)
    assert (done.exit_code, done.limit) == (None, limit)
    assert len(done.stdout) <= MIB


def test_a_program_that_only_waits_is_stopped(monkeypatch):
    monkeypatch.setattr(SandboxLimits, "idle_seconds", 0.3)
    assert run("import time; time.sleep(20)").limit == "time"


def test_a_program_that_has_work_to_do_is_never_counted_as_idle(monkeypatch):
    """So one that has to share its processor is not timed out by the clock."""
    monkeypatch.setattr(SandboxLimits, "idle_seconds", 0.3)
    assert run("import time\nwhile time.process_time() < 1: pass").exit_code == 0


@pytest.mark.parametrize(
    ("code", "printed"),
    [
        ("import multiprocessing as m\nwith m.Manager() as shared: print(shared.list([1]))", "[1]"),
        ("import multiprocessing as m\nwith m.get_context('forkserver').Pool() as p: print(p.map(abs, [-1]))", "[1]"),
        ("import socket; print(socket.gethostbyname('localhost'), socket.if_nameindex()[0][1])", "127.0.0.1 lo"),
        ("import os; print(os.cpu_count())", "4"),
        ("import getpass; print(getpass.getuser())", "sandbox"),
        ("print(3, file=open('/dev/stdout', 'w')); print(4, file=open('/dev/stderr', 'w'))", "3"),
        ("print(len(open('/dev/stdin').read()))", "0"),
        ("import sys; print('x' * 3_000_000, file=sys.stderr); print('done')", "done"),
    ],
)
def test_a_program_may_use_what_any_machine_offers(code, printed):
    done = run(code, SandboxLimits())
    assert (done.exit_code, done.stdout) == (0, printed + "\n"), done.stderr


def test_a_cancelled_run_leaves_no_process():
    mark = f"# {os.getpid()} cancelled"
    command = ["python3", "-c", f"import time; time.sleep(20) {mark}"]

    def is_running():
        return any(mark in "".join(each.info["cmdline"] or []) for each in psutil.process_iter(["cmdline"]))

    with pytest.raises(RunCancelled):
        run_sandboxed(load_settings(), command, {}, SMALL, should_cancel=is_running)
    eventually(lambda: not is_running())


def test_one_large_allocation_fails_at_once():
    assert "MemoryError" in run("held = b'x' * (400 * 2**20)").stderr


def test_the_disk_fills_at_its_limit():
    done = run(FILLS_DISK)
    assert done.limit == "disk" or "No space left" in done.stderr


def test_forks_stop_at_the_limit_and_none_outlives_the_run():
    mark = f"# {os.getpid()} forks"
    assert 1 <= int(run(FORKS + mark).stdout) < SMALL.processes
    eventually(
        lambda: not any(mark in "".join(each.info["cmdline"] or []) for each in psutil.process_iter(["cmdline"]))
    )


def test_the_limits_hold_for_a_server_that_is_not_root():
    script = f"""
import os
from workprint.contract.settings import load_settings
from workprint.sandbox.bubblewrap import run_sandboxed
from workprint.sandbox.limits import SandboxLimits
settings = load_settings({{"WORKPRINT_DATA": "/nonexistent"}})
run = lambda code: run_sandboxed(settings, ["python3", "-c", code], {{}}, {SMALL!r})
run("")
if os.geteuid() == 0:
    os.setgroups([]), os.setgid(54321), os.setuid(54321)
disk = run({FILLS_DISK!r})
print(int(run({FORKS!r}).stdout) < 16, run({FILLS_MEMORY_TOGETHER!r}).limit, disk.exit_code != 0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "True memory True\n", done.stderr


@pytest.mark.parametrize(
    "attempt",
    [
        "os.memfd_create('m')",
        "mmap.mmap(-1, 4096)",
        "open('/dev/zero')",
        "socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_MPTCP)",
        "open('/x', 'w')",
        "open('/proc/1/fd/1', 'w')",
    ],
)
def test_there_is_no_memory_or_disk_that_goes_uncounted(attempt):
    done = run(f"import mmap, os, socket\ntry: {attempt}\nexcept OSError: print('refused')")
    assert done.stdout == "refused\n"


def test_a_listener_on_the_servers_machine_hears_nothing():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        done = run(f"import socket; socket.create_connection({listener.getsockname()}, 2)")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert done.exit_code == 1


def test_a_data_folder_inside_a_folder_that_is_shown_is_hidden(monkeypatch):
    shown = sorted(path for path in Path("/usr/share").iterdir() if path.is_dir() and any(path.iterdir()))
    listing = f"import os; print(os.listdir({str(shown[0].resolve())!r}))"
    assert run(listing).stdout != "[]\n"
    monkeypatch.setenv("WORKPRINT_DATA", str(shown[0]))
    assert run(listing).stdout == "[]\n"


def test_the_check_passes_here():
    assert sandbox_problem(load_settings()) is None


def test_the_check_notices_missing_isolation(monkeypatch):
    original = bubblewrap._bwrap_command
    monkeypatch.setattr(bubblewrap, "_bwrap_command", lambda *given: [*original(*given)[:-2], "--share-net"])
    assert sandbox_problem(load_settings()) == (
        "Running code on this server is off. "
        "A program in the sandbox could share the server's network, connect to the server's machine, "
        "write outside its folder."
    )


def test_the_check_notices_a_process_limit_that_does_not_bind(monkeypatch):
    monkeypatch.setattr(isolation, "_LIMITS", SandboxLimits(processes=50))
    assert sandbox_problem(load_settings()).endswith("could pass its process limit.")


def test_elsewhere_running_code_is_off_and_says_why(monkeypatch):
    monkeypatch.setenv("PATH", "/nonexistent")
    assert "install the `bubblewrap` package" in sandbox_problem(load_settings())
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    assert "needs Linux" in sandbox_problem(load_settings())
