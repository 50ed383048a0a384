"""Finds the events that reached the server after the session ended. Only the client says when they happened."""

from datetime import timedelta

from workprint.analysis.replay.ending import FILE_EVENTS
from workprint.analysis.replay.model import Replay
from workprint.analysis.timeline import Timeline
from workprint.contract.events import UNTITLED, Event
from workprint.contract.records import Record

# The server ends a session at its deadline, or when an admin does, while the candidate is still working. A recorder can
# take 30 seconds to notice an admin's ending, and VS Code over 20 to save and close.
ENDING_GRACE = timedelta(seconds=45)
# Every recorder sends these as it closes, and they tell nothing of the work.
_CLOSING_EVENTS = ("session.", "stream.", "os.", "ide.focus.", "ide.document.", "ide.workspace.", "ide.file.submitted")


def on_time_part(record: Record) -> Record | None:
    """The record as it stood before the first late delivery, or None if no delivery was late."""
    context = record.session_context
    # A recorder delivers everything before it submits, so nothing is on its way after the candidate's own Submit.
    ended_at = None if context.submitted_by_candidate else context.submitted_at
    count = 0
    for number, receipt in enumerate(record.receipts):
        is_within_grace = receipt.writer == "session" and ended_at and receipt.received_at - ended_at <= ENDING_GRACE
        if receipt.late and receipt.writer != "server" and not is_within_grace:
            return Record(context, record.events[:count], record.receipts[:number])
        count += receipt.count
    return None


class LateArrivals:
    """Positions in the timeline: `changes` altered a file, and `others` could bear on the score in other ways."""

    def __init__(self, timeline: Timeline, replay: Replay) -> None:
        self.changes: list[int] = []
        self.others: list[int] = []
        if (on_time := on_time_part(timeline.record)) is None:
            return
        arrived = set(map(_place, on_time.events))
        repairs = [drift.position for drift in replay.drifts if drift.resynced]
        changes = {*replay.edits.positions, *repairs, *timeline.of(*FILE_EVENTS)}
        for position, event in enumerate(timeline.events):
            if event.source == "ai" or _place(event) in arrived or _discards_unsaved_tab(event):
                continue
            if position in changes:
                self.changes.append(position)
            elif not event.event_type.startswith(_CLOSING_EVENTS):
                self.others.append(position)

    def __bool__(self) -> bool:
        return bool(self.changes or self.others)


def _discards_unsaved_tab(event: Event) -> bool:
    """VS Code's ending does this for each tab that never became a file."""
    return event.event_type == "ide.file.deleted" and (event.path or "").startswith(UNTITLED)


def _place(event: Event) -> tuple[str, str | None, int]:
    return event.source, event.stream_id, event.sequence_no
