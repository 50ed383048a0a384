"""Grabs a display, or a region of it, as PNG."""

import math
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import mss
from PIL import Image

from workprint.capture.wire import MAX_FRAME_BYTES
from workprint.contract.errors import BadInput, WorkprintError
from workprint.png import write_png

# Takes a screenshot and returns the PNGs to add to the recording: usually one, and none if there is nothing new.
Grab = Callable[[], Iterable[bytes]]


class Region(NamedTuple):
    left: int
    top: int
    width: int
    height: int


@contextmanager
def open_screen(display: str | None, region: Region | None, unchanged_rate: float | None = None) -> Iterator[Grab]:
    """Connects to the display, and yields a function that takes a screenshot each time it is called.

    `unchanged_rate` is the most frames a second that the function returns while the screen does not change. With None,
    every call returns a frame.
    """
    if sys.platform == "linux" and not display and os.environ.get("WAYLAND_DISPLAY"):
        raise WorkprintError("Wayland does not let a program grab the screen. Use an X11 session, or give --display.")
    try:
        with mss.MSS(display=display) if display else mss.MSS() as screen:
            yield _Grabber(screen, _area(screen, region), 1 / unchanged_rate if unchanged_rate else 0).grab
    except mss.ScreenShotError as error:
        raise WorkprintError(f"The screen cannot be grabbed ({error}). Run on a desktop, or give --display.") from None


def _area(screen: mss.MSS, region: Region | None) -> Region:
    whole = Region(*(screen.monitors[0][side] for side in Region._fields))
    if region and not (
        whole.left <= region.left < region.left + region.width <= whole.left + whole.width
        and whole.top <= region.top < region.top + region.height <= whole.top + whole.height
    ):
        raise BadInput(f"The region is not inside the screen, which is {whole.width} by {whole.height}.")
    return region or whole


class _Grabber:
    def __init__(self, screen: mss.MSS, area: Region, repeat_seconds: float) -> None:
        self._screen, self._area, self._repeat_seconds = screen, area._asdict(), repeat_seconds
        self._pixels, self._png, self._last_returned_at = bytearray(), b"", -math.inf

    def grab(self) -> list[bytes]:
        shot = self._screen.grab(self._area)
        if shot.raw != self._pixels:
            self._pixels = shot.raw
            self._png = write_png(Image.frombuffer("RGB", shot.size, shot.raw, "raw", "BGRX", 0, 1), MAX_FRAME_BYTES)
        elif time.monotonic() - self._last_returned_at < self._repeat_seconds:
            return []
        self._last_returned_at = time.monotonic()
        return [self._png]
