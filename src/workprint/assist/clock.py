"""The one clock. Every moment is read from it in the harness's process, as the harness learns of it."""

import time


def now_ms() -> float:
    # Monotonic like time.monotonic(), which on Windows ticks only every 16 ms before Python 3.13.
    return round(time.perf_counter() * 1000, 3)
