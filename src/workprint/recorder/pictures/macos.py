"""The window server gives one window's own pixels, once the person has allowed screen recording."""

import subprocess

from PIL import Image, ImageGrab


def take(handle: int) -> Image.Image | None:
    try:
        return ImageGrab.grab(window=handle).convert("RGB")
    except (OSError, subprocess.CalledProcessError):
        return None
