"""Reads captured frames as they are verified, and identifies the screen in each by comparing pixels."""

import asyncio
import io
import tempfile
import threading
from collections.abc import AsyncIterator, Mapping
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from workprint.assist.clock import now_ms
from workprint.assist.configuration import CaptureSettings
from workprint.assist.screens import Screen
from workprint.capture.local import local_access
from workprint.capture.reader import Reader
from workprint.capture.receipts import CaptureReceipt, Frame
from workprint.capture.recording import Recording, Region
from workprint.contract.errors import WorkprintError

# A screen is normally captured within milliseconds. After this long, something must be covering the window.
TIMEOUT_SECONDS = 30


class SeenFrame(NamedTuple):
    screen: Screen
    frame: Frame
    at: float


class FrameWatcher:
    """Keeps frames that show an expected screen. Any other, such as one with a notification on top, is ignored."""

    def __init__(self, recording: Recording, reader: Reader) -> None:
        self.recording, self._reader = recording, reader
        self._expected: dict[bytes, Screen] = {}
        self._first: dict[Screen, SeenFrame] = {}
        self._changed = asyncio.Event()
        threading.Thread(target=self._follow, args=(asyncio.get_running_loop(),), daemon=True).start()

    def expect(self, pictures: Mapping[Screen, Image.Image]) -> None:
        self._expected = {picture.convert("RGB").tobytes(): screen for screen, picture in pictures.items()}
        self._first = {}

    @property
    def newest(self) -> SeenFrame:
        return next(reversed(self._first.values()))

    async def showing(self, screen: Screen) -> SeenFrame:
        """Waits for the first verified frame that shows this screen, and returns it."""
        while screen not in self._first:
            await self.change()
        return self._first[screen]

    async def change(self) -> None:
        self._changed.clear()
        if receipt := self._reader.receipt:
            raise WorkprintError(f"Screen capture ended during the run ({receipt.reason or receipt.state}).")
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await self._changed.wait()
        except TimeoutError:
            raise WorkprintError("Capture does not show the window. Uncover it, and keep the screen awake.") from None

    async def finish(self) -> CaptureReceipt:
        await asyncio.to_thread(self.recording.stop)
        return await asyncio.to_thread(self._reader.wait)

    def _follow(self, loop: asyncio.AbstractEventLoop) -> None:
        frame = None
        try:
            while frame := self._reader.newest(after=frame, changed=True):
                loop.call_soon_threadsafe(self._recognise, frame, now_ms())
            loop.call_soon_threadsafe(self._changed.set)
        except RuntimeError:  # The loop has closed, so nobody is waiting.
            return

    def _recognise(self, frame: Frame, at: float) -> None:
        if screen := self._expected.get(Image.open(io.BytesIO(frame.png)).convert("RGB").tobytes()):
            self._first.setdefault(screen, SeenFrame(screen, frame, at))
            self._changed.set()


@asynccontextmanager
async def open_frame_watcher(
    display: str | None, region: Region, settings: CaptureSettings
) -> AsyncIterator[FrameWatcher]:
    with ExitStack() as stack:
        data = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="workprint-", ignore_cleanup_errors=True)))
        recording = stack.enter_context(
            Recording(data, display=display, region=region, rate=settings.rate, unchanged_rate=settings.unchanged_rate)
        )
        yield FrameWatcher(recording, stack.enter_context(Reader(local_access(data, recording.run_id))))
