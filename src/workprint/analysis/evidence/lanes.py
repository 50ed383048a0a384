"""Builds the rows of the review page's timeline (edits, AI, runs, browser, away), thinned to what a screen can show."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import accumulate

from msgspec import Struct

from workprint.analysis.evidence.activity import FeedEntry
from workprint.analysis.facts import SessionFacts
from workprint.analysis.replay.playback import PlaybackScript
from workprint.analysis.timeline import Timeline
from workprint.analysis.wording import counted, duration_text

# The timeline is divided into this many slots. Marks of one kind in one slot would overlap, so one is kept.
SLOT_COUNT = 200


class LaneMark(Struct):
    kind: str
    ms: float
    label: str
    end_ms: float | None = None
    # For typing: the number of edits in this slot, as a share of those in the busiest slot.
    size: float = 1


def lanes(facts: SessionFacts, script: PlaybackScript, feed: list[FeedEntry]) -> dict[str, list[LaneMark]]:
    found = {
        "Edits": [*_typing(script), *_taken_texts(facts)],
        "AI": _of_feed(feed, "prompt"),
        "Runs": _runs(facts),
        "Browser": [*_focus_marks(facts, "browser"), *_of_feed(feed, "page")],
        "Away": [*_focus_marks(facts, "other"), *_idle_and_asleep(facts)],
    }
    return {name: thinned(marks, script.duration_ms) for name, marks in found.items()}


def session_times(timeline: Timeline, moments: Iterable[datetime]) -> list[int]:
    """Converts times on the candidate's wall clock to session times, using the events dated around each."""
    stamped = [
        (event.timestamp_utc, ms)
        for event, ms in zip(timeline.events, timeline.ms, strict=True)
        if event.source not in ("ai", "system")
    ]
    stamps = list(accumulate((stamp for stamp, _ in stamped), max))
    times = []
    for moment in moments:
        after = bisect_right(stamps, moment)
        ms = stamped[after - 1][1] + (moment - stamps[after - 1]).total_seconds() * 1000 if after else 0
        times.append(round(min(ms, stamped[after][1] if after < len(stamped) else timeline.duration_ms)))
    return times


def thinned(marks: Iterable[LaneMark], duration_ms: float) -> list[LaneMark]:
    width = (duration_ms or 1) / SLOT_COUNT
    kept = {(mark.kind, mark.ms // width, (mark.end_ms or 0) // width): mark for mark in marks}
    return list(kept.values())


def _typing(script: PlaybackScript) -> Iterator[LaneMark]:
    width = (script.duration_ms or 1) / SLOT_COUNT
    by_hand = {index for index, shown in enumerate(script.marks) if shown.origin in ("typed", "tool")}
    edits = Counter(
        min(int(step.ms / width), SLOT_COUNT - 1) for step in script.steps if step.runs and step.runs[1] in by_hand
    )
    busiest = max(edits.values(), default=1)
    for slot, count in edits.items():
        yield LaneMark("typing", (slot + 0.5) * width, f"{counted(count, 'edit')} by hand", size=count / busiest)


def _taken_texts(facts: SessionFacts) -> Iterator[LaneMark]:
    for taken_text in facts.replay.taken_texts:
        source = "the AI" if taken_text.origin == "ai" else "outside"
        yield LaneMark(
            taken_text.origin,
            facts.timeline.ms[taken_text.last_position],
            f"{counted(taken_text.chars, 'character')} from {source}",
        )


def _of_feed(feed: list[FeedEntry], kind: str) -> list[LaneMark]:
    return [LaneMark(kind, m.cited.ms, f"{m.cited.title}: {m.cited.quote}") for m in feed if m.kind == kind]


def _runs(facts: SessionFacts) -> list[LaneMark]:
    marks = []
    for run in facts.runs:
        outcome = {True: "passed" if run.is_test else "ran", False: "failed", None: "ran"}[run.passed]
        label = f"{outcome.capitalize()}{' for the agent' * run.by_agent}: {run.command}"
        marks.append(LaneMark(outcome, facts.timeline.ms[run.end_position], label))
    return marks


def _focus_marks(facts: SessionFacts, category: str) -> Iterator[LaneMark]:
    for period in facts.focus:
        if period.category == category:
            label = f"In {period.app_name or 'another window'} for {duration_text(period.seconds)}"
            yield LaneMark(category, period.ms, label, period.end_ms)


def _idle_and_asleep(facts: SessionFacts) -> Iterator[LaneMark]:
    for at in facts.timeline.of("os.idle"):
        seconds, end = facts.payload(at).idle_seconds or 0, facts.timeline.ms[at]
        yield LaneMark("idle", max(end - seconds * 1000, 0), f"No input for {duration_text(seconds)}", end)
    for sleep in facts.timeline.sleeps:
        yield LaneMark("sleep", sleep.ms, f"The machine slept for {duration_text(sleep.length_ms / 1000)}")
