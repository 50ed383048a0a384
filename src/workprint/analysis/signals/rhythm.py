"""The rhythm of typing. These signals describe a session, and none of them moves HACI or raises a flag."""

from bisect import bisect_left
from operator import mul

from workprint.analysis.facts import SessionFacts
from workprint.analysis.signals.registry import Category, Measurement, mean, positions, ratio

RHYTHM = Category("Typing Dynamics", "ide")


@RHYTHM.signal("derived", "characters a minute")
def avg_typing_speed(facts: SessionFacts) -> Measurement | None:
    """Characters typed within bursts, over the time that they took. A burst's first edit only starts the clock."""
    rhythm = facts.rhythm
    return ratio(rhythm.chars - rhythm.opening_chars, sum(rhythm.latencies) / 60_000, rhythm.burst_starts)


@RHYTHM.signal("derived", "bursts")
def typing_burst_count(facts: SessionFacts) -> Measurement:
    """Runs of typed edits with no pause in them. A pause is more than 2 seconds between two typed edits."""
    return Measurement(len(facts.rhythm.burst_starts), facts.rhythm.burst_starts)


@RHYTHM.signal("derived", "pauses")
def typing_pause_frequency(facts: SessionFacts) -> Measurement | None:
    """Pauses between bursts of typing."""
    return Measurement(len(facts.rhythm.pauses), facts.rhythm.burst_starts[1:]) if facts.rhythm.times else None


@RHYTHM.signal("derived", "seconds")
def avg_pause_duration(facts: SessionFacts) -> Measurement | None:
    """The mean length of a pause."""
    return mean([pause / 1000 for pause in facts.rhythm.pauses], facts.rhythm.burst_starts[1:])


@RHYTHM.signal("derived", "seconds")
def longest_pause(facts: SessionFacts) -> Measurement | None:
    """The length of the longest pause."""
    pause, ended_by = max(zip(facts.rhythm.pauses, facts.rhythm.burst_starts[1:], strict=True), default=(None, 0))
    return None if pause is None else Measurement(pause / 1000, [ended_by])


@RHYTHM.signal("derived", "milliseconds")
def key_latency_mean(facts: SessionFacts) -> Measurement | None:
    """The mean time from one typed edit to the next, within bursts."""
    return mean(facts.rhythm.latencies, facts.rhythm.burst_starts)


@RHYTHM.signal("derived", "milliseconds squared")
def key_latency_variance(facts: SessionFacts) -> Measurement | None:
    """The population variance of those times."""
    latencies = facts.rhythm.latencies
    if len(latencies) < 2:
        return None
    variance = sum(map(mul, latencies, latencies)) / len(latencies) - (sum(latencies) / len(latencies)) ** 2
    return Measurement(max(variance, 0), facts.rhythm.burst_starts)


@RHYTHM.signal("derived", "seconds")
def paste_after_idle_time(facts: SessionFacts) -> Measurement | None:
    """The mean time before a paste since the previous edit, or since the start if there was none."""
    edits, quiet = facts.replay.edits, []
    for paste in facts.replay.pastes:
        before = bisect_left(edits.positions, paste.position)
        quiet.append((paste.ms - (edits.ms[before - 1] if before else 0)) / 1000)
    return mean(quiet, positions(facts.replay.pastes))


@RHYTHM.signal("derived", "ratio")
def typing_vs_paste_ratio(facts: SessionFacts) -> Measurement | None:
    """Characters typed, divided by characters pasted."""
    return ratio(facts.rhythm.chars, sum(paste.chars for paste in facts.replay.pastes), positions(facts.replay.pastes))
