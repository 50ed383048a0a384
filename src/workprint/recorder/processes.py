"""Recognises a process by the arguments that it was started with."""

import psutil


def command_line(pid: int) -> str:
    """As one string, which is how Chromium rewrites its own on Linux. Empty if it is gone, or not ours to read."""
    try:
        return " ".join(psutil.Process(pid).cmdline())
    except (psutil.Error, OSError):
        return ""
