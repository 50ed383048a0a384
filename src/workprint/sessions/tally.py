"""The counters that let a session be listed without reading its events."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import groupby
from operator import attrgetter, itemgetter

import msgspec
from msgspec import Struct

from workprint.contract.errors import TooLarge
from workprint.contract.events import Event, Source

# Limits on a tally's size. A real session has only a handful of streams and of runs of sequence numbers.
MAX_STREAMS = 2000
MAX_RUNS = 50_000

_stream_of = attrgetter("source", "stream_id")
_number_of = attrgetter("sequence_no")
_time_of = attrgetter("timestamp_utc")

_StreamKey = tuple[Source, str | None]


class DeliverySummary(Struct):
    """What one delivery adds to a tally. The events themselves are then freed, and never reach the writer's thread."""

    count: int
    first_at: datetime
    last_at: datetime
    runs: dict[_StreamKey, list[tuple[int, int]]]
    closed: set[_StreamKey]


class StreamTally(Struct, array_like=True):
    source: Source
    stream_id: str | None
    last_received_at: datetime
    closed: bool = False
    # The sequence numbers seen, as sorted (first, last) runs that do not touch. A repeat changes nothing here.
    runs: list[tuple[int, int]] = []

    @property
    def count(self) -> int:
        return sum([last - first + 1 for first, last in self.runs])

    @property
    def missing(self) -> int:
        """Events that must exist, going by the numbers that did arrive. A stream counts from 0 or 1."""
        return self.runs[-1][1] + 1 - min(self.runs[0][0], 1) - self.count

    def see(self, first: int, last: int) -> None:
        runs = self.runs
        if runs and first == runs[-1][1] + 1:
            runs[-1] = (runs[-1][0], last)
            return
        start = bisect_left(runs, first - 1, key=itemgetter(1))
        end = bisect_right(runs, last + 1, key=itemgetter(0))
        if start < end:
            first, last = min(first, runs[start][0]), max(last, runs[end - 1][1])
        runs[start:end] = [(first, last)]


class Tally(Struct, array_like=True):
    streams: list[StreamTally] = []
    first_event_at: datetime | None = None
    last_event_at: datetime | None = None

    @property
    def counts_by_source(self) -> dict[Source, int]:
        counts: dict[Source, int] = {}
        for stream in self.streams:
            counts[stream.source] = counts.get(stream.source, 0) + stream.count
        return counts

    def check_limits(self, summary: DeliverySummary) -> None:
        """Raises TooLarge if the delivery would make the tally too big. Every write and every list has to decode it."""
        streams = len(self.streams) + len(summary.runs)
        if streams > MAX_STREAMS:
            streams = len({*map(_stream_of, self.streams), *summary.runs})
        # Each stream's first new run is not counted, because it usually continues or repeats a stored run.
        runs = (
            sum([len(stream.runs) for stream in self.streams])
            + sum(map(len, summary.runs.values()))
            - len(summary.runs)
        )
        if streams > MAX_STREAMS or runs > MAX_RUNS:
            raise TooLarge(f"A session may have {MAX_STREAMS:,} streams, and {MAX_RUNS:,} holes in their numbering.")

    def add(self, summary: DeliverySummary, received_at: datetime) -> None:
        if self.first_event_at is None or summary.first_at < self.first_event_at:
            self.first_event_at = summary.first_at
        if self.last_event_at is None or summary.last_at > self.last_event_at:
            self.last_event_at = summary.last_at

        streams = {(stream.source, stream.stream_id): stream for stream in self.streams}
        for key, runs in summary.runs.items():
            if (stream := streams.get(key)) is None:
                self.streams.append(stream := StreamTally(key[0], key[1], received_at))
            stream.last_received_at = received_at
            stream.closed |= key in summary.closed
            for first, last in runs:
                stream.see(first, last)


def summarise_delivery(events: Sequence[Event]) -> DeliverySummary:
    """Summarises the events of one delivery, of which there must be at least one."""
    numbers: dict[_StreamKey, list[int]] = {}
    closed = set()
    for key, group in groupby(events, _stream_of):
        adjacent = list(group)
        numbers.setdefault(key, []).extend(map(_number_of, adjacent))
        if adjacent[-1].event_type == "stream.closed":
            closed.add(key)
    times = sorted(map(_time_of, events))
    runs = {key: _runs(own) for key, own in numbers.items()}
    return DeliverySummary(len(events), _in_utc(times[0]), _in_utc(times[-1]), runs, closed)


def _runs(numbers: list[int]) -> list[tuple[int, int]]:
    if numbers == list(range(numbers[0], numbers[0] + len(numbers))):
        return [(numbers[0], numbers[-1])]
    present = set(numbers)
    firsts, lasts = (sorted(number for number in present if number + step not in present) for step in (-1, 1))
    return list(zip(firsts, lasts, strict=True))


def _in_utc(moment: datetime) -> datetime:
    if moment.tzinfo is UTC:
        return moment
    # A time in the calendar's first or last year may have no UTC form.
    return moment.replace(year=min(max(moment.year, 2), 9998)).astimezone(UTC)


encode_tally = msgspec.json.encode
decode_tally = msgspec.json.Decoder(Tally).decode
