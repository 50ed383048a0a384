from datetime import UTC, datetime

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from tests.support.events import event
from workprint.contract.events import Event
from workprint.sessions.tally import Tally, decode_tally, encode_tally, summarise_delivery

places = st.tuples(st.sampled_from(["ide", "desktop"]), st.sampled_from([None, "a"]), st.integers(1, 25))


@given(st.lists(st.lists(places, min_size=1), min_size=1))
def test_counts_and_holes_are_those_of_the_distinct_events_however_they_arrive(batches):
    tally = Tally()
    for batch in batches:
        events = [msgspec.convert(event("s", n, source, stream_id=stream), Event) for source, stream, n in batch]
        tally.add(summarise_delivery(events), datetime(2026, 1, 1, tzinfo=UTC))
        tally = decode_tally(encode_tally(tally))

    distinct = {place for batch in batches for place in batch}
    assert sum(tally.counts_by_source.values()) == len(distinct)
    for stream in tally.streams:
        numbers = {n for source, stream_id, n in distinct if (source, stream_id) == (stream.source, stream.stream_id)}
        assert (stream.count, stream.missing) == (len(numbers), max(numbers) - len(numbers))
        assert len(stream.runs) == sum(n - 1 not in numbers for n in numbers)
