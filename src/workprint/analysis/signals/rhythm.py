"""The rhythm of typing. These signals describe a session, and none of them moves HACI or raises a flag."""

from bisect import bisect_left
from operator import mul

from workprint.analysis.signals.registry import Category, Reading, mean, positions, ratio
from workprint.analysis.work import Work

RHYTHM = Category("Typing Dynamics", "ide")


@RHYTHM.signal("derived", "characters a minute")
def avg_typing_speed(work: Work) -> Reading | None:
    """Characters typed within bursts, over the time that they took. A burst's first edit only starts the clock."""
    rhythm = work.rhythm
    return ratio(rhythm.chars - rhythm.opening_chars, sum(rhythm.latencies) / 60_000, rhythm.burst_starts)


@RHYTHM.signal("derived", "bursts")
def typing_burst_count(work: Work) -> Reading:
    """Runs of typed edits with no pause in them. A pause is more than 2 seconds between two typed edits."""
    return Reading(len(work.rhythm.burst_starts), work.rhythm.burst_starts)


@RHYTHM.signal("derived", "pauses")
def typing_pause_frequency(work: Work) -> Reading | None:
    """Pauses between bursts of typing."""
    return Reading(len(work.rhythm.pauses), work.rhythm.burst_starts[1:]) if work.rhythm.times else None


@RHYTHM.signal("derived", "seconds")
def avg_pause_duration(work: Work) -> Reading | None:
    """The mean length of a pause."""
    return mean([pause / 1000 for pause in work.rhythm.pauses], work.rhythm.burst_starts[1:])


@RHYTHM.signal("derived", "seconds")
def longest_pause(work: Work) -> Reading | None:
    """The length of the longest pause."""
    pause, ended_by = max(zip(work.rhythm.pauses, work.rhythm.burst_starts[1:], strict=True), default=(None, 0))
    return None if pause is None else Reading(pause / 1000, [ended_by])


@RHYTHM.signal("derived", "milliseconds")
def key_latency_mean(work: Work) -> Reading | None:
    """The mean time from one typed edit to the next, within bursts."""
    return mean(work.rhythm.latencies, work.rhythm.burst_starts)


@RHYTHM.signal("derived", "milliseconds squared")
def key_latency_variance(work: Work) -> Reading | None:
    """The population variance of those times."""
    latencies = work.rhythm.latencies
    if len(latencies) < 2:
        return None
    variance = sum(map(mul, latencies, latencies)) / len(latencies) - (sum(latencies) / len(latencies)) ** 2
    return Reading(max(variance, 0), work.rhythm.burst_starts)


@RHYTHM.signal("derived", "seconds")
def paste_after_idle_time(work: Work) -> Reading | None:
    """The mean time before a paste since the previous edit, or since the start if there was none."""
    edits, quiet = work.replay.edits, []
    for paste in work.replay.pastes:
        before = bisect_left(edits.positions, paste.position)
        quiet.append((paste.ms - (edits.ms[before - 1] if before else 0)) / 1000)
    return mean(quiet, positions(work.replay.pastes))


@RHYTHM.signal("derived", "ratio")
def typing_vs_paste_ratio(work: Work) -> Reading | None:
    """Characters typed, divided by characters pasted."""
    return ratio(work.rhythm.chars, sum(paste.chars for paste in work.replay.pastes), positions(work.replay.pastes))
