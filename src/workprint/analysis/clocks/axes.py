"""Gives each event of one stream a time that never runs backwards and includes any time that the machine slept."""

import math
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import cast

from msgspec import Struct

from workprint.contract.events import Event, Source

# A wall clock that shows a date before 2000 was never set.
MIN_VALID_DATE_MS = 946_684_800_000
# A smaller difference between two clocks is put down to network delay or ordinary drift.
CLOCK_NOISE_MS = 5_000
# Batched events can be dated a few seconds out of order. A step back of more than this means the clock was set back.
MIN_SET_BACK_MS = 30_000
# If deliveries keep the same delay for this long, the client was sending live, not catching up on a backlog.
MIN_LIVE_DELIVERY_MS = 10_000

# When the server received the last event of each timely delivery, by the event's `id`.
ReceiptTimes = dict[int, float]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


class TimelineStream(Struct):
    """The events of one client process. `skew_ms` was added to its clock to bring it into line."""

    source: Source
    stream_id: str | None
    events: list[Event]
    closed: bool
    skew_ms: float = 0.0

    @property
    def is_client(self) -> bool:
        return self.source not in ("ai", "system")


class TimeAxis(Struct):
    """The times of one stream's events. `times` counts from `zero`, and `at` gives the corrected absolute time."""

    stream: TimelineStream
    zero: float
    times: list[float]
    # Each forward jump of the wall clock against the monotonic clock, as (event index, milliseconds). A jump means
    # sleep, during which some monotonic clocks stop, or that someone set the clock.
    jumps: list[tuple[int, float]] = []

    # Whether its skew was measured from live deliveries.
    measured: bool = False
    # The least time from an event's date to its receipt.
    delay: float = math.inf

    @property
    def is_confirmed_by_receipts(self) -> bool:
        """Whether the server's receipts confirm this stream's skew."""
        return self.measured and abs(self.delay - self.stream.skew_ms) <= CLOCK_NOISE_MS

    def at(self, index: int) -> float:
        return self.zero + self.stream.skew_ms + self.times[index]


def wall_ms(event: Event) -> float:
    return (event.timestamp_utc - _EPOCH) / _MILLISECOND


def min_delivery_delay(
    axis: TimeAxis, receipt_times: ReceiptTimes, start: int = 0, end: int | None = None
) -> tuple[float, bool]:
    """The least time from one of these events to its receipt, and whether they were delivered live."""
    received = map(receipt_times.get, map(id, axis.stream.events[start:end]))
    delays = [
        (arrival - axis.zero - time, arrival)
        for arrival, time in zip(received, axis.times[start:end], strict=True)
        if arrival is not None
    ]
    if not delays:
        return math.inf, False
    least = min(delays)[0]
    prompt = [arrival for delay, arrival in delays if delay - least < CLOCK_NOISE_MS]
    return least, max(prompt) - min(prompt) >= MIN_LIVE_DELIVERY_MS


def axis_of(stream: TimelineStream) -> TimeAxis:
    events = stream.events
    times = cast("list[float]", [event.monotonic_ms for event in events])
    try:
        steady = events[0].monotonic_ms is not None and sorted(times) == times
    except TypeError:
        steady = False
    if not steady:
        return TimeAxis(stream, 0.0, _times_from_deltas(events, times))

    dated = next((index for index, event in enumerate(events) if wall_ms(event) >= MIN_VALID_DATE_MS), 0)
    zero = highest = wall_ms(events[dated]) - times[dated]
    jumps = []
    for index, offset in clock_changes(events, times, dated, len(events) - 1):
        # Measure from the highest offset so far, so that setting the clock back and correcting it is no jump.
        if offset - highest > CLOCK_NOISE_MS:
            jumps.append((index, offset - highest))
            highest = offset
    return TimeAxis(stream, zero, shifted(times, jumps), jumps)


def clock_changes(events: list[Event], times: list[float], low: int, high: int) -> Iterator[tuple[int, float]]:
    """Each index at which the gap between wall and monotonic time changes, with the new gap. Found by bisection."""
    offset = wall_ms(events[high]) - times[high]
    if abs(offset - (wall_ms(events[low]) - times[low])) <= CLOCK_NOISE_MS:
        return
    if high - low == 1:
        yield high, offset
        return
    yield from clock_changes(events, times, low, (low + high) // 2)
    yield from clock_changes(events, times, (low + high) // 2, high)


def shifted(times: list[float], shifts: list[tuple[int, float]]) -> list[float]:
    """Adds each shift to the times from its index on."""
    moved = times[: shifts[0][0]] if shifts else times
    total = 0.0
    for (start, by), (end, _) in pairwise([*shifts, (len(times), 0.0)]):
        total += by
        moved += [time + total for time in times[start:end]]
    return moved


def _times_from_deltas(events: list[Event], readings: Sequence[float | None]) -> list[float]:
    """Times for a stream whose monotonic clock is absent or broken."""
    walls = [(event.timestamp_utc - _EPOCH) / _MILLISECOND for event in events]
    if walls[0] >= MIN_VALID_DATE_MS and readings.count(None) == len(readings) and sorted(walls) == walls:
        return walls
    dated = next((wall for wall in walls if wall >= MIN_VALID_DATE_MS), None)
    floor = -float("inf") if dated is None else MIN_VALID_DATE_MS
    now = walls[0] if dated is None else dated
    behind = 0.0
    previous: float | None = None
    times = []
    for reading, wall in zip(readings, walls, strict=True):
        if reading is not None and previous is not None and reading >= previous:
            now += reading - previous
            behind = now - wall if wall >= floor else behind
        elif wall >= floor:
            if behind and wall + behind - now > behind - MIN_SET_BACK_MS > 0:
                behind = 0.0
            if wall + behind > now:
                now = wall + behind
            elif now - wall - behind > MIN_SET_BACK_MS:
                behind = now - wall
        previous = reading
        times.append(now)
    return times
