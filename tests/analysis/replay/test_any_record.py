"""Whatever passes validation is replayed and scored: odd payloads, odd clocks, odd order."""

import random
from datetime import UTC, datetime, timedelta

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.origins import COUNT_WORDS, MERGE
from workprint.analysis.facts import SessionFacts
from workprint.analysis.origins.units import to_units
from workprint.analysis.replay import replay
from workprint.analysis.replay.playback import playback, text_at
from workprint.analysis.score import result_of
from workprint.analysis.story import build_story
from workprint.analysis.timeline import build_timeline
from workprint.contract.events import EVENT_TYPES, Change, Event, Payload
from workprint.contract.records import Receipt, Record, SessionContext
from workprint.synthetic.builder import START

TEXTS = [
    "",
    " ",
    "\n",
    "a",
    "😀",
    "\0",
    "'",
    "\x1c\u2028",
    "\\ud800",
    '{"a": "\\n"}',
    "/*",
    COUNT_WORDS,
    MERGE,
    MERGE[9:80],
]
NUMBERS = [0, 0, 1, 2, 40, 9_000, 2**53]
DATES = [datetime.min.replace(tzinfo=UTC), datetime(1970, 1, 1, tzinfo=UTC), datetime.max.replace(tzinfo=UTC)]
PATHS = ["a", "a", "a", "b", "d", "d/a", "", "x.lock", "out.txt", "a.py", "/", "😀.js"]
SOURCES = ["typing", "paste", "completion", "ai_accept", "undo", "format", "disk", "command", "?"]
TYPES = sorted(EVENT_TYPES) + ["ide.document.changed"] * 25 + ["ai.response", "ide.snapshot", "ide.file.renamed"] * 3


def any_record(chance):
    pick = chance.choice

    def moment(number):
        return (
            pick(DATES)
            if chance.random() < 0.05
            else START + timedelta(seconds=number * 3 + pick([0, 0, 0, -900, 900]))
        )

    def payload():
        texts = ["text", "content", "inserted_text", "selected_text", "pasted_text", "prompt_text", "response_text"]
        fields = {name: pick(TEXTS) for name in [*texts, "accepted_text", "output", "sha256"]}
        fields |= {name: pick(NUMBERS) for name in ("inserted_chars", "deleted_chars", "pasted_chars", "seconds")}
        fields |= {"to": pick(PATHS), "response_id": pick("12"), "change_source": pick(SOURCES), "files": {"a": "0"}}
        fields |= {name: pick(NUMBERS) for name in ("errors", "idle_seconds", "exit_code")}
        fields |= {name: pick(TEXTS) for name in ("final_text", "url", "domain", "app_name", "provider", "prompt_id")}
        fields |= {"command": pick(["pytest", "python a", *TEXTS]), "focused": pick([True, False])}
        fields |= {"resent": pick([True, False]), "streamed_ms": pick(NUMBERS)}
        fields["tool_calls"] = [{"arguments": pick(TEXTS)}, 7]
        changes = [Change(pick(NUMBERS), pick(NUMBERS), pick(TEXTS)) for _ in range(pick([0, 1, 1, 1, 1, 1, 2]))]
        return Payload(changes=changes, **{name: value for name, value in fields.items() if chance.random() < 0.5})

    clock = pick([lambda number: None, lambda number: number * 3000.0, lambda number: pick([None, *NUMBERS])])
    events = [
        Event(
            f"e{number}",
            "s",
            moment(number),
            pick(["ide", "ide", "ide", "desktop", "ai"]),
            pick(TYPES),
            pick([number, number, pick(NUMBERS)]),
            f"file:{pick(PATHS)}",
            payload(),
            pick([None, "one"]),
            clock(number),
        )
        for number in range(chance.randint(1, 50))
    ]
    receipts = [Receipt(1, moment(number), "session", chance.random() < 0.5) for number in range(len(events))]
    return Record(SessionContext(submitted_at=moment(0)), events, pick([[], receipts]))


@settings(max_examples=200)
@given(st.integers())
def test_any_record_gives_ordered_times_whole_spans_and_a_playback_that_agrees(seed):
    timeline = build_timeline(any_record(random.Random(seed)))
    assert timeline.ms == sorted(timeline.ms) and min(timeline.ms, default=0) >= 0
    replayed = replay(timeline)
    msgspec.json.encode([replayed.results, playback(timeline, replayed)])
    last = text_at(timeline, replayed, timeline.duration_ms)
    for path, file in replayed.files.items():
        if file.text:
            assert (last[path].text, last[path].spans) == (file.text, file.result.spans)
            assert sum(file.result.chars_by_origin.values()) == file.result.spans[-1].end == len(to_units(file.text))


@settings(max_examples=200)
@given(st.integers())
def test_any_record_has_a_result_and_a_story_that_can_be_sent(seed):
    facts = SessionFacts.of(any_record(random.Random(seed)))
    result, _ = msgspec.json.decode(msgspec.json.encode([result_of(facts), build_story(facts)]))
    assert result["haci_score"] is None or 0 <= result["haci_score"] <= 100
    assert all(value is None or value >= 0 for value in result["feature_vector"]["signal_values"].values())
