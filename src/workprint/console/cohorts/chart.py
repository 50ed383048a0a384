"""A cohort's scores as a histogram."""

from collections import Counter
from typing import NamedTuple

BAR_POINTS = 5


class Bar(NamedTuple):
    start: int
    end: int
    sessions: int
    # As a percentage of the tallest.
    height: float


def bars(scores: list[float]) -> list[Bar]:
    """The bars of the histogram. A score of 100 is counted in the last bar."""
    counts = Counter(int(min(score, 99) // BAR_POINTS) * BAR_POINTS for score in scores)
    most = max(counts.values(), default=1)
    return [Bar(at, at + BAR_POINTS, count, round(100 * count / most, 2)) for at, count in sorted(counts.items())]
