"""Finds when the machine slept, and removes that time from the session's clock."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, chain, pairwise

from msgspec import Struct

from workprint.analysis.clocks.axes import CLOCK_NOISE_MS, TimeAxis, shifted

# Sleep is noticed at the first heartbeat after waking, which may come this much later.
MAX_WAKE_REPORT_DELAY_MS = 30_000


class Sleep(Struct):
    """`length_ms` was cut out of the session at `ms`."""

    ms: float
    length_ms: float


def drop_jumps_while_awake(clients: list[TimeAxis]) -> None:
    """Undoes each clock jump during which another stream had events: the clock was set, and nothing slept."""
    busiest = sorted(clients, key=lambda axis: -len(axis.times))[:4]
    for axis in clients:
        kept, dropped, total = [], [], 0.0
        for index, length in axis.jumps:
            begin, end = axis.at(index - 1) - total, axis.at(index) - total
            if any(other is not axis and _is_awake(other, begin, end, length) for other in busiest):
                dropped.append((index, -length))
                total += length
            else:
                kept.append((index, length))
        axis.times, axis.jumps = shifted(axis.times, dropped), kept


def _is_awake(axis: TimeAxis, begin: float, end: float, length: float) -> bool:
    """Whether the stream has events that rule out a sleep of `length` anywhere between `begin` and `end`."""
    offset = axis.zero + axis.stream.skew_ms
    low, high = end - length + CLOCK_NOISE_MS, begin + length - CLOCK_NOISE_MS
    return bisect_left(axis.times, high - offset) > bisect_right(axis.times, low - offset)


def sleep_windows(clients: list[TimeAxis]) -> Iterator[tuple[float, float, float]]:
    """Each clock jump or reported sleep, as its earliest start, its latest end and its length."""
    for axis in clients:
        for index, length in axis.jumps:
            yield axis.at(index - 1), axis.at(index), length
        for index, event in enumerate(axis.stream.events):
            if event.event_type == "os.suspended" and event.payload.seconds:
                length = event.payload.seconds * 1000
                yield axis.at(index) - length - MAX_WAKE_REPORT_DELAY_MS, axis.at(index) + CLOCK_NOISE_MS, length


def without_sleep(times: list[float], windows: list[tuple[float, float, float]]) -> tuple[list[float], list[Sleep]]:
    """The times with sleep removed, and the sleeps. Only gaps between events are cut, so no activity is hidden."""
    if not windows:
        return times, []
    silences = [(before, after) for before, after in pairwise(sorted(times)) if after - before > CLOCK_NOISE_MS]
    begins, ends = [begin for begin, _ in silences], [end for _, end in silences]
    cuts: dict[float, float] = {}
    for begin, end, length in set(windows):
        # A laptop may wake briefly, or an AI's response arrive meanwhile, so one sleep can span several gaps.
        first = bisect_right(ends, begin)
        within = silences[first : min(bisect_left(begins, end), first + 100)]
        left = length
        for before, after in sorted(within, key=lambda silence: silence[0] - silence[1]):
            if left <= 0 or after - before < min(length / 2, MAX_WAKE_REPORT_DELAY_MS):
                break
            cuts[after] = max(cuts.get(after, 0.0), min(left, after - before))
            left -= after - before

    wakings = sorted(cuts)
    slept = list(accumulate(chain([0.0], map(cuts.__getitem__, wakings))))
    sleeps = [Sleep(round(waking - total, 3), cuts[waking]) for waking, total in zip(wakings, slept[1:], strict=True)]
    return [round(time - slept[bisect_right(wakings, time)], 3) for time in times], sleeps
