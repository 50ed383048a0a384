"""Tells a clock that was set from a machine that slept, and keeps the streams on either side of the step in line."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice, pairwise

from msgspec import Struct

from workprint.analysis.clocks.axes import (
    EARLIEST_MS,
    NOISE_MS,
    Arrivals,
    Axis,
    clock_changes,
    least_delay,
    shifted,
    wall_ms,
)
from workprint.analysis.clocks.sleep import WAKING_MS

# No more streams or steps than this are consulted, which bounds the cost. A real session has a few.
CONSULTED = 20


class _Era(Struct):
    """Somewhere between two real times the wall clock was `behind` by one amount."""

    begin: float
    end: float
    behind: float


def drop_steps(clients: list[Axis], arrivals: Arrivals) -> None:
    """Shortens each leap to the time that really passed, where receipts or the desktop's recorder can tell.

    That recorder measures sleep on a clock that cannot be set, so a leap for which it reports none was not sleep.
    """
    leaping = [(axis, list(_passed_by_receipts(axis, arrivals))) for axis in clients if axis.leaps]
    if not leaping:
        return
    desktops = _busiest([axis for axis in clients if axis.stream.source == "desktop"])
    watched = [(wall_ms(axis.stream.events[0]), wall_ms(axis.stream.events[-1])) for axis in desktops]
    naps = [
        (wall_ms(event), (event.payload.seconds or 0) * 1000)
        for axis in clients
        for event in axis.stream.events
        if event.source == "desktop" and event.event_type == "os.suspended"
    ]
    # A paused virtual machine notices nothing, and only the receipts of its busier streams show the pause.
    for axis, proofs in leaping:
        naps += ((wall_ms(axis.stream.events[at]), ms) for (at, _), ms in zip(axis.leaps, proofs, strict=True) if ms)
    naps.sort()
    wakings, slept = [waking for waking, _ in naps], list(accumulate((ms for _, ms in naps), initial=0.0))

    for axis, proofs in leaping:
        kept, dropped = [], []
        for (index, length), proof in zip(axis.leaps, proofs, strict=True):
            begin, end = map(wall_ms, axis.stream.events[index - 1 : index + 1])
            passed = length if proof is None else proof
            if proof is None and any(first - NOISE_MS <= begin and end <= last + NOISE_MS for first, last in watched):
                passed = slept[bisect_right(wakings, end + WAKING_MS)] - slept[bisect_right(wakings, begin)]
            passed = length if passed > length - NOISE_MS else passed if passed > NOISE_MS else 0
            dropped.append((index, passed - length))
            if passed:
                kept.append((index, passed))
        axis.times, axis.leaps = shifted(axis.times, dropped), kept


def _passed_by_receipts(axis: Axis, arrivals: Arrivals) -> Iterator[float | None]:
    """For each leap, the time that passed on the server meanwhile, or None if the receipts do not show it."""
    bounds = pairwise([0, *(index for index, _ in axis.leaps), len(axis.times)])
    delays = [least_delay(axis, arrivals, start, end) for start, end in bounds]
    for (_, length), ((before, was_live), (after, is_live)) in zip(axis.leaps, pairwise(delays), strict=True):
        passed = length + after - before
        # A delivery that was held up makes the time seem longer, but never shorter.
        yield max(passed, 0) if was_live and (is_live or passed < NOISE_MS) else None


def follow_steps(clients: list[Axis]) -> None:
    """A stream that receipts cannot place is as wrong as the clock was when it began, which another stream saw."""
    busiest = _busiest(clients)
    seen = [(axis, eras) for axis in busiest if len(eras := _eras(axis)) > 1]
    if not seen:
        return
    witness, eras = max(seen, key=lambda one: (one[0].is_prompt, len(one[1])))
    for axis in clients:
        if axis is not witness and not axis.is_prompt:
            skew = axis.stream.skew_ms
            # A clock that is set back shows some times twice. A client mostly starts once the last of its kind is gone.
            rivals = [other for other in busiest if other is not axis and other.stream.source == axis.stream.source]
            options = [
                (sum(other.at(0) < axis.at(0) + move < other.at(-1) for other in rivals), abs(move), move)
                for era in eras
                if _fits(axis, move := era.behind - skew, eras)
            ]
            if options and min(options)[1] > NOISE_MS:
                axis.stream.skew_ms = round(skew + min(options)[2])


def _eras(axis: Axis) -> list[_Era]:
    events, times = axis.stream.events, axis.times
    # Without a monotonic clock, a step cannot be told from events that were merged or batched.
    if not axis.zero:
        return []
    starts = [index for index, _ in islice(clock_changes(events, times, 0, len(times) - 1), CONSULTED)]
    begins, ends = [-math.inf, *(axis.at(index - 1) for index in starts)], [*map(axis.at, starts), math.inf]
    return [
        _Era(begin, end, axis.at(index) - wall)
        for index, begin, end in zip((0, *starts), begins, ends, strict=True)
        if (wall := wall_ms(events[index])) >= EARLIEST_MS
    ]


def _fits(axis: Axis, move: float, eras: list[_Era]) -> bool:
    """Whether, moved this far, the stream begins and ends at times that the clock showed, and before it arrived."""
    if axis.measured and axis.stream.skew_ms + move > axis.delay + NOISE_MS:
        return False
    ends = [(axis.at(index) + move, wall_ms(axis.stream.events[index])) for index in (0, -1)]
    return all(
        any(era.begin <= real <= era.end and abs(real - wall - era.behind) <= NOISE_MS for era in eras)
        for real, wall in ends
    )


def _busiest(axes: list[Axis]) -> list[Axis]:
    return sorted(axes, key=lambda axis: -len(axis.times))[:CONSULTED]
