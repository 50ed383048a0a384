"""The real programs that tests drive. A missing one fails the test."""

import os
import shutil
import socket
import time
from pathlib import Path

CACHE = Path.home() / ".cache" / "workprint-test"

QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def search_path():
    """PATH, after the folders that the test command installs into."""
    folders = [*CACHE.glob("*/bin"), *CACHE.glob("*/node_modules/.bin"), *Path("/usr/lib/postgresql").glob("*/bin")]
    return os.pathsep.join([*map(str, folders), os.environ["PATH"]])


def program(name):
    found = shutil.which(name, path=search_path())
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
