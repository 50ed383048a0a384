"""Joins the pieces of a file that a recorder sent again after it lost events."""

from workprint.analysis.origins.units import to_units
from workprint.analysis.timeline import CHANGED, WITHHELD, Timeline


def paths_with_lost_pastes(timeline: Timeline) -> set[str | None]:
    """The files for which a paste event was refused by a proxy. Text that turns up in them later was pasted."""
    stand_ins = (timeline.events[position] for position in timeline.of(WITHHELD))
    return {event.path for event in stand_ins if event.payload.change_source == "paste"}


def resent_texts(timeline: Timeline) -> dict[int, str]:
    """Each resent text, whole, by the position of its first piece."""
    events = timeline.events
    parts: dict[int, list[str]] = {}
    for position in timeline.of("ide.document.opened", "ide.snapshot"):
        payload = events[position].payload
        text = payload.content if events[position].event_type == "ide.snapshot" else payload.text
        if payload.resent and text is not None:
            parts[position] = [text]

    # By stream: the first piece of the text that its next event may go on with, and that text's length so far.
    going_on: dict[str | None, tuple[int, int]] = {}
    for position in range(min(parts, default=len(events)), len(events)):
        event, changes = events[position], events[position].payload.changes or []
        first, length = going_on.pop(event.stream_id, (position, -1))
        follows = event.event_type == CHANGED and event.payload.resent and event.path == events[first].path
        if position in parts:
            going_on[event.stream_id] = position, len(to_units(parts[position][0]))
        elif follows and len(changes) == 1 and changes[0].offset == length:
            parts[first].append(changes[0].text)
            going_on[event.stream_id] = first, length + len(to_units(changes[0].text))
    return {position: "".join(texts) for position, texts in parts.items()}
