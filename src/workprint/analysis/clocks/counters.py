"""Makes the session's times agree with the recorders' counters, which give the true order whatever the clocks say."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from workprint.analysis.clocks.axes import TimelineStream, shifted

# The step added to put one event after another. It is too small to affect any measurement.
_TICK_MS = 0.001


class _OrderGroup(NamedTuple):
    """Events of one stream that share an `order`. Indexes are into the times of all streams."""

    order: tuple[int, int]
    stream_start_ms: float
    stream: int
    first: int
    last: int


def follow_counters(streams: list[TimelineStream], times: list[float]) -> list[float]:
    """Returns corrected times. An event dated before one with a lower `order` moves later, with the rest of its stream.

    `times` has the time of every event, stream after stream.
    """
    if sum(stream.source == "ide" for stream in streams) < 2:
        return times
    delays = [0.0] * len(streams)
    shifts: list[tuple[int, float]] = []
    latest_ms, latest_stream = -math.inf, None
    for group in sorted(_order_groups(streams, times)):
        too_early = latest_ms + _TICK_MS - times[group.first] - delays[group.stream]
        if group.stream != latest_stream and too_early > 0:
            delays[group.stream] += too_early
            shifts.append((group.first, too_early))
        latest_ms, latest_stream = times[group.last] + delays[group.stream], group.stream
    if not shifts:
        return times

    moved: list[float] = []
    for stream in streams:
        start, end = len(moved), len(moved) + len(stream.events)
        moved += shifted(times[start:end], sorted((at - start, by) for at, by in shifts if start <= at < end))
    return moved


def _order_groups(streams: list[TimelineStream], times: list[float]) -> Iterator[_OrderGroup]:
    start = 0
    for number, stream in enumerate(streams):
        order, first, last = None, 0, 0
        for index, event in enumerate(stream.events, start):
            if event.order is None:
                continue
            # Within a stream the sequence numbers decide, so a counter that goes back is taken as standing still.
            if order is None or event.order > order:
                if order is not None:
                    yield _OrderGroup(order, times[start], number, first, last)
                order, first = event.order, index
            last = index
        if order is not None:
            yield _OrderGroup(order, times[start], number, first, last)
        start += len(stream.events)
