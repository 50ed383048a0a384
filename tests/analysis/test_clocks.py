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


def lived(built, *, online_ms=float("inf"), step=(0, 0, 0), stopped=(0, 0), submitted_ms=None):
    """The record on the server, which is out of reach from `online_ms` until after the session was submitted.

    `step` is a time, and the seconds by which the clock is fast before and after it. `stopped` is a time, and the
    seconds for which the monotonic clocks then stand still.
    """
    online, held = [], []
    for event in built.record().events:
        ms, true = event.monotonic_ms, event.timestamp_utc
        wrong = replace(
            event,
            timestamp_utc=true + timedelta(seconds=step[2] if ms > step[0] else step[1]),
            monotonic_ms=ms - stopped[1] * 1000 * (ms > stopped[0]),
        )
        (held if ms > online_ms else online).append((event, event if event.source == "ai" else wrong))
    submitted = START + timedelta(milliseconds=submitted_ms or built.elapsed_ms)
    receipts = delivered_live([true for true, _ in online])
    receipts.append(Receipt(len(held), submitted + timedelta(hours=5), "session", True))
    return Record(SessionContext(submitted_at=submitted), [sent for _, sent in online + held], receipts)


def assert_true_to_life(built, **troubles):
    timeline = build_timeline(lived(built, **troubles))
    found = {event.event_id: ms for event, ms in zip(timeline.events, timeline.ms, strict=True)}
    assert found == pytest.approx(times(built.record().events), abs=50)


STEPS = [(-3600, 0), (0, 3600), (-600, 0), (-20, 0), (300, 0), (0, -300), (20, 0)]


@pytest.mark.parametrize("fast", STEPS)
def test_a_clock_that_is_set_during_an_outage_over_the_deadline_costs_no_work(fast):
    built = SessionBuilder().types("a" * 300).waits(60).types("b" * 300)
    assert_true_to_life(built, online_ms=50_000, step=(100_000, *fast))


@pytest.mark.parametrize(("sleep", "step"), [(3600, 0), (3600, 600), (20, 3600)])
def test_closing_the_lid_during_an_outage_gains_no_time(sleep, step):
    built = SessionBuilder().types("a" * 300)
    closed = built.elapsed_ms
    built.sleeps(sleep).types("b" * 50)
    troubles = {"step": (closed, 0, step), "stopped": (closed, sleep), "submitted_ms": closed + 600_000}
    timeline = build_timeline(lived(built, online_ms=50_000, **troubles))
    cut = [event for event in timeline.after_deadline if event.payload.changes]
    assert len(cut) == 50 * (sleep > 600)


def test_without_a_desktop_recorder_a_leap_during_an_outage_is_still_sleep():
    built = SessionBuilder(streams=["ide"]).types("a" * 300)
    closed = built.elapsed_ms
    record = lived(built.sleeps(3600).types("b"), online_ms=50_000, stopped=(closed, 3600), submitted_ms=600_000)
    assert len(build_timeline(record).after_deadline) == 1


@pytest.mark.parametrize("streams", [["desktop", "ide"], ["ide"]])
@pytest.mark.parametrize("fast", STEPS)
def test_a_clock_that_is_set_while_online_keeps_the_gateway_in_its_place(streams, fast):
    built = SessionBuilder(streams=streams).delegates("Write it", "x = 1").types("a" * 400).delegates("More", "x = 2")
    assert_true_to_life(built, step=(50_000, *fast))


def test_a_pause_that_the_machine_never_noticed_is_shown_by_the_receipts():
    built = SessionBuilder().delegates("Write it", "x = 1").types("a" * 200)
    paused = built.elapsed_ms
    record = lived(built.sleeps(600).types("b" * 200).delegates("More", "x = 2"), stopped=(paused, 600))
    next(event for event in record.events if event.event_type == "os.suspended").payload.seconds = 0
    assert times(record.events, record.receipts) == pytest.approx(times(built.record().events), abs=50)


@pytest.mark.parametrize("streams", [["desktop", "ide"], ["ide"]])
@pytest.mark.parametrize("fast", STEPS)
def test_an_editor_reloaded_offline_after_the_clock_was_set_follows_the_last(streams, fast):
    built = SessionBuilder(streams=streams).types("a" * 2000).restarts().types("b" * 30).restarts().types("c")
    assert_true_to_life(built, online_ms=395_000, step=(350_000, *fast))


def test_an_editor_closed_offline_before_the_clock_was_set_back_stays_where_it_was():
    built = SessionBuilder().types("a" * 300).restarts().types("b" * 30).restarts().types("c" * 2000)
    assert_true_to_life(built, online_ms=50_000, step=(100_000, 300, 0))
