"""Typing, cut into bursts at its pauses."""

from operator import sub

from msgspec import Struct

from workprint.analysis.replay.model import Edit

# Studies of writing commonly take a gap of more than two seconds for thought, and a shorter one for finger work.
PAUSE_MS = 2000


class Rhythm(Struct):
    chars: int
    # The time of each typed edit, and the index of each that begins a burst.
    times: list[float]
    burst_starts: list[int]
    # The milliseconds between edits within bursts, and between bursts.
    latencies: list[float]
    pauses: list[float]


def rhythm_of(typing: list[Edit]) -> Rhythm:
    times = [edit.ms for edit in typing]
    gaps = list(map(sub, times[1:], times))
    after_pause = [index for index, gap in enumerate(gaps, 1) if gap > PAUSE_MS]
    return Rhythm(
        chars=sum([edit.inserted for edit in typing]),
        times=times,
        burst_starts=[0, *after_pause] if typing else [],
        latencies=[gap for gap in gaps if gap <= PAUSE_MS],
        pauses=[gaps[index - 1] for index in after_pause],
    )
