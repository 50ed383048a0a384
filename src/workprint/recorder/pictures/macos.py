"""Takes a screenshot of one window on macOS, which works once the person has allowed screen recording."""

import subprocess

from PIL import Image, ImageGrab


def take(handle: int) -> Image.Image | None:
    try:
        return ImageGrab.grab(window=handle).convert("RGB")
    except (OSError, subprocess.CalledProcessError):
        return None
