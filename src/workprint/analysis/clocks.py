"""Turns each stream's own clocks into one session time.

Each stream is first laid on an axis of real time, sleep included, that never runs backwards. The streams are then
moved into line with each other, and last the sleep is cut out of all of them at once.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate, chain, pairwise
from operator import attrgetter
from typing import cast

from msgspec import Struct

from workprint.contract.events import Event, Source
from workprint.contract.records import Record

# A wall clock that shows a date before 2000 was never set.
EARLIEST_MS = 946_684_800_000
# Less than this between two clocks is delivery delay or time-keeping noise.
NOISE_MS = 5_000
# Merged or batched events step back by seconds; a clock that someone sets back moves further.
SET_BACK_MS = 30_000
# Deliveries that keep the same delay for this long came from a live client, not from a spool.
LIVE_MS = 10_000
# Without live deliveries to measure by, only a difference of minutes is taken for a wrong clock.
PLAINLY_WRONG_MS = 90_000
# Sleep is noticed at the first heartbeat after waking, which may come this much later.
WAKING_MS = 30_000
# Work stamped this soon after the session was submitted still counts, since no clock here is exact.
GRACE_MS = 120_000

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


class Stream(Struct):
    """The events of one client process. `skew_ms` was added to its clock to bring it into line."""

    source: Source
    stream_id: str | None
    events: list[Event]
    closed: bool
    skew_ms: float = 0.0

    @property
    def is_client(self) -> bool:
        return self.source not in ("ai", "system")


class Sleep(Struct):
    """`length_ms` was cut out of the session at `ms`."""

    ms: float
    length_ms: float


class _Axis(Struct):
    """A stream's real times, less `zero`."""

    stream: Stream
    zero: float
    times: list[float]
    # Where the wall clock ran ahead of the monotonic one, which stops during sleep on some systems: index, length.
    leaps: list[tuple[int, float]] = []

    # Whether its skew was measured from live deliveries.
    measured: bool = False

    def at(self, index: int) -> float:
        return self.zero + self.stream.skew_ms + self.times[index]


def session_times(streams: list[Stream], record: Record) -> tuple[list[float], list[Sleep], list[Event]]:
    """The session time of every event, stream after stream, and the sleep that was left out.

    Work done after the deadline is taken out of its stream, and returned last.
    """
    axes = [_axis(stream) for stream in streams]
    clients = [axis for axis in axes if axis.stream.is_client] or axes
    if not _align_by_receipts(clients, record):
        _align_by_session(clients)
    _date_the_undated(axes)
    _drop_lone_leaps(clients)

    overdue = _cut_at_deadline(clients, record)
    axes = [axis for axis in axes if axis.times]

    start = min((axis.at(0) for axis in axes), default=0.0)
    times: list[float] = []
    for axis in axes:
        offset = axis.zero + axis.stream.skew_ms - start
        times += [time + offset for time in axis.times] if offset else axis.times
    naps = [(begin - start, end - start, length) for begin, end, length in _naps(clients)]
    return *_without_sleep(times, naps), overdue


def _wall(event: Event) -> float:
    return (event.timestamp_utc - _EPOCH) / _MILLISECOND


def _axis(stream: Stream) -> _Axis:
    events = stream.events
    readings = list(map(attrgetter("monotonic_ms"), events))
    try:
        steady = readings[0] is not None and sorted(readings) == readings
    except TypeError:
        steady = False
    if not steady:
        return _Axis(stream, 0.0, _by_steps(events))

    times = cast("list[float]", readings)
    dated = next((index for index, event in enumerate(events) if _wall(event) >= EARLIEST_MS), 0)
    zero = highest = _wall(events[dated]) - times[dated]
    leaps = []
    for index, offset in _clock_changes(events, times, dated, len(events) - 1):
        # A clock that was set back and then put right has not leapt.
        if offset - highest > NOISE_MS:
            leaps.append((index, offset - highest))
            highest = offset
    return _Axis(stream, zero, _shifted(times, leaps), leaps)


def _clock_changes(events: list[Event], times: list[float], low: int, high: int) -> Iterator[tuple[int, float]]:
    """Where wall time less monotonic time changes, and to what. Halving spares reading every date."""
    offset = _wall(events[high]) - times[high]
    if abs(offset - (_wall(events[low]) - times[low])) <= NOISE_MS:
        return
    if high - low == 1:
        yield high, offset
        return
    yield from _clock_changes(events, times, low, (low + high) // 2)
    yield from _clock_changes(events, times, (low + high) // 2, high)


def _shifted(times: list[float], shifts: list[tuple[int, float]]) -> list[float]:
    """Adds each shift to the times from its index on."""
    moved = times[: shifts[0][0]] if shifts else times
    total = 0.0
    for (start, by), (end, _) in pairwise([*shifts, (len(times), 0.0)]):
        total += by
        moved += [time + total for time in times[start:end]]
    return moved


def _by_steps(events: list[Event]) -> list[float]:
    """Times for a stream whose monotonic clock is absent or broken."""
    walls = [(event.timestamp_utc - _EPOCH) / _MILLISECOND for event in events]
    dated = next((wall for wall in walls if wall >= EARLIEST_MS), None)
    floor = -float("inf") if dated is None else EARLIEST_MS
    now = walls[0] if dated is None else dated
    behind = 0.0
    previous: float | None = None
    times = []
    for event, wall in zip(events, walls, strict=True):
        reading = event.monotonic_ms
        if reading is not None and previous is not None and reading >= previous:
            now += reading - previous
            behind = now - wall if wall >= floor else behind
        elif wall >= floor:
            if behind and wall + behind - now > behind - SET_BACK_MS > 0:
                behind = 0.0
            if wall + behind > now:
                now = wall + behind
            elif now - wall - behind > SET_BACK_MS:
                behind = now - wall
        previous = reading
        times.append(now)
    return times


def _align_by_receipts(clients: list[_Axis], record: Record) -> bool:
    """Moves clients onto the server's clock. An event cannot arrive before it happened, so the least delay is the skew.

    Returns whether any stream was delivered live, which is what makes the estimate exact.
    """
    arrivals: dict[int, float] = {}
    for receipt, end in zip(record.receipts, accumulate(r.count for r in record.receipts), strict=True):
        if receipt.writer == "session" and not receipt.late and receipt.count and end <= len(record.events):
            arrivals[id(record.events[end - 1])] = receipt.received_at.timestamp() * 1000
    if not arrivals:
        return False

    least: list[float] = []
    live: dict[int, float] = {}
    for number, axis in enumerate(clients):
        delays = [
            (arrival - axis.zero - time, arrival)
            for arrival, time in zip(map(arrivals.get, map(id, axis.stream.events)), axis.times, strict=True)
            if arrival is not None
        ]
        if delays:
            least.append(min(delays)[0])
            prompt = [arrival for delay, arrival in delays if delay - least[-1] < NOISE_MS]
            if max(prompt) - min(prompt) >= LIVE_MS:
                live[number] = least[-1]

    # The streams of one machine share its clock, and a common skew keeps the order among them.
    common = min(live.values() or least, key=abs if live else float, default=0.0)
    if abs(common) < (NOISE_MS if live else PLAINLY_WRONG_MS):
        common = 0.0
    for number, axis in enumerate(clients):
        own, axis.measured = live.get(number, common), bool(live)
        axis.stream.skew_ms = round(own if abs(own - common) > NOISE_MS else common)
    return bool(live)


def _align_by_session(clients: list[_Axis]) -> None:
    """Moves a stream that lies outside the controller's start and end to within them, if it fits."""
    frame = next((axis for axis in clients if axis.stream.events[0].event_type == "session.started"), None)
    if frame is None or frame.at(0) < EARLIEST_MS:
        return
    ended = any(event.event_type == "session.ended" for event in frame.stream.events[-3:])
    # How far the machine's clock had been set back by the end: a stream begun since then is behind by as much.
    set_back = frame.at(-1) - frame.stream.skew_ms - _wall(frame.stream.events[-1])
    for axis in clients:
        early, late = frame.at(0) - axis.at(0), axis.at(-1) - frame.at(-1)
        if early + late > SET_BACK_MS or axis.stream.source == frame.stream.source:
            continue
        if early > SET_BACK_MS:
            explained = early <= set_back <= NOISE_MS - late
            axis.stream.skew_ms += round(set_back if explained else early)
        elif late > SET_BACK_MS and ended:
            axis.stream.skew_ms -= round(late)


def _date_the_undated(axes: list[_Axis]) -> None:
    """A stream whose clock was never set starts with the others."""
    start = min((axis.at(0) for axis in axes if axis.at(0) >= EARLIEST_MS), default=None)
    for axis in axes:
        if start is not None and axis.at(0) < EARLIEST_MS:
            axis.stream.skew_ms += start - axis.at(0)


def _drop_lone_leaps(clients: list[_Axis]) -> None:
    """A leap during which another stream worked on was a clock being set forward, not sleep."""
    busiest = sorted(clients, key=lambda axis: -len(axis.times))[:4]
    for axis in clients:
        kept, dropped, total = [], [], 0.0
        for index, length in axis.leaps:
            begin, end = axis.at(index - 1) - total, axis.at(index) - total
            if any(other is not axis and _is_awake(other, begin, end, length) for other in busiest):
                dropped.append((index, -length))
                total += length
            else:
                kept.append((index, length))
        axis.times, axis.leaps = _shifted(axis.times, dropped), kept


def _is_awake(axis: _Axis, begin: float, end: float, length: float) -> bool:
    """Whether the stream has events where every sleep of this length between `begin` and `end` would lie."""
    offset = axis.zero + axis.stream.skew_ms
    low, high = end - length + NOISE_MS, begin + length - NOISE_MS
    return bisect_left(axis.times, high - offset) > bisect_right(axis.times, low - offset)


def _cut_at_deadline(clients: list[_Axis], record: Record) -> list[Event]:
    """Work done in time counts however late it arrives, and what arrived in time is never cut."""
    submitted = record.session_context.submitted_at
    if submitted is None or not any(receipt.late for receipt in record.receipts):
        return []
    ends = accumulate(receipt.count for receipt in record.receipts)
    late = {
        id(event)
        for receipt, end in zip(record.receipts, ends, strict=True)
        if receipt.late and receipt.writer == "session"
        for event in record.events[end - receipt.count : end]
    }
    overdue: list[Event] = []
    for axis in clients:
        # A skew that is only a guess is never held against the candidate.
        skew = axis.stream.skew_ms if axis.measured else min(axis.stream.skew_ms, 0.0)
        events, kept = axis.stream.events, len(axis.times)
        in_time = bisect_right(axis.times, submitted.timestamp() * 1000 + GRACE_MS - axis.zero - skew)
        while kept > in_time and id(events[kept - 1]) in late:
            kept -= 1
        overdue += (event for event in events[kept:] if not event.event_type.startswith(("session.", "stream.")))
        axis.stream.events, axis.times = events[:kept], axis.times[:kept]
        axis.leaps = [leap for leap in axis.leaps if leap[0] < kept]
    return overdue


def _naps(clients: list[_Axis]) -> Iterator[tuple[float, float, float]]:
    """Each sign of sleep: the times between which it lies, and its length."""
    for axis in clients:
        for index, length in axis.leaps:
            yield axis.at(index - 1), axis.at(index), length
        for index, event in enumerate(axis.stream.events):
            if event.event_type == "os.suspended" and event.payload.seconds:
                length = event.payload.seconds * 1000
                yield axis.at(index) - length - WAKING_MS, axis.at(index) + NOISE_MS, length


def _without_sleep(times: list[float], naps: list[tuple[float, float, float]]) -> tuple[list[float], list[Sleep]]:
    """Cuts each nap from the silences in which it lies, so that a claim of sleep can hide no activity."""
    if not naps:
        return times, []
    silences = [(before, after) for before, after in pairwise(sorted(times)) if after - before > NOISE_MS]
    begins, ends = [begin for begin, _ in silences], [end for _, end in silences]
    cuts: dict[float, float] = {}
    for begin, end, length in set(naps):
        # A laptop may stir in its sleep, or a response arrive meanwhile, so one nap can span several silences.
        first = bisect_right(ends, begin)
        within = silences[first : min(bisect_left(begins, end), first + 100)]
        left = length
        for before, after in sorted(within, key=lambda silence: silence[0] - silence[1]):
            if left <= 0 or after - before < min(length / 2, WAKING_MS):
                break
            cuts[after] = max(cuts.get(after, 0.0), min(left, after - before))
            left -= after - before

    wakings = sorted(cuts)
    slept = list(accumulate(chain([0.0], map(cuts.__getitem__, wakings))))
    sleeps = [Sleep(round(waking - total, 3), cuts[waking]) for waking, total in zip(wakings, slept[1:], strict=True)]
    return [round(time - slept[bisect_right(wakings, time)], 3) for time in times], sleeps
