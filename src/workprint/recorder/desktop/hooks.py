"""Chooses the desktop hooks and the clock for this operating system."""

import os
import sys
import time

from workprint.recorder.desktop.window import Hooks


def open_hooks() -> Hooks | None:
    """None where the system offers none."""
    if sys.platform == "win32":
        from workprint.recorder.desktop.windows import WindowsHooks

        return WindowsHooks()
    elif sys.platform == "darwin":  # noqa: RET505 - mypy follows only a whole chain of platform checks
        from workprint.recorder.desktop.macos import MacHooks

        return MacHooks()
    else:
        # Under Wayland, the X server sees only windows of X11 programs, so it would report the wrong window in front.
        if os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland":
            return None
        from workprint.recorder.desktop.x11 import X11Hooks

        try:
            return X11Hooks()
        except OSError:
            return None


def seconds_including_sleep() -> float:
    """A clock that nobody can set, and that runs on while the machine sleeps."""
    if sys.platform == "win32":
        return time.monotonic()
    elif sys.platform == "darwin":  # noqa: RET505
        return time.clock_gettime(time.CLOCK_MONOTONIC)
    else:
        return time.clock_gettime(time.CLOCK_BOOTTIME)
