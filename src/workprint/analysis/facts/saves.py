"""When edits reached the disk. A run sees the saved text, not the text in the editor."""

from bisect import bisect_left, bisect_right
from collections import defaultdict

from workprint.analysis.replay.model import Rename, Replay, RoundTrip
from workprint.analysis.timeline import Timeline

# The browser workspace's stream ids start with this. It runs the text as it is on the screen, with no saving.
BROWSER_STREAM_PREFIX = "web-"

_SAVE_EVENTS = ("ide.document.saved", "ide.snapshot")


class Saves:
    def __init__(self, timeline: Timeline, replayed: Replay) -> None:
        self._edits = replayed.edits
        self._never = len(timeline.events)
        reported = timeline.of(*_SAVE_EVENTS)
        in_browser = any((stream.stream_id or "").startswith(BROWSER_STREAM_PREFIX) for stream in timeline.streams)
        # Where a recorder reports no saves, nothing shows that an edit was left unsaved.
        self._is_immediate = in_browser or not reported

        disk_writes = self._edits.of("disk")
        self._by_path: defaultdict[str, list[int]] = defaultdict(list)
        for position in sorted({*reported, *disk_writes, *timeline.of("ide.file.created")}):
            self._by_path[timeline.events[position].path or ""].append(position)

        self._other_version_spans = _joined(
            [trip for trip in replayed.round_trips if _was_not_worked_on(trip, replayed, disk_writes)]
        )
        self._changes = sorted(
            position
            for positions in self._by_path.values()
            for before, position in zip([-1, *positions], positions, strict=False)
            if self._edits.between(before, position + 1) is not None and not self.is_other_version(position)
        )
        if "ide.file.renamed" in timeline.by_type:
            for rename in (step for step in replayed.history if isinstance(step, Rename)):
                both = sorted({*self._by_path[rename.path], *self._by_path[rename.to]})
                self._by_path[rename.path] = self._by_path[rename.to] = both

    def saved_at(self, path: str, edit: int) -> int:
        """The position at which this edit reached the disk. If it never did, one past the last event."""
        if self._is_immediate:
            return edit
        saves = self._by_path[path]
        index = bisect_left(saves, edit)
        return saves[index] if index < len(saves) else self._never

    def changes_between(self, after: int, before: int) -> list[int]:
        """The positions at which changed text reached the disk."""
        if self._is_immediate:
            edits = self._edits.positions
            # Every keystroke is in effect saved at once here, so report only the last edit in the range.
            last = bisect_left(edits, before) - 1
            return [edits[last]] if last >= 0 and edits[last] > after else []
        return self._changes[bisect_right(self._changes, after) : bisect_left(self._changes, before)]

    def is_other_version(self, position: int) -> bool:
        """Whether the files were briefly another version at this event, such as another branch's."""
        index = bisect_right(self._other_version_spans, position, key=lambda span: span[0])
        return index > 0 and position <= self._other_version_spans[index - 1][1]


def _was_not_worked_on(trip: RoundTrip, replayed: Replay, disk_writes: list[int]) -> bool:
    """Whether the other version was only looked at: nothing was edited by hand and nothing came from an AI."""

    def count(positions: list[int]) -> int:
        return bisect_right(positions, trip.restored_position) - bisect_left(positions, trip.replaced_position)

    first = bisect_left(replayed.taken_texts, trip.replaced_position, key=lambda taken_text: taken_text.position)
    end = bisect_right(replayed.taken_texts, trip.restored_position, key=lambda taken_text: taken_text.position)
    from_ai = any(taken_text.origin == "ai" for taken_text in replayed.taken_texts[first:end])
    return count(replayed.edits.positions) == count(disk_writes) and not from_ai


def _joined(trips: list[RoundTrip]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for start, end in sorted((trip.replaced_position, trip.restored_position) for trip in trips):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(spans[-1][1], end)
        else:
            spans.append((start, end))
    return spans
