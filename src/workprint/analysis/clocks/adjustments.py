"""Handles a wall clock that was changed during the session: tells that from sleep, and realigns the streams."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice, pairwise

from msgspec import Struct

from workprint.analysis.clocks.axes import (
    CLOCK_NOISE_MS,
    MIN_VALID_DATE_MS,
    ReceiptTimes,
    TimeAxis,
    clock_changes,
    min_delivery_delay,
    shifted,
    wall_ms,
)
from workprint.analysis.clocks.sleep import MAX_WAKE_REPORT_DELAY_MS

# The most streams, and clock changes in a stream, that are compared. This bounds the cost; real sessions have few.
MAX_COMPARED_ITEMS = 20


class _ClockPeriod(Struct):
    """A period, from `begin` to `end` at the widest, in which the wall clock was `behind` by a constant amount."""

    begin: float
    end: float
    behind: float


def shorten_clock_jumps(clients: list[TimeAxis], receipt_times: ReceiptTimes) -> None:
    """Shortens each clock jump to the time that really passed, where receipts or the desktop recorder show it.

    The desktop recorder measures sleep on a clock that cannot be set. If it was running and reported no sleep, the jump
    was a change of the clock.
    """
    jumping = [(axis, list(_passed_by_receipts(axis, receipt_times))) for axis in clients if axis.jumps]
    if not jumping:
        return
    desktops = _busiest([axis for axis in clients if axis.stream.source == "desktop"])
    watched = [(wall_ms(axis.stream.events[0]), wall_ms(axis.stream.events[-1])) for axis in desktops]
    known_sleeps = [
        (wall_ms(event), (event.payload.seconds or 0) * 1000)
        for axis in clients
        for event in axis.stream.events
        if event.source == "desktop" and event.event_type == "os.suspended"
    ]
    # A paused virtual machine reports no sleep. Only receipts show the pause, so what they show is applied to all
    # streams.
    for axis, measurements in jumping:
        known_sleeps += (
            (wall_ms(axis.stream.events[at]), ms) for (at, _), ms in zip(axis.jumps, measurements, strict=True) if ms
        )
    known_sleeps.sort()
    wakings, slept = (
        [waking for waking, _ in known_sleeps],
        list(accumulate((ms for _, ms in known_sleeps), initial=0.0)),
    )

    for axis, measurements in jumping:
        kept, dropped = [], []
        for (index, length), measured_ms in zip(axis.jumps, measurements, strict=True):
            begin, end = map(wall_ms, axis.stream.events[index - 1 : index + 1])
            passed = length if measured_ms is None else measured_ms
            if measured_ms is None and any(
                first - CLOCK_NOISE_MS <= begin and end <= last + CLOCK_NOISE_MS for first, last in watched
            ):
                passed = (
                    slept[bisect_right(wakings, end + MAX_WAKE_REPORT_DELAY_MS)] - slept[bisect_right(wakings, begin)]
                )
            passed = length if passed > length - CLOCK_NOISE_MS else passed if passed > CLOCK_NOISE_MS else 0
            dropped.append((index, passed - length))
            if passed:
                kept.append((index, passed))
        axis.times, axis.jumps = shifted(axis.times, dropped), kept


def _passed_by_receipts(axis: TimeAxis, receipt_times: ReceiptTimes) -> Iterator[float | None]:
    """For each jump, the time that passed on the server meanwhile, or None if the receipts do not show it."""
    bounds = pairwise([0, *(index for index, _ in axis.jumps), len(axis.times)])
    delays = [min_delivery_delay(axis, receipt_times, start, end) for start, end in bounds]
    for (_, length), ((before, was_live), (after, is_live)) in zip(axis.jumps, pairwise(delays), strict=True):
        passed = length + after - before
        # A delayed delivery can only overstate the time passed, so a short result holds even if it was not live.
        yield max(passed, 0) if was_live and (is_live or passed < CLOCK_NOISE_MS) else None


def align_across_clock_changes(clients: list[TimeAxis]) -> None:
    """Corrects streams whose skew no receipt confirms, using the clock changes that another stream recorded."""
    busiest = _busiest(clients)
    seen = [(axis, periods) for axis in busiest if len(periods := _clock_periods(axis)) > 1]
    if not seen:
        return
    reference, periods = max(seen, key=lambda one: (one[0].is_confirmed_by_receipts, len(one[1])))
    for axis in clients:
        if axis is not reference and not axis.is_confirmed_by_receipts:
            skew = axis.stream.skew_ms
            # After a clock is set back, a stream's dates can fit two periods. Prefer the one where it overlaps fewest
            # streams of the same source, since a client usually starts after the previous one has stopped.
            same_source = [
                other for other in busiest if other is not axis and other.stream.source == axis.stream.source
            ]
            options = [
                (sum(other.at(0) < axis.at(0) + move < other.at(-1) for other in same_source), abs(move), move)
                for period in periods
                if _fits(axis, move := period.behind - skew, periods)
            ]
            if options and min(options)[1] > CLOCK_NOISE_MS:
                axis.stream.skew_ms = round(skew + min(options)[2])


def _clock_periods(axis: TimeAxis) -> list[_ClockPeriod]:
    events, times = axis.stream.events, axis.times
    # Without a monotonic clock, a change of the wall clock looks the same as events that were batched.
    if not axis.zero:
        return []
    starts = [index for index, _ in islice(clock_changes(events, times, 0, len(times) - 1), MAX_COMPARED_ITEMS)]
    begins, ends = [-math.inf, *(axis.at(index - 1) for index in starts)], [*map(axis.at, starts), math.inf]
    return [
        _ClockPeriod(begin, end, axis.at(index) - wall)
        for index, begin, end in zip((0, *starts), begins, ends, strict=True)
        if (wall := wall_ms(events[index])) >= MIN_VALID_DATE_MS
    ]


def _fits(axis: TimeAxis, move: float, periods: list[_ClockPeriod]) -> bool:
    """Whether, moved by `move`, the stream agrees with the clock periods and does not postdate its own receipts."""
    if axis.measured and axis.stream.skew_ms + move > axis.delay + CLOCK_NOISE_MS:
        return False
    ends = [(axis.at(index) + move, wall_ms(axis.stream.events[index])) for index in (0, -1)]
    return all(
        any(
            period.begin <= real <= period.end and abs(real - wall - period.behind) <= CLOCK_NOISE_MS
            for period in periods
        )
        for real, wall in ends
    )


def _busiest(axes: list[TimeAxis]) -> list[TimeAxis]:
    return sorted(axes, key=lambda axis: -len(axis.times))[:MAX_COMPARED_ITEMS]
