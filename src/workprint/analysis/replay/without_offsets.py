"""Replays changes that do not say where in the file they happened.

Some recorders send only the inserted text, or only the number of characters inserted and deleted. The file's text is
then unknown until an event carries all of it. Meanwhile, inserted text is collected at the end of the document so that
its origin can still be traced, and insertions that came as a bare count are listed beside it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from workprint.analysis.origins.characters import TOOL, TYPED
from workprint.analysis.origins.tracer import Arrival
from workprint.analysis.origins.units import to_units
from workprint.analysis.replay.editor import (
    MAX_FILE_CHARS,
    MAX_KEYSTROKE_CHARS,
    PLAIN_KEYS,
    Editor,
    ReplayedFile,
    is_keystroke_sized,
)
from workprint.analysis.replay.kinds import inserted_texts
from workprint.analysis.replay.model import Keystrokes
from workprint.analysis.timeline import CHANGED, Timeline
from workprint.contract.events import Change, Payload

# Keystrokes that came as bare counts are grouped to about this length, so that scoring can treat a group as one line.
TYPICAL_LINE_CHARS = 36


class CountedInsertion(Struct, gc=False):
    """Text of which only the length is known, inserted by the events from `position` to `last`."""

    mark: int
    # The indexes in the timeline of its first and last events.
    position: int
    last_position: int
    size: int


class OffsetlessEditor:
    """Takes the place of the `Editor` for a file whose text is not known."""

    def __init__(self, timeline: Timeline, editor: Editor, paired: dict[int, int]) -> None:
        self._timeline = timeline
        self._editor = editor
        self._paired = paired
        self._counted: defaultdict[ReplayedFile, list[CountedInsertion]] = defaultdict(list)

    def apply_keystrokes(self, file: ReplayedFile, position: int) -> int:
        """Takes the keystrokes in one file from `position` on, and returns the position of the first other event."""
        editor, paired, counted = self._editor, self._paired, self._counted[file]
        events, inserted_at = self._timeline.events, editor.char_table.inserted_at
        ref, stream = events[position].artifact_ref, events[position].stream_id
        first_id, length = len(inserted_at), file.document.length
        non_single_keys = []
        keys: list[str] = []
        line = None
        for at in range(position, len(events)):
            event = events[at]
            payload = event.payload
            text, size, deleted = payload.inserted_text, payload.inserted_chars or 0, payload.deleted_chars or 0
            if (
                payload.changes
                or (payload.change_source != "typing" and payload.change_source is not None)
                or event.artifact_ref != ref
                or event.stream_id != stream
                or event.event_type != CHANGED
                or at in paired
            ):
                break
            if text:
                if text in PLAIN_KEYS:
                    inserted_at.append(at)
                elif is_keystroke_sized(text := to_units(text)):
                    editor.allocate_typed(text, at)
                else:
                    break
                keys.append(text)
                size = len(text)
            elif size > MAX_KEYSTROKE_CHARS or not (size or deleted):
                break
            elif line and line.size < TYPICAL_LINE_CHARS:
                line.last_position, line.size = at, line.size + size
            elif size:
                counted.append(line := CountedInsertion(TYPED, at, at, size))
            if size != 1 or deleted:
                non_single_keys.append((at, size, deleted))
        else:
            at = len(events)
        if at > position:
            editor.write(file, length, 0, "".join(keys), editor.char_table.id_range(first_id, len(inserted_at)))
            editor.record_keystrokes(Keystrokes(file.path, position, at, first_id, length), non_single_keys)
        return at

    def apply(self, file: ReplayedFile, payload: Payload, arrival: Arrival) -> tuple[int, int]:
        """Takes a change that is not a keystroke. Returns the number of characters inserted and deleted."""
        text = to_units("".join(inserted_texts(payload)))
        if text:
            self._editor.apply(file, [Change(file.document.length, 0, text)], arrival)
        elif size := min(payload.inserted_chars or 0, MAX_FILE_CHARS):
            mark = self._mark_for_count(size, arrival)
            self._counted[file].append(CountedInsertion(mark, arrival.position, arrival.position, size))
        deleted = payload.deleted_chars or sum(change.deleted for change in payload.changes or ())
        return len(text) or payload.inserted_chars or 0, deleted

    def resolve(self, file: ReplayedFile) -> int:
        """Drops the file's counted insertions, now that its whole text has arrived, and returns their main mark.

        The counts cannot be matched to places in the text, so all untraced text gets the mark with the most characters.
        """
        sizes = Counter[int]()
        for counted in self._counted.pop(file, ()):
            sizes[counted.mark] += counted.size
        return max(sizes, key=sizes.__getitem__, default=TYPED)

    def counted_ranges(self, file: ReplayedFile) -> Iterator[tuple[int, int, CountedInsertion]]:
        """Each counted insertion with a start and an end, as if they stood in a row after the document's text."""
        start = file.document.length
        for counted in self._counted[file]:
            yield start, start + counted.size, counted
            start += counted.size

    def _mark_for_count(self, size: int, arrival: Arrival) -> int:
        """With no text to trace, the origin follows from the kind of edit and any response that the recorder named."""
        if arrival.kind in ("undo", "redo") or arrival.fallback_mark == TYPED:
            return TYPED
        if arrival.kind in ("completion", "format"):
            return TOOL
        tracer = self._editor.tracer
        mark = tracer.named_response_mark(arrival) if arrival.response_id else tracer.external_mark(arrival, None)
        arrival.chars_by_source["ai" if arrival.response_id else "unseen", None] += size
        tracer.arrived[mark] += size
        return mark
