"""Works out which application had the focus at each time, and how long the machine was idle."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from msgspec import Struct

from workprint.analysis.timeline import Timeline

# While focus moves from one window to another, neither has it. A gap this short is not time spent elsewhere.
MAX_FOCUS_HANDOVER_MS = 1000


class FocusPeriod(Struct, gc=False):
    # The index in the timeline of the event that began it.
    position: int
    ms: float
    end_ms: float
    category: str
    app_name: str
    # None where the recorder did not say.
    managed: bool | None

    @property
    def app(self) -> tuple[str, str, bool | None]:
        return self.category, self.app_name, self.managed

    @property
    def seconds(self) -> float:
        return (self.end_ms - self.ms) / 1000


def focus_periods(timeline: Timeline) -> list[FocusPeriod]:
    """From the system's reports or, where there are none, from the editor's and the browser's own."""
    reported = list(_from_system(timeline)) or list(_from_clients(timeline))
    # Merge repeated reports of one application. `end_ms` is still when the recording stopped, so two reports on either
    # side of a pause in the recording are not merged.
    periods = [next(same) for _, same in groupby(reported, lambda period: (period.app, period.end_ms))]
    for period, following in pairwise(periods):
        period.end_ms = min(period.end_ms, following.ms)
    return periods


def _from_system(timeline: Timeline) -> Iterator[FocusPeriod]:
    changes = timeline.of("os.focus.changed")
    stops = _recording_stops(timeline) if changes else []
    for position in changes:
        payload = timeline.events[position].payload
        category, name = payload.app_category or "other", payload.app_name or ""
        end_ms = timeline.ms[stops[bisect_left(stops, position)]]
        yield FocusPeriod(position, timeline.ms[position], end_ms, category, name, payload.managed)


def _recording_stops(timeline: Timeline) -> list[int]:
    """The position of the desktop recorder's last event before each time that it stopped, then the session's last."""
    events = timeline.events
    kinds = [name for name in timeline.by_type if name.startswith(("session.", "os.", "stream."))]
    desktop_events = [at for at in timeline.of(*kinds) if events[at].source == "desktop"]
    stops = [before for before, at in pairwise(desktop_events) if events[at].event_type == "session.resumed"]
    # A recorder that sends no heartbeats may still be running after its last event.
    if any(events[at].event_type in ("session.heartbeat", "session.paused") for at in desktop_events):
        stops.append(desktop_events[-1])
    return [*stops, len(events) - 1]


def _from_clients(timeline: Timeline) -> Iterator[FocusPeriod]:
    positions = timeline.of("ide.focus.changed", "browser.focus.changed")
    focused_app = None
    for index, position in enumerate(positions):
        event, ms = timeline.events[position], timeline.ms[position]
        category = "editor" if event.source == "ide" else "browser"
        if event.payload.focused:
            focused_app = category
            yield FocusPeriod(position, ms, timeline.duration_ms, category, "", True)
        elif focused_app in (category, None):
            following = timeline.ms[positions[index + 1]] if index + 1 < len(positions) else timeline.duration_ms
            if following - ms > MAX_FOCUS_HANDOVER_MS:
                yield FocusPeriod(position, ms, timeline.duration_ms, "other", "", None)


def idle_seconds(timeline: Timeline, typed_at: list[float]) -> float:
    """The total idle time.

    Overlapping reports count once, and none exceeds the gap between the keystrokes around it.
    """
    reports: defaultdict[int, list[tuple[float, float]]] = defaultdict(list)
    for position in timeline.of("os.idle"):
        end = timeline.ms[position]
        start = end - (timeline.events[position].payload.idle_seconds or 0) * 1000
        reports[bisect_left(typed_at, end)].append((start, end))

    total = 0.0
    for after, periods in reports.items():
        covered, reached = 0.0, -float("inf")
        for start, end in sorted(periods):
            covered += max(end - max(start, reached), 0)
            reached = max(reached, end)
        next_key = typed_at[after] if after < len(typed_at) else timeline.duration_ms
        total += min(covered, next_key - (typed_at[after - 1] if after else 0))
    return total / 1000
