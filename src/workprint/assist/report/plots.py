"""The geometry of a latency plot: for each mode, the share of samples that were done by each time."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workprint.assist.configuration import MODES, Mode

LEFT, RIGHT, TOP, BOTTOM = 44, 326, 12, 172
_MAX_TICKS = 6


class Curve(NamedTuple):
    mode: Mode
    style: int
    points: str
    threshold_x: float | None


class Plot(NamedTuple):
    title: str
    curves: list[Curve]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def plot(title: str, latencies: Mapping[Mode, Sequence[float]], thresholds: Mapping[Mode, float]) -> Plot:
    """Time is on a log scale, so that a time-out at half a minute does not flatten the rest."""
    everything = [max(value, 1) for values in (*latencies.values(), thresholds.values()) for value in values]
    marks = [step * 10**power for power in range(9) for step in (1, 2, 5)]
    first = max(mark for mark in marks if mark <= min(everything))
    last = min(mark for mark in marks if mark > max(everything))
    marks = [mark for mark in marks if first <= mark <= last]

    def x(ms: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * math.log(max(ms, 1) / first) / math.log(last / first), 1)

    def y(share: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * share, 1)

    curves = []
    for mode, values in latencies.items():
        count = len(values)
        corners = [f"{x(ms)},{y((n + rise) / count)}" for n, ms in enumerate(sorted(values)) for rise in (0, 1)]
        limit = x(thresholds[mode]) if mode in thresholds else None
        curves.append(Curve(mode, MODES.index(mode), " ".join(corners), limit))
    shown = marks if len(marks) <= _MAX_TICKS else [mark for mark in marks if str(mark).startswith("1")]
    x_ticks = [(x(mark), f"{mark // 1000} s" if mark >= 1000 else f"{mark} ms") for mark in shown]
    return Plot(title, curves, x_ticks, [(y(share), f"{share:.0%}") for share in (0, 0.5, 0.95)])
