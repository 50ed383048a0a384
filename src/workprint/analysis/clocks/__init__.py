"""Turns each stream's own clocks into one session time."""

from workprint.analysis.clocks.adjustments import align_across_clock_changes
from workprint.analysis.clocks.alignment import align_by_receipts, align_by_session, align_unset_clocks, cut_at_deadline
from workprint.analysis.clocks.axes import TimelineStream, axis_of
from workprint.analysis.clocks.sleep import Sleep, drop_jumps_while_awake, sleep_windows, without_sleep
from workprint.contract.events import Event
from workprint.contract.records import Record

__all__ = ["Sleep", "TimelineStream", "session_times"]


def session_times(streams: list[TimelineStream], record: Record) -> tuple[list[float], list[Sleep], list[Event]]:
    """The session time of every event, stream after stream, and the sleep that was left out.

    Work done after the deadline is taken out of its stream, and returned last.
    """
    axes = [axis_of(stream) for stream in streams]
    clients = [axis for axis in axes if axis.stream.is_client] or axes
    measured = align_by_receipts(clients, record)
    align_across_clock_changes(clients)
    if not measured:
        align_by_session(clients)
    align_unset_clocks(axes)
    drop_jumps_while_awake(clients)

    overdue = cut_at_deadline(clients, record)
    axes = [axis for axis in axes if axis.times]

    start = min((axis.at(0) for axis in axes), default=0.0)
    times: list[float] = []
    for axis in axes:
        offset = axis.zero + axis.stream.skew_ms - start
        times += [time + offset for time in axis.times] if offset else axis.times
    windows = [(begin - start, end - start, length) for begin, end, length in sleep_windows(clients)]
    return *without_sleep(times, windows), overdue
