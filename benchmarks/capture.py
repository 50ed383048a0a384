"""Carries a real X screen from the recorder, through the MCP server, to the consumer, and times it.

python -m benchmarks.capture --seconds 600                       the soak, with rate, latency and memory
python -m benchmarks.capture --rate 100 --changes 5 --only-changes    a live reader's wait after the screen changes
"""

import argparse
import io
import random
import statistics
import string
import sys
import tempfile
import threading
import time
from array import array
from pathlib import Path

import psutil
from PIL import Image
from Xlib import X
from Xlib.display import Display

from tests.support.displays import x_server
from workprint.capture.local import local_access
from workprint.capture.reader import Reader
from workprint.capture.recording import Recording

LINE = 15


class Page:
    """A full screen of text that scrolls, like a busy terminal. The top left pixel holds the number of the change."""

    def __init__(self, display):
        self.x = Display(display)
        screen = self.x.screen()
        self.width, self.height = screen.width_in_pixels, screen.height_in_pixels
        self.window = screen.root.create_window(
            0, 0, self.width, self.height, 0, X.CopyFromParent, background_pixel=0xFFFFFF, override_redirect=True
        )
        self.pen = self.window.create_gc(background=0xFFFFFF, graphics_exposures=False)
        self.window.map()
        self.changed_at = array("d")
        for _ in range(self.height // LINE):
            self.change()

    def change(self):
        words = "".join(random.choices(string.ascii_letters + " " * 10 + "()=.", k=min(250, self.width // 6)))
        self.window.copy_area(self.pen, self.window, 0, LINE, self.width, self.height - LINE, 0, 0)
        self.pen.change(foreground=random.getrandbits(24) & 0x7F7F7F)
        self.window.image_text(self.pen, 0, self.height - 4, words.encode())
        self.pen.change(foreground=len(self.changed_at))
        self.window.fill_rectangle(self.pen, 0, 0, 2, 2)
        self.changed_at.append(time.monotonic())
        self.x.sync()

    def keep_changing(self, rate, stop):
        # Uneven, so that changes do not fall in step with grabs.
        while not stop.wait(random.uniform(0.5, 1.5) / rate):
            self.change()


def percentiles(seconds):
    cuts = statistics.quantiles(seconds, n=100)
    return f"p50 {cuts[49] * 1000:.1f} ms, p95 {cuts[94] * 1000:.1f} ms, max {max(seconds) * 1000:.1f} ms"


def watch_changes(reader, page, waits, stop):
    frame = reader.newest(since=time.monotonic())
    while not stop.is_set() and not reader.ended:
        if newer := reader.newest(after=frame, changed=True, timeout=1):
            held, frame = time.monotonic(), newer
            number = int.from_bytes(bytes(Image.open(io.BytesIO(frame.png)).getpixel((0, 0))))
            # A grab in the middle of a change has text in that corner.
            if number < len(page.changed_at):
                waits.append(held - page.changed_at[number])


def measure(options, display, data):
    page, stop = Page(display), threading.Event()
    grabbed, admitted, sizes, waits, memory = array("d"), array("d"), array("l"), array("d"), []

    def note(frame):
        grabbed.append(frame.grabbed)
        admitted.append(frame.admitted)
        sizes.append(len(frame.png))

    unchanged_rate = 2 if options.only_changes else None
    with (
        Recording(data, display=display, rate=options.rate, unchanged_rate=unchanged_rate) as recording,
        Reader(local_access(data, recording.run_id), on_frame=note) as reader,
    ):
        (server,) = (child for child in psutil.Process().children() if "serve" in child.cmdline())
        parts = {"recorder": psutil.Process(recording.process.pid), "server": server, "consumer": psutil.Process()}
        threads = [threading.Thread(target=page.keep_changing, args=(options.changes, stop), daemon=True)]
        if options.only_changes:
            threads.append(threading.Thread(target=watch_changes, args=(reader, page, waits, stop), daemon=True))
        for thread in threads:
            thread.start()
        # The frames from before the server had started are verified too, but not timed.
        time.sleep(1)
        began = time.monotonic()
        cpu = {name: sum(part.cpu_times()[:2]) for name, part in parts.items()}
        for _ in range(10):
            time.sleep(options.seconds / 10)
            memory.append({name: part.memory_info().rss / 1e6 for name, part in parts.items()})
        ended = time.monotonic()
        cpu = {name: (sum(part.cpu_times()[:2]) - cpu[name]) / (ended - began) for name, part in parts.items()}
        stop.set()
        for thread in threads:
            thread.join()
        recording.stop()
        receipt = reader.wait()

    timed = [done - grab for grab, done in zip(grabbed, admitted, strict=True) if began <= grab < ended]
    disk = sum(path.stat().st_blocks for path in data.rglob("*")) * 512
    print(f"{receipt.outcome}: {receipt.frames} frames and {receipt.samples} samples verified. {receipt.explanation}")
    print(f"{len(timed) / (ended - began):.2f} frames a second of {statistics.mean(sizes) / 1000:.0f} kB each")
    print(f"grab to admission: {percentiles(timed)}")
    if waits:
        print(f"screen change to frame in hand: {percentiles(waits)} ({len(waits)} changes)")
    for name in parts:
        tenths = " ".join(f"{tenth[name]:.0f}" for tenth in memory)
        print(f"{name}: {cpu[name]:.0%} of a core; MB resident at each tenth: {tenths}")
    print(f"on disk: {disk / 2**20:.0f} MiB")
    return receipt.final


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--rate", type=float, default=20, help="grabs a second")
    parser.add_argument("--changes", type=float, default=40, help="changes of the screen a second")
    parser.add_argument("--only-changes", action="store_true", help="publish an unchanged screen only twice a second")
    options = parser.parse_args()
    with x_server(options.size) as display, tempfile.TemporaryDirectory() as data:
        sys.exit(0 if measure(options, display, Path(data)) else 1)


if __name__ == "__main__":
    main()
