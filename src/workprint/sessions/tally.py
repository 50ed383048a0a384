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

# A real session has a handful of each.
MAX_STREAMS = 2000
MAX_RUNS = 50_000

_stream_of = attrgetter("source", "stream_id")
_number_of = attrgetter("sequence_no")
_time_of = attrgetter("timestamp_utc")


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

    def check_room(self, events: Sequence[Event]) -> None:
        """Every delivery and every list decodes the tally, so one session must not make it huge."""
        streams, runs = len(self.streams), sum([len(stream.runs) for stream in self.streams])
        # Only a large delivery can overshoot by much, and so is worth trying out first.
        if len(events) > MAX_STREAMS:
            streams = len({*map(_stream_of, self.streams), *map(_stream_of, events)})
            if streams <= MAX_STREAMS:
                trial = Tally()
                trial.add(sorted(events, key=_number_of), events[0].timestamp_utc)
                runs += sum([len(stream.runs) for stream in trial.streams])
        if streams > MAX_STREAMS or runs > MAX_RUNS:
            raise TooLarge(f"A session may have {MAX_STREAMS:,} streams, and {MAX_RUNS:,} holes in their numbering.")

    def add(self, events: Sequence[Event], received_at: datetime) -> None:
        times = sorted(map(_time_of, events))
        if self.first_event_at is None or times[0] < self.first_event_at:
            self.first_event_at = _in_utc(times[0])
        if self.last_event_at is None or times[-1] > self.last_event_at:
            self.last_event_at = _in_utc(times[-1])

        streams = {(stream.source, stream.stream_id): stream for stream in self.streams}
        for key, group in groupby(events, _stream_of):
            if (stream := streams.get(key)) is None:
                stream = streams[key] = StreamTally(key[0], key[1], received_at)
                self.streams.append(stream)
            adjacent = list(group)
            stream.last_received_at = received_at
            stream.closed |= adjacent[-1].event_type == "stream.closed"
            numbers = list(map(_number_of, adjacent))
            if numbers == list(range(numbers[0], numbers[0] + len(numbers))):
                stream.see(numbers[0], numbers[-1])
            else:
                for number in sorted(numbers):
                    stream.see(number, number)


def _in_utc(moment: datetime) -> datetime:
    if moment.tzinfo is UTC:
        return moment
    # A time in the calendar's first or last year may have no UTC form.
    return moment.replace(year=min(max(moment.year, 2), 9998)).astimezone(UTC)


encode_tally = msgspec.json.encode
decode_tally = msgspec.json.Decoder(Tally).decode
