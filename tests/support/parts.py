"""The real programs that tests drive. A missing one fails the test."""

import os
import random
import shutil
import socket
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path

CACHE = Path.home() / ".cache" / "workprint-test"

QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def search_path():
    """PATH, with the folders that the test command installs into."""
    folders = [*CACHE.glob("*/bin"), *CACHE.glob("*/node_modules/.bin"), *Path("/usr/lib/postgresql").glob("*/bin")]
    return os.pathsep.join([*map(str, folders), os.environ["PATH"], "/usr/sbin"])


def program(name):
    found = shutil.which(name, path=search_path())
    assert found, f"{name} is not installed; `python3 run.py test` installs it"
    return found


def _own_ports():
    """Apart from each other test process's, and from those that the system hands out, so none is taken meanwhile."""
    first = 20_000 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")) % 12 * 1000
    return cycle(random.SystemRandom().sample(range(first, first + 1000), 1000))


_PORTS = _own_ports()


def free_port():
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := next(_PORTS))):
            return port


def eventually(check, seconds=60):
    """Returns the first true value of `check()`."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} s"
        time.sleep(0.05)
    return value
