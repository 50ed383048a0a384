"""The clock for all timings. Only the harness's process reads it, so that any two times can be compared."""

import time


def now_ms() -> float:
    # Monotonic like time.monotonic(), which on Windows ticks only every 16 ms before Python 3.13.
    return round(time.perf_counter() * 1000, 3)
