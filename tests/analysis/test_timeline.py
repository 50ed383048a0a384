from datetime import timedelta

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from workprint.analysis.timeline import build_timeline
from workprint.contract.events import Payload
from workprint.contract.records import Receipt, Record
from workprint.synthetic.builder import START, SessionBuilder


def usual():
    return SessionBuilder().types("x = 1\n").asks("Why?", "Because.", via="gateway").restarts().types("y\n").record()


@settings(max_examples=30)
@given(st.randoms(use_true_random=False))
def test_the_order_of_arrival_and_repeats_change_nothing(chance):
    record = usual()
    arrived = [*record.events, *(replace(event) for event in chance.sample(record.events, 9))]
    chance.shuffle(arrived)
    tidy, shuffled = build_timeline(record), build_timeline(Record(events=arrived))
    assert (shuffled.events, shuffled.ms, shuffled.by_type) == (tidy.events, tidy.ms, tidy.by_type)
    assert (shuffled.gaps, shuffled.conflicts, shuffled.unclosed) == ([], [], [])
    assert tidy.ms == sorted(tidy.ms)


def test_a_retry_under_a_new_id_is_a_repeat():
    events = usual().events
    timeline = build_timeline(Record(events=[*events, replace(events[5], event_id="retry")]))
    assert (len(timeline.events), timeline.conflicts) == (len(events), [])


def test_one_number_with_two_contents_keeps_both():
    events = usual().events
    rival = replace(events[5], payload=Payload(text="something else"))
    timeline = build_timeline(Record(events=[rival, *events]))
    [conflict] = timeline.conflicts
    assert rival in conflict and events[5] in conflict
    assert timeline.events == build_timeline(Record(events=[*events, rival])).events
    assert len(timeline.events) == len(events) + 1


def test_a_stand_in_fills_its_number_and_gives_way_to_the_event_itself():
    events = usual().events
    stand_in = replace(events[5], event_type="stream.withheld", payload=Payload())
    without = build_timeline(Record(events=[stand_in, *events[:5], *events[6:], stand_in]))
    assert (without.gaps, without.conflicts, len(without.events)) == ([], [], len(events))
    both = build_timeline(Record(events=[stand_in, *events]))
    assert (both.conflicts, both.events) == ([], build_timeline(Record(events=events)).events)


def test_lost_events_are_gaps_at_the_start_or_in_the_middle():
    events = [event for event in usual().events if event.event_id not in ("ide-1", "ide-4", "ide-5")]
    gaps = build_timeline(Record(events=events)).gaps
    assert [(gap.event.event_id, gap.missing) for gap in gaps] == [("ide-2", 1), ("ide-6", 2)]


def test_an_editor_that_crashed_leaves_its_stream_unclosed_but_no_gap():
    timeline = build_timeline(SessionBuilder().types("a").restarts(crashed=True).types("b").record())
    assert ([stream.stream_id for stream in timeline.unclosed], timeline.gaps) == (["ide"], [])


def test_a_client_without_a_stream_id_that_counts_from_one_again_keeps_its_order():
    events = SessionBuilder(streams=["ide"]).types("abc").restarts().types("def").record().events
    timeline = build_timeline(Record(events=[replace(event, stream_id=None) for event in events]))
    assert "".join(c.text for event in timeline.events for c in event.payload.changes or ()) == "abcdef"


def test_an_event_has_the_receipt_of_its_first_delivery():
    events = usual().events
    first, again = Receipt(len(events), START, "admin"), Receipt(1, START + timedelta(hours=1), "session", late=True)
    timeline = build_timeline(Record(events=[*events, replace(events[0])], receipts=[first, again]))
    assert {timeline.receipt(event).writer for event in timeline.events} == {"admin"}


def test_an_empty_record_has_no_duration():
    assert build_timeline(Record()).duration_ms == 0
