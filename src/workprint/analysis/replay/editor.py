"""Applies changes to files, gives every new character an id, and keeps the history for playback."""

import re

from workprint.analysis.origins.characters import TOOL, TYPED, CharIds, CharTable, id_array
from workprint.analysis.origins.differences import hunks
from workprint.analysis.origins.passages import Passage
from workprint.analysis.origins.retyping import MIN_RETYPED_CHARS
from workprint.analysis.origins.tracer import Arrival, Tracer
from workprint.analysis.origins.units import to_units
from workprint.analysis.replay.document import Document
from workprint.analysis.replay.edits import Edits
from workprint.analysis.replay.model import Drift, Keystrokes, Rename, Splice
from workprint.analysis.replay.restores import EarlierTexts
from workprint.analysis.terminal import Terminal
from workprint.analysis.timeline import CHANGED, Timeline
from workprint.contract.events import Change

# Typed text up to this long is marked as typed without tracing. Anything longer may be a line that was moved.
MAX_KEYSTROKE_CHARS = 11
# Nobody writes a source file this long by hand, so it is data, and is not traced.
MAX_FILE_CHARS = 4_000_000

_AUTO_INDENT = re.compile(r"(\r?\n)[ \t][ \t\r\n]*")
_EMPTY_PASSAGE = Passage("", id_array())
PLAIN_KEYS = frozenset(map(chr, range(128)))


def is_keystroke_sized(text: str) -> bool:
    """Whether the text is short enough to count as typed without tracing it."""
    return text.isspace() or (len(text) <= MAX_KEYSTROKE_CHARS and "\n" not in text)


class ReplayedFile:
    def __init__(self, path: str) -> None:
        self.path = path
        self.document = Document()
        self.language_id: str | None = None
        self.saved_sha256: str | None = None
        self.drifted = False
        # Some change could not be placed, or the file is binary or too long, so it cannot be played back.
        self.lacks_offsets = False
        # Whether the document holds the file's real text. False from a change without offsets until the next snapshot.
        self.text_is_known = True
        # The stream that last touched it, and how long it was when each other stream last did.
        self.stream: str | None = None
        self._length_by_stream: dict[str | None, int] = {}

    def switch_stream(self, stream: str | None) -> None:
        if stream != self.stream:
            self._length_by_stream[self.stream], self.stream = self.document.length, stream

    def is_reload(self, stream: str | None, changes: list[Change]) -> bool:
        """Whether a second window is only catching up with what the first has saved."""
        if stream == self.stream or stream not in self._length_by_stream or len(changes) > 1:
            return False
        change, text = changes[0], to_units(changes[0].text)
        caught_up = self._length_by_stream[stream] - change.deleted + len(text) == self.document.length
        return caught_up and self.document.text.startswith(text, change.offset)


class Editor:
    def __init__(self, timeline: Timeline, paired: dict[int, int]) -> None:
        self.char_table = CharTable()
        self.tracer = Tracer(self.char_table, to_units(timeline.context.problem_statement))
        self.edits = Edits()
        self.drifts: list[Drift] = []
        self.history: list[Splice | Keystrokes | Rename] = []
        # Deleted passages that are long enough to have been retyped, with their file's path.
        self.discarded: list[tuple[str, Passage]] = []
        self.earlier_texts = EarlierTexts()
        self.terminal = Terminal(timeline)
        self._timeline = timeline
        self._paired = paired
        self._changed: dict[Document, None] = {}
        self._deleted: list[Passage] = []
        self._undoable: dict[str, CharIds] = {}

    def apply_keystrokes(self, file: ReplayedFile, position: int) -> int:
        """Takes the keystrokes in one file from `position` on, and returns the position of the first other event.

        Nearly every event comes through this loop, so it is written for speed. It gathers what is typed and erased at
        one place, and changes the document only when the cursor moves.
        """
        events, char_table = self._timeline.events, self.char_table
        ref, stream = events[position].artifact_ref, events[position].stream_id
        first_id = len(char_table.inserted_at)
        # The events from here on each typed one character at the cursor, and have no ids yet.
        plain = position
        non_single_keys = []
        keys: list[str] = []
        char_ids = id_array()
        start = cursor = -1
        replaced, length = 0, file.document.length
        for at in range(position, len(events)):
            event = events[at]
            payload = event.payload
            changes = payload.changes
            if (
                changes is None
                or len(changes) != 1
                or (payload.change_source != "typing" and payload.change_source is not None)
                or event.artifact_ref != ref
                or event.stream_id != stream
                or event.event_type != CHANGED
            ):
                break
            change = changes[0]
            text = change.text
            if change.offset == cursor and change.deleted == 0 and text in PLAIN_KEYS:
                keys.append(text)
                cursor += 1
                continue

            offset, deleted = change.offset, change.deleted
            text, size = text and to_units(text), length - replaced + len(keys)
            if (
                offset + deleted > size
                or (len(text) > MAX_KEYSTROKE_CHARS and not text.isspace())
                or at in self._paired
            ):
                break
            if at > plain:
                char_ids += char_table.allocate_keystrokes(plain, at)
            plain = at + 1
            if offset <= cursor <= offset + deleted:
                kept = max(0, offset - start)
                replaced += deleted - (len(keys) - kept)
                del keys[kept:], char_ids[kept:]
                start = offset - kept
            else:
                self.write(file, start, replaced, "".join(keys), char_ids)
                keys, char_ids, start, replaced, length = [], id_array(), offset, deleted, size
            if text:
                keys += text
                char_ids += self.allocate_typed(text, at)
            cursor = offset + len(text)
            self.tracer.erased += deleted
            non_single_keys.append((at, len(text), deleted))
        else:
            at = len(events)
        if at > position:
            self.write(file, start, replaced, "".join(keys), char_ids + char_table.allocate_keystrokes(plain, at))
            self.record_keystrokes(Keystrokes(file.path, position, at, first_id), non_single_keys)
        return at

    def record_keystrokes(self, keys: Keystrokes, non_single_keys: list[tuple[int, int, int]]) -> None:
        self.history.append(keys)
        self.edits.add_keys(keys.first, self._timeline.ms[keys.first : keys.end], keys.path, non_single_keys)

    def apply(self, file: ReplayedFile, changes: list[Change], arrival: Arrival) -> None:
        for change in changes:
            text = to_units(change.text)
            offset, deleted = self._clamped_range(file, change, file.document, arrival.position)
            restoring = arrival.kind in ("undo", "redo") or (arrival.kind == "typing" and not is_keystroke_sized(text))
            if restoring and text in self._undoable:
                char_ids = self._undoable[text]
            elif not text or (arrival.kind in ("typing", "command") and is_keystroke_sized(text)):
                char_ids = self.allocate_typed(text, arrival.position)
            else:
                self.remember()
                char_ids = self.tracer.trace(text, file.document.read(offset, deleted), arrival)
            self.splice(file, arrival.position, offset, deleted, text, char_ids)

    def rewrite(self, file: ReplayedFile, text: str, arrival: Arrival) -> tuple[int, int]:
        """Rewrites the file, leaving alone what is the same. Returns how much was inserted and deleted."""
        found = hunks(file.document.text, text)
        if found:
            self.remember()
        if found and arrival.kind == "disk":
            old = file.document.passage()
            if restored := self.earlier_texts.overwrite(file.path, arrival.position, old, text):
                self.splice(file, arrival.position, 0, len(old.text), text, restored.char_ids)
                return len(text), len(old.text)
            running = self.terminal.running_at(arrival.position)
            rewriters = (each.payload.command for each in running if each.line.kinds & {"lint", "rewrite"})
            arrival.rewritten_by = next(rewriters, None)
        inserted = deleted = 0
        for old_start, old_end, start, end in found:
            replaced = file.document.read(start, old_end - old_start)
            char_ids = self.tracer.trace(text[start:end], replaced, arrival)
            self.splice(file, arrival.position, start, old_end - old_start, text[start:end], char_ids)
            inserted, deleted = inserted + end - start, deleted + old_end - old_start
        return inserted, deleted

    def text_after(self, file: ReplayedFile, changes: list[Change], position: int) -> str:
        scratch = file.document.copy()
        for change in changes:
            text = to_units(change.text)
            scratch.splice(*self._clamped_range(file, change, scratch, position), text, id_array([0]) * len(text))
        return scratch.text

    def _clamped_range(self, file: ReplayedFile, change: Change, document: Document, position: int) -> tuple[int, int]:
        """The change's range, cut to the text. One that reaches past the end shows that something was lost."""
        offset = min(change.offset, document.length)
        deleted = min(change.deleted, document.length - offset)
        if (offset, deleted) != (change.offset, change.deleted) and not file.drifted:
            self.drift(file, position, resynced=False)
        return offset, deleted

    def drift(self, file: ReplayedFile, position: int, *, resynced: bool) -> None:
        file.drifted = True
        self.drifts.append(Drift(position, file.path, resynced))

    def splice(
        self, file: ReplayedFile, position: int, offset: int, deleted: int, text: str, char_ids: CharIds
    ) -> None:
        self.write(file, offset, deleted, text, char_ids)
        self.history.append(Splice(position, file.path, offset, deleted, text, char_ids))

    def replace(self, file: ReplayedFile, position: int, text: str, mark: int) -> None:
        """Sets the whole text, all of one origin."""
        self.splice(file, position, 0, file.document.length, text, self.char_table.allocate(len(text), position, mark))

    def remove(self, file: ReplayedFile, position: int) -> None:
        if file.document.length:
            self.earlier_texts.overwrite(file.path, position, file.document.passage(), "")
        self.write(file, 0, file.document.length, "", _EMPTY_PASSAGE.char_ids)
        self.history.append(Splice(position, file.path, -1, 0, "", _EMPTY_PASSAGE.char_ids))

    def remember(self) -> None:
        """Adds changed and deleted text to the index of the candidate's own text. For speed, typing does not."""
        for document in self._changed:
            for passage in document.changed_passages():
                self.tracer.own.remember(passage)
        for passage in self._deleted:
            self.tracer.own.remember(passage)
        self._changed.clear()
        self._deleted.clear()

    def write(self, file: ReplayedFile, offset: int, deleted: int, text: str, char_ids: CharIds) -> None:
        if not (deleted or text):
            return
        self._changed[file.document] = None
        if removed := file.document.splice(offset, deleted, text, char_ids):
            self._undoable[removed.text] = removed.char_ids
            if deleted > 2:
                self._deleted.append(removed)
            if deleted >= MIN_RETYPED_CHARS:
                self.discarded.append((file.path, removed))

    def allocate_typed(self, text: str, position: int) -> CharIds:
        inserted_at = self.char_table.inserted_at
        if len(text) == 1:
            inserted_at.append(position)
            return id_array((len(inserted_at) - 1,))
        if indent := _AUTO_INDENT.fullmatch(text):
            enter = indent.end(1)
            return self.char_table.allocate(enter, position, TYPED) + self.char_table.allocate(
                len(text) - enter, position, TOOL
            )
        return self.char_table.allocate(len(text), position, TYPED)
