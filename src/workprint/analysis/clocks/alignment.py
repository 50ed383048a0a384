"""Corrects each stream's clock to agree with the other streams and the server, and applies the deadline."""

import math
from bisect import bisect_right
from itertools import accumulate

from workprint.analysis.clocks.adjustments import shorten_clock_jumps
from workprint.analysis.clocks.axes import (
    CLOCK_NOISE_MS,
    MIN_SET_BACK_MS,
    MIN_VALID_DATE_MS,
    ReceiptTimes,
    TimeAxis,
    min_delivery_delay,
    wall_ms,
)
from workprint.contract.events import Event
from workprint.contract.records import Record

# If no events were delivered live, delays are unreliable, so only a difference this large is taken for a wrong clock.
MIN_UNMEASURED_SKEW_MS = 90_000
# Work stamped this soon after the session was submitted still counts, since no clock here is exact.
DEADLINE_GRACE_MS = 120_000
_ENDING_EVENTS = ("session.", "stream.", "ide.file.submitted", "ide.workspace.submitted")


def align_by_receipts(clients: list[TimeAxis], record: Record) -> bool:
    """Sets each client's skew from the server's receipts. Returns whether any stream was delivered live.

    An event cannot arrive before it happened, so the smallest delay from an event's time to its receipt estimates the
    skew. The estimate is only exact for a stream that was sent as it happened, not from a backlog.
    """
    receipt_times: ReceiptTimes = {}
    for receipt, end in zip(record.receipts, accumulate(r.count for r in record.receipts), strict=True):
        if receipt.writer == "session" and not receipt.late and receipt.count and end <= len(record.events):
            receipt_times[id(record.events[end - 1])] = receipt.received_at.timestamp() * 1000
    if not receipt_times:
        return False

    shorten_clock_jumps(clients, receipt_times)
    live: dict[int, float] = {}
    for number, axis in enumerate(clients):
        axis.delay, is_live = min_delivery_delay(axis, receipt_times)
        if is_live:
            live[number] = axis.delay
    least = [axis.delay for axis in clients if axis.delay < math.inf]

    # Streams from one machine share a clock. Giving them all the same skew keeps their order relative to each other.
    common = min(live.values() or least, key=abs if live else float, default=0.0)
    if abs(common) < (CLOCK_NOISE_MS if live else MIN_UNMEASURED_SKEW_MS):
        common = 0.0
    for number, axis in enumerate(clients):
        own, axis.measured = live.get(number, common), bool(live)
        axis.stream.skew_ms = round(own if abs(own - common) > CLOCK_NOISE_MS else common)
    return bool(live)


def align_by_session(clients: list[TimeAxis]) -> None:
    """Shifts a stream that starts before the controller's or ends after it, if it then fits between the two."""
    controller = next((axis for axis in clients if axis.stream.events[0].event_type == "session.started"), None)
    if controller is None or controller.at(0) < MIN_VALID_DATE_MS:
        return
    ended = any(event.event_type == "session.ended" for event in controller.stream.events[-3:])
    # How far the machine's clock was set back during the session. A stream that started afterwards is that far behind.
    set_back = controller.at(-1) - controller.stream.skew_ms - wall_ms(controller.stream.events[-1])
    for axis in clients:
        early, late = controller.at(0) - axis.at(0), axis.at(-1) - controller.at(-1)
        if early + late > MIN_SET_BACK_MS or axis.stream.source == controller.stream.source:
            continue
        if early > MIN_SET_BACK_MS:
            explained = early <= set_back <= CLOCK_NOISE_MS - late
            axis.stream.skew_ms += round(set_back if explained else early)
        elif late > MIN_SET_BACK_MS and ended:
            axis.stream.skew_ms -= round(late)


def align_unset_clocks(axes: list[TimeAxis]) -> None:
    """Moves any stream whose clock was never set so that it starts when the earliest other stream does."""
    start = min((axis.at(0) for axis in axes if axis.at(0) >= MIN_VALID_DATE_MS), default=None)
    for axis in axes:
        if start is not None and axis.at(0) < MIN_VALID_DATE_MS:
            axis.stream.skew_ms += start - axis.at(0)


def cut_at_deadline(clients: list[TimeAxis], record: Record) -> list[Event]:
    """Removes and returns the events that both happened after submission and were delivered late."""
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
        # A skew that was not measured may move events earlier but never later, so a bad estimate cannot lose work.
        skew = axis.stream.skew_ms if axis.measured else min(axis.stream.skew_ms, 0.0)
        events, kept = axis.stream.events, len(axis.times)
        in_time = bisect_right(axis.times, submitted.timestamp() * 1000 + DEADLINE_GRACE_MS - axis.zero - skew)
        while kept > in_time and id(events[kept - 1]) in late:
            kept -= 1
        overdue += (event for event in events[kept:] if not event.event_type.startswith(_ENDING_EVENTS))
        axis.stream.events, axis.times = events[:kept], axis.times[:kept]
        axis.jumps = [jump for jump in axis.jumps if jump[0] < kept]
    return overdue
