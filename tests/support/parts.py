"""The real programs that tests drive. A missing one fails the test."""

import os
import shutil
import socket
import time
from pathlib import Path

CACHE = Path.home() / ".cache" / "workprint-test"

QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def program(name):
    """The path of a program on PATH, or of one that the test command put in its cache."""
    folders = [*CACHE.glob("*/bin"), *CACHE.glob("*/node_modules/.bin"), *Path("/usr/lib/postgresql").glob("*/bin")]
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    assert found, f"{name} is not installed; `python3 run.py test` installs it"
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(check, seconds=60):
    """Returns the first true value of `check()`."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} s"
        time.sleep(0.05)
    return value
