"""The timeline's lanes, at no more detail than a screen can show."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import accumulate

from msgspec import Struct

from workprint.analysis.evidence.activity import Message
from workprint.analysis.replay.playback import Script
from workprint.analysis.timeline import Timeline
from workprint.analysis.wording import counted, lasting
from workprint.analysis.work import Work

# Slots across the timeline. Marks of one kind that share a slot would only hide one another.
SLOTS = 200


class Mark(Struct):
    kind: str
    ms: float
    label: str
    end_ms: float | None = None
    # For typing: how much, against the busiest slot.
    size: float = 1


def lanes(work: Work, script: Script, feed: list[Message]) -> dict[str, list[Mark]]:
    found = {
        "Edits": [*_typing(script), *_intakes(work)],
        "AI": _of_feed(feed, "prompt"),
        "Runs": _runs(work),
        "Browser": [*_in_front(work, "browser"), *_of_feed(feed, "page")],
        "Away": [*_in_front(work, "other"), *_resting(work)],
    }
    return {name: thinned(marks, script.duration_ms) for name, marks in found.items()}


def session_times(timeline: Timeline, moments: Iterable[datetime]) -> list[int]:
    """Where moments by the candidate's clock fall in the session, going by the events stamped around them."""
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


def thinned(marks: Iterable[Mark], duration_ms: float) -> list[Mark]:
    width = (duration_ms or 1) / SLOTS
    kept = {(mark.kind, mark.ms // width, (mark.end_ms or 0) // width): mark for mark in marks}
    return list(kept.values())


def _typing(script: Script) -> Iterator[Mark]:
    width = (script.duration_ms or 1) / SLOTS
    by_hand = {index for index, shade in enumerate(script.marks) if shade.origin in ("typed", "tool")}
    edits = Counter(
        min(int(step.ms / width), SLOTS - 1) for step in script.steps if step.runs and step.runs[1] in by_hand
    )
    most = max(edits.values(), default=1)
    for slot, count in edits.items():
        yield Mark("typing", (slot + 0.5) * width, f"{counted(count, 'edit')} by hand", size=count / most)


def _intakes(work: Work) -> Iterator[Mark]:
    for intake in work.replay.intakes:
        source = "the AI" if intake.origin == "ai" else "outside"
        yield Mark(intake.origin, work.timeline.ms[intake.last], f"{counted(intake.chars, 'character')} from {source}")


def _of_feed(feed: list[Message], kind: str) -> list[Mark]:
    return [Mark(kind, m.cited.ms, f"{m.cited.title}: {m.cited.quote}") for m in feed if m.kind == kind]


def _runs(work: Work) -> list[Mark]:
    marks = []
    for run in work.runs:
        outcome = {True: "passed" if run.is_test else "ran", False: "failed", None: "ran"}[run.passed]
        label = f"{outcome.capitalize()}{' for the agent' * run.by_agent}: {run.command}"
        marks.append(Mark(outcome, work.timeline.ms[run.end], label))
    return marks


def _in_front(work: Work, category: str) -> Iterator[Mark]:
    for spell in work.focus:
        if spell.category == category:
            label = f"In {spell.app_name or 'another window'} for {lasting(spell.seconds)}"
            yield Mark(category, spell.ms, label, spell.end_ms)


def _resting(work: Work) -> Iterator[Mark]:
    for at in work.timeline.of("os.idle"):
        seconds, end = work.payload(at).idle_seconds or 0, work.timeline.ms[at]
        yield Mark("idle", max(end - seconds * 1000, 0), f"No input for {lasting(seconds)}", end)
    for sleep in work.timeline.sleeps:
        yield Mark("sleep", sleep.ms, f"The machine slept for {lasting(sleep.length_ms / 1000)}")
