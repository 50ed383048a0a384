"""Merges a record's streams into one list of events in order of time, without duplicates."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise, repeat
from operator import attrgetter

import msgspec
from msgspec import Struct

from workprint.analysis.clocks import Sleep, TimelineStream, session_times
from workprint.analysis.clocks.counters import follow_counters
from workprint.contract.events import Event, Source
from workprint.contract.records import Receipt, Record, SessionContext

__all__ = ["CHANGED", "WITHHELD", "Gap", "Sleep", "Timeline", "TimelineStream", "build_timeline"]

CHANGED = "ide.document.changed"
WITHHELD = "stream.withheld"

# Breaks ties between events with the same time, so that an AI's response comes before the edit that uses it.
_SOURCE_ORDER: dict[Source, int] = {"desktop": 0, "system": 1, "ai": 2, "browser": 3, "ide": 4}


class Gap(Struct):
    """`missing` sequence numbers never arrived, just before `event`."""

    event: Event
    missing: int


@dataclass
class Timeline:
    """A position is an index into `events` and `ms`. Times count from the first event and leave out sleep."""

    record: Record
    events: list[Event]
    ms: list[float]
    # The positions of all but the changes to documents, which are most events and are read only by the replay.
    by_type: dict[str, list[int]]
    streams: list[TimelineStream]
    gaps: list[Gap]
    conflicts: list[list[Event]]
    sleeps: list[Sleep]
    # Delivered late, and done after the session was submitted. These are in neither `events` nor `streams`.
    after_deadline: list[Event]

    @property
    def context(self) -> SessionContext:
        return self.record.session_context

    @property
    def duration_ms(self) -> float:
        return self.ms[-1] if self.ms else 0.0

    @property
    def unclosed(self) -> list[TimelineStream]:
        return [stream for stream in self.streams if stream.is_client and not stream.closed]

    def of(self, *event_types: str) -> list[int]:
        """The positions of the events of these types, in order."""
        return sorted(chain.from_iterable(self.by_type.get(name, ()) for name in event_types))

    def receipt(self, event: Event) -> Receipt | None:
        """The server's note of the event's first delivery."""
        return self._receipts.get(id(event))

    @cached_property
    def _receipts(self) -> dict[int, Receipt]:
        each = chain.from_iterable(repeat(receipt, receipt.count) for receipt in self.record.receipts)
        return dict(zip(map(id, self.record.events), each, strict=False))


def build_timeline(record: Record) -> Timeline:
    streams: list[TimelineStream] = []
    gaps: list[Gap] = []
    conflicts: list[list[Event]] = []
    for (source, stream_id), arrived in _by_stream(record.events):
        events = _in_sequence(arrived, gaps, conflicts)
        streams.append(TimelineStream(source, stream_id, events, closed=events[-1].event_type == "stream.closed"))

    times, sleeps, after_deadline = session_times(streams, record)
    streams = [stream for stream in streams if stream.events]
    events = list(chain.from_iterable(stream.events for stream in streams))
    if len(streams) > 1:
        times = follow_counters(streams, times)
        order = sorted(range(len(times)), key=times.__getitem__)
        events = [events[index] for index in order]
        times.sort()

    by_type: defaultdict[str, list[int]] = defaultdict(list)
    for position, event in enumerate(events):
        if event.event_type != CHANGED:
            by_type[event.event_type].append(position)
    return Timeline(record, events, times, dict(by_type), streams, gaps, conflicts, sleeps, after_deadline)


def _by_stream(events: list[Event]) -> list[tuple[tuple[Source, str | None], list[Event]]]:
    found: defaultdict[tuple[Source, str | None], list[Event]] = defaultdict(list)
    source = stream_id = None
    for event in events:
        if event.source != source or event.stream_id != stream_id:
            source, stream_id = event.source, event.stream_id
            stream = found[source, stream_id]
        stream.append(event)
    return sorted(found.items(), key=lambda item: (_SOURCE_ORDER[item[0][0]], item[0][1] or ""))


def _in_sequence(events: list[Event], gaps: list[Gap], conflicts: list[list[Event]]) -> list[Event]:
    """One stream's events in order and without repeats. Adds what is wrong with it to `gaps` and `conflicts`."""
    first = events[0].sequence_no
    if first <= 1 and [event.sequence_no for event in events] == list(range(first, first + len(events))):
        return events

    by_number: defaultdict[int, list[Event]] = defaultdict(list)
    for event in events:
        by_number[event.sequence_no].append(event)
    numbered = [_distinct(same) if len(same) > 1 else same for same in map(by_number.__getitem__, sorted(by_number))]
    conflicts.extend(same for same in numbered if len(same) > 1)
    leaders = [same[0] for same in numbered]
    if leaders[0].sequence_no > 1:
        gaps.append(Gap(leaders[0], leaders[0].sequence_no - 1))
    gaps.extend(
        Gap(after, missing)
        for before, after in pairwise(leaders)
        if (missing := after.sequence_no - before.sequence_no - 1)
    )
    kept = list(chain.from_iterable(numbered))
    if len(numbered[0]) > 1:
        # A client without a stream id restarted and counted from the start again, so only its clock gives the order.
        kept.sort(key=attrgetter("timestamp_utc"))
    return kept


def _distinct(same_number: list[Event]) -> list[Event]:
    # If a refused event got through on a later try, drop the `stream.withheld` placeholder that was sent for it.
    same_number = [event for event in same_number if event.event_type != WITHHELD] or same_number
    if same_number.count(same_number[0]) == len(same_number):
        return same_number[:1]
    # Some clients give each retry a new event id, so events that differ only in their id are duplicates.
    by_content: dict[bytes, Event] = {}
    for event in sorted(same_number, key=attrgetter("event_id")):
        content = msgspec.structs.replace(event, event_id="-")
        by_content.setdefault(msgspec.json.encode(content, order="deterministic"), event)
    return [event for _, event in sorted(by_content.items(), key=lambda item: (item[1].timestamp_utc, item[0]))]
