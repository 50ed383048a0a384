"""The screen that the window opens on."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from workprint.assist.desktop.drawing import HEIGHT, WIDTH
from workprint.contract.errors import WorkprintError


@contextmanager
def open_display(on_screen: bool) -> Iterator[str | None]:
    """Gives an X display's name, or None where there is no X. On Linux it is a private one unless `on_screen`."""
    if sys.platform != "linux" or on_screen:
        yield os.environ.get("DISPLAY") if sys.platform == "linux" else None
        return
    if not (xvfb := shutil.which("Xvfb")):
        raise WorkprintError("Xvfb is not installed. Install it (apt install xvfb), or calibrate with --on-screen.")
    # With -terminate it ends with its last client, even if this process is killed.
    command = [xvfb, "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-nolisten", "tcp", "-terminate"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True) as server:
        try:
            assert server.stdout
            if not (number := server.stdout.readline().strip()):
                raise WorkprintError("Xvfb did not start. Run it by hand to see why, or calibrate with --on-screen.")
            yield f":{number.decode()}"
        finally:
            server.terminate()
