"""Takes a screenshot of a single window, on each operating system. The whole screen is never captured."""

import sys

from PIL.Image import Image


def picture_of(handle: int) -> Image | None:
    """None whenever it is not certain that the picture would hold nothing but this window."""
    if sys.platform == "win32":
        from workprint.recorder.pictures.windows import take
    elif sys.platform == "darwin":
        from workprint.recorder.pictures.macos import take
    else:
        from workprint.recorder.pictures.x11 import take
    return take(handle)
