"""However its clocks misbehave, a session keeps the order and the times that it really had."""

from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from workprint.analysis.timeline import build_timeline
from workprint.contract.records import Receipt, Record, SessionContext
from workprint.synthetic.builder import START, SessionBuilder

HALF_WAY_MS = 40_000


def session(sleep=0):
    built = SessionBuilder(streams=["desktop", "ide", "browser"]).visits("https://docs.python.org/")
    built.asks("How?", "So.", via="browser").types("a" * 150)
    if sleep:
        built.sleeps(sleep)
    return built.asks("And?", "So.", via="gateway").types("b" * 150).restarts().types("c" * 20).record().events


def times(events, receipts=()):
    timeline = build_timeline(Record(events=events, receipts=list(receipts)))
    return {event.event_id: ms for event, ms in zip(timeline.events, timeline.ms, strict=True)}


def moved(events, by, chosen):
    return [replace(event, timestamp_utc=event.timestamp_utc + by) if chosen(event) else event for event in events]


def without_monotonic(events):
    return [replace(event, monotonic_ms=None) for event in events]


def delivered_live(events):
    writers = {"ai": "server"}
    return [Receipt(1, e.timestamp_utc + timedelta(milliseconds=40), writers.get(e.source, "session")) for e in events]


def test_each_stream_has_its_own_monotonic_zero():
    events = session()
    zeroed = [replace(event, monotonic_ms=event.monotonic_ms + 1e6 * len(event.stream_id)) for event in events]
    assert times(zeroed) == times(events)


@pytest.mark.parametrize("minutes", [-30, 45])
def test_the_clock_is_changed_half_way_and_the_editor_restarts_later(minutes):
    events = [event for event in session() if event.source != "ai"]
    changed = moved(events, timedelta(minutes=minutes), lambda event: event.monotonic_ms > HALF_WAY_MS)
    assert times(changed) == pytest.approx(times(events), abs=1)


def test_a_clock_set_back_without_a_monotonic_one_loses_only_that_step():
    events = without_monotonic(SessionBuilder(streams=["ide"]).types("a" * 400).record().events)
    changed = moved(events, timedelta(minutes=-30), lambda event: event.sequence_no > 200)
    assert times(changed) == pytest.approx(times(events), abs=300)


def test_one_streams_clock_alone_leaps_forward():
    events = session()
    changed = moved(events, timedelta(minutes=9), lambda e: e.stream_id == "ide" and e.monotonic_ms > HALF_WAY_MS)
    assert times(changed) == pytest.approx(times(events), abs=1)


@pytest.mark.parametrize("prepare", [list, without_monotonic])
def test_a_first_event_dated_1970_adds_no_decades(prepare):
    events = prepare(SessionBuilder(streams=["ide"]).types("abc").record().events)
    dated = [replace(events[0], timestamp_utc=datetime(1970, 1, 1, tzinfo=UTC)), *events[1:]]
    assert times(dated) == times(events)


@pytest.mark.parametrize("minutes", [-7, 7])
def test_a_stream_minutes_apart_is_brought_within_the_session(minutes):
    events = session()
    apart = moved(events, timedelta(minutes=minutes), lambda event: event.source == "browser")
    assert times(apart) == pytest.approx(times(events), abs=2_100)


@pytest.mark.parametrize("seconds", [-600, -20, 20, 600])
def test_receipts_bring_a_wrong_machine_into_line_with_the_gateway(seconds):
    events = session()
    wrong = moved(events, timedelta(seconds=seconds), lambda event: event.source != "ai")
    assert times(wrong, delivered_live(events)) == pytest.approx(times(events), abs=50)


def test_a_spool_delivered_stream_by_stream_is_not_taken_for_a_wrong_clock():
    events = sorted((event for event in session() if event.source != "ai"), key=lambda event: event.stream_id)
    receipts = [Receipt(1, START + timedelta(hours=3), "session") for _ in events]
    assert times(events, receipts) == times(events)


@pytest.mark.parametrize("stopped", [(), ("ide",), ("desktop", "ide", "browser")])
def test_sleep_is_left_out_whichever_monotonic_clocks_ran_through_it(stopped):
    events = [
        replace(event, monotonic_ms=event.monotonic_ms - 2_400_000)
        if event.source in stopped and event.monotonic_ms > 2_400_000
        else event
        for event in session(sleep=2_400)
    ]
    timeline = build_timeline(Record(events=events))
    assert timeline.duration_ms == build_timeline(Record(events=session())).duration_ms
    assert [sleep.length_ms for sleep in timeline.sleeps] == [2_400_000]


def test_a_claim_of_sleep_hides_no_work():
    built = SessionBuilder().types("a" * 600).emit("desktop", "os.suspended", seconds=100)
    timeline = build_timeline(built.record())
    assert (timeline.duration_ms, timeline.sleeps) == (built.elapsed_ms, [])


def test_work_after_the_deadline_is_left_out_but_work_before_it_counts_however_late_it_comes():
    built = SessionBuilder().types("early").waits(30).types("in time")
    submitted = START + timedelta(milliseconds=built.elapsed_ms)
    events = built.waits(600).types("after").record().events
    receipts = [*delivered_live(events[:9]), Receipt(len(events) - 9, submitted + timedelta(hours=5), "session", True)]
    timeline = build_timeline(Record(SessionContext(submitted_at=submitted), events, receipts))

    def typed(events):
        return "".join(change.text for event in events for change in event.payload.changes or ())

    assert (typed(timeline.events), typed(timeline.after_deadline)) == ("earlyin time", "after")
    assert (timeline.gaps, timeline.unclosed) == ([], [])
