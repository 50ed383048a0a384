"""Splits the typing into bursts and pauses, for the typing signals."""

from operator import sub

from msgspec import Struct

from workprint.analysis.replay.edits import Edits, without

# Studies of writing commonly treat a gap of more than two seconds as a pause for thought.
PAUSE_MS = 2000.0


class Rhythm(Struct):
    chars: int
    # The time of each typed edit.
    times: list[float]
    # The position of each edit that begins a burst, and the characters that those edits typed.
    burst_starts: list[int]
    opening_chars: int
    # The milliseconds between edits within bursts, and between bursts.
    latencies: list[float]
    pauses: list[float]


def rhythm_of(edits: Edits) -> Rhythm:
    positions, times, inserted = edits.typed(edits.positions), edits.typed(edits.ms), edits.typed(edits.inserted)
    gaps = list(map(sub, times[1:], times))
    paused = [index for index, gap in enumerate(gaps) if gap > PAUSE_MS]
    # A burst starts with the first edit, and with the edit after each pause.
    starts = [0, *(index + 1 for index in paused)] if times else []
    return Rhythm(
        chars=sum(inserted),
        times=times,
        burst_starts=[positions[index] for index in starts],
        opening_chars=sum([inserted[index] for index in starts]),
        latencies=without(gaps, paused),
        pauses=[gaps[index] for index in paused],
    )
