"""The replay's main loop: goes through the timeline and applies each kind of event to the files."""

import hashlib
from collections.abc import Callable

from workprint.analysis.origins.characters import STARTER, TOOL, TYPED
from workprint.analysis.origins.passages import Passage
from workprint.analysis.origins.tracer import Arrival, Kind
from workprint.analysis.origins.units import from_units, to_units
from workprint.analysis.replay import kinds
from workprint.analysis.replay.editor import MAX_FILE_CHARS, Editor, ReplayedFile
from workprint.analysis.replay.edits import EditKind
from workprint.analysis.replay.ending import WORKSPACE_FETCHED, WORKSPACE_SUBMITTED, find_endings
from workprint.analysis.replay.model import Drift, Paste, Rename, SavedVersion
from workprint.analysis.replay.resent import paths_with_lost_pastes, resent_texts
from workprint.analysis.replay.turns import PROMPTS, RESPONSES, ConversationFeeder
from workprint.analysis.replay.without_offsets import OffsetlessEditor
from workprint.analysis.timeline import CHANGED, Timeline
from workprint.contract.events import Event, Payload


def sha256(text: str) -> str:
    return hashlib.sha256(from_units(text).encode()).hexdigest()


class Workspace:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.files: dict[str, ReplayedFile] = {}
        self.pastes: list[Paste] = []
        self.versions: list[SavedVersion] = []
        self.starters: dict[str, str] = {}
        self.ignored: set[str] = set()
        self._paired = kinds.pair_pastes(timeline)
        self._echoed_pastes = set(self._paired.values())
        self.editor = Editor(timeline, self._paired)
        self.offsetless = OffsetlessEditor(timeline, self.editor, self._paired)
        self._tracer = self.editor.tracer
        self._conversation = ConversationFeeder(timeline, self.editor)
        # Only the first editor to start saw the workspace as it was given: a restart sees the work since.
        openings = timeline.of("ide.workspace.opened")
        self._start = next((at for at in openings if timeline.events[at].payload.files is not None), None)
        starter_files = None if self._start is None else timeline.events[self._start].payload.files
        for at in timeline.of(WORKSPACE_FETCHED) if starter_files is not None else ():
            starter_files = {**(starter_files or {}), **(timeline.events[at].payload.files or {})}
        self._starter_paths = set(starter_files or ())
        self._starter_hashes = None if starter_files is None else {digest.lower() for digest in starter_files.values()}
        # Every path that has been a file, and every folder above one.
        self._seen: set[str] = set()
        self._resent = resent_texts(timeline)
        self._resent_paths = {timeline.events[position].path for position in self._resent}
        self._endings = find_endings(timeline)
        self._lost_pastes = paths_with_lost_pastes(timeline)

    def run(self) -> None:
        on_file: dict[str, Callable[[int, Event, str], None]] = {
            "ide.document.opened": self._opened,
            "ide.snapshot": self._opened,
            "ide.file.created": self._opened,
            "ide.document.saved": self._saved,
            "ide.file.renamed": self._renamed,
            "ide.file.deleted": self._deleted,
            "ide.clipboard.copy": self._copied,
        }
        on_session: dict[str, Callable[[int, Event], None]] = {
            **dict.fromkeys(PROMPTS, self._conversation.prompted),
            **dict.fromkeys(RESPONSES, self._conversation.answered),
            "ide.workspace.opened": self._workspace_opened,
            WORKSPACE_SUBMITTED: self._submitted,
            "ide.clipboard.paste": self._pasted,
            "browser.clipboard.copy": self._index_outside_text,
            "ide.task.ended": self._index_outside_text,
        }
        events, position = self.timeline.events, 0
        while position < len(events):
            event = events[position]
            if event.event_type == CHANGED and (path := self._path(event)):
                position = self._changed(position, event, path)
                continue
            if event.event_type in on_session:
                on_session[event.event_type](position, event)
            elif event.event_type in on_file and (path := self._path(event)):
                on_file[event.event_type](position, event, path)
            position += 1

    def _path(self, event: Event) -> str | None:
        """Output panes, diff views and the like are not files, and dependencies are not the work."""
        path = event.path
        if path and path not in self.files and kinds.is_dependency(path):
            self.ignored.add(path)
            return None
        return path

    def _file(self, path: str, event: Event) -> ReplayedFile:
        if path not in self.files:
            self.files[path] = ReplayedFile(path)
            self._add_seen_path(path)
        return self.files[path]

    def _add_seen_path(self, path: str) -> None:
        while path and path not in self._seen:
            self._seen.add(path)
            path = path.rpartition("/")[0]

    def _workspace_opened(self, position: int, event: Event) -> None:
        """Loads any resent starter files now, because their text arrived after the edits that were made to them."""
        if position != self._start:
            return
        for at, whole in self._resent.items():
            opened, text = self.timeline.events[at], to_units(whole)
            path = self._path(opened) if opened.event_type == "ide.document.opened" else None
            if path and path in self._starter_paths and path not in self._seen and self._is_starter(text, True):
                self._read(position, opened, path, whole)

    def _submitted(self, position: int, event: Event) -> None:
        """Checks the replay against the submitted files. Where they differ, repairs the replay and records a drift."""
        if (ending := self._endings.get(position)) is None:
            return
        for path in self.files.keys() - ending.hashes.keys():
            # An earlier client opened it, and this one never fetched it.
            is_unfetched = ending.deleted is not None and path not in ending.deleted
            if is_unfetched and self.files[path].document.text == to_units(self.starters.get(path, "\0")):
                continue
            self.editor.drift(self.files[path], position, resynced=True)
            self._deleted(position, event, path)
        for path, digest in ending.hashes.items():
            file = self.files.get(path)
            if kinds.is_dependency(path) or self._has_hash(file, digest):
                continue
            if path not in ending.texts:
                self.editor.drifts.append(Drift(position, path, resynced=False))
                continue
            if file is None:
                self._file(path, event)
            self._read(position, event, path, ending.texts[path])

    def _has_hash(self, file: ReplayedFile | None, digest: str) -> bool:
        """Whether the file has this hash. For a file that the replay never saw, whether any starter file has it."""
        if file is None:
            return self._starter_hashes is None or digest in self._starter_hashes
        return digest == (sha256(file.document.text) if file.text_is_known else file.saved_sha256)

    def _changed(self, position: int, event: Event, path: str) -> int:
        """Returns the position of the next event to read."""
        payload, editor = event.payload, self.editor
        # A piece of a resent text is read with its first piece, and means nothing without it.
        if payload.resent:
            return position + 1
        if not (payload.changes or payload.inserted_text or payload.inserted_chars or payload.deleted_chars):
            return position + 1
        file = self._file(path, event)
        reload = (
            payload.change_source == "disk" and payload.changes and file.is_reload(event.stream_id, payload.changes)
        )
        file.switch_stream(event.stream_id)
        if reload:
            return position + 1
        if not payload.changes:
            file.lacks_offsets, file.text_is_known = True, False
        file_editor = editor if file.text_is_known else self.offsetless
        if (after := file_editor.apply_keystrokes(file, position)) > position:
            return after

        kind: EditKind = "paste" if position in self._paired else kinds.edit_kind(payload)
        arrival = self._arrival(position, path, "command" if kinds.may_move_text(payload, kind) else kind, payload)
        if kind == "typing":
            arrival.fallback_mark = TYPED
        if not (payload.changes and file.text_is_known):
            inserted, deleted = self.offsetless.apply(file, payload, arrival)
        else:
            inserted = sum(len(to_units(change.text)) for change in payload.changes)
            deleted = sum(change.deleted for change in payload.changes)
            if kind in ("disk", "format"):
                self._write(file, editor.text_after(file, payload.changes, position), arrival)
            else:
                editor.apply(file, payload.changes, arrival)
        self._record_edit(arrival, kind, inserted, deleted)
        return position + 1

    def _arrival(self, position: int, path: str, kind: Kind, payload: Payload) -> Arrival:
        self._conversation.read_ahead(position, kind)
        output = kind == "disk" and kinds.is_data_file(path) and any(self.editor.terminal.running_at(position))
        return Arrival(position, path, kind, payload.response_id, TOOL if output else None)

    def _record_edit(self, arrival: Arrival, kind: EditKind, inserted: int, deleted: int) -> None:
        position = arrival.position
        if inserted or deleted:
            self.editor.edits.add(position, self.timeline.ms[position], arrival.path, kind, inserted, deleted)
        if kind == "paste":
            self._record_paste(arrival, inserted)

    def _record_paste(self, arrival: Arrival, chars: int) -> None:
        position, unseen = arrival.position, arrival.chars_by_source.get(("unseen", None), 0)
        text_source, source = max(
            arrival.chars_by_source, key=arrival.chars_by_source.__getitem__, default=("own", None)
        )
        self.pastes.append(
            Paste(position, self.timeline.ms[position], arrival.path, chars, text_source, unseen, source)
        )

    def _pasted(self, position: int, event: Event) -> None:
        """A paste that no change reports: it is counted and traced, but changes no text."""
        text, path = to_units(event.payload.pasted_text or ""), self._path(event)
        if position in self._echoed_pastes or not (path or event.artifact_ref == "session"):
            return
        arrival = self._arrival(position, path or "", "paste", event.payload)
        self.editor.remember()
        self._tracer.trace(text, Passage("", self.editor.char_table.inserted_at[:0]), arrival)
        if not text:
            arrival.chars_by_source["unseen", None] += event.payload.pasted_chars or 0
        self._record_paste(arrival, len(text) or event.payload.pasted_chars or 0)

    def _write(self, file: ReplayedFile, text: str, arrival: Arrival) -> tuple[int, int]:
        if kinds.is_lock_file(file.path) and text != file.document.text:
            self.editor.replace(file, arrival.position, text, TOOL)
            return 0, 0
        return self.editor.rewrite(file, text, arrival)

    def _opened(self, position: int, event: Event, path: str) -> None:
        """An event that carries a file's whole text."""
        if event.event_type == "ide.snapshot":
            self._read(position, event, path, self._resent.get(position, event.payload.content))
        elif position not in self._resent:
            self._read(position, event, path, event.payload.text)

    def _read(self, position: int, event: Event, path: str, whole: str | None) -> None:
        payload, created = event.payload, event.event_type == "ide.file.created"
        if whole is None and not created:
            return
        is_new, first_sight = path not in self.files, path not in self._seen
        if whole is None and not is_new:
            return
        file, text = self._file(path, event), to_units(whole or "")
        file.language_id = payload.language_id or file.language_id
        file.switch_stream(event.stream_id)
        if len(text) > MAX_FILE_CHARS or "\0" in text:
            self.editor.replace(file, position, "", TOOL)
            file.lacks_offsets, file.text_is_known, file.saved_sha256 = True, False, sha256(text)
            return
        if is_new and (not text or self._is_starter(text, first_sight and not created)):
            self.starters.setdefault(path, whole or "")
            self.editor.replace(file, position, text, STARTER)
            return

        # A recorder that sends `order` reports a file's text as it last recorded it, so a difference from the replay
        # means that events were lost, not that the file changed on disk. The same holds for a file that is resent
        # later.
        is_resent = path in self._resent_paths
        reopened = event.event_type == "ide.document.opened" and (is_resent or (event.order is not None and not is_new))
        recovered = position in self._endings or reopened or (is_resent and payload.resent)
        lost = (
            recovered or not file.text_is_known or (not is_new and (file.drifted or event.event_type == "ide.snapshot"))
        )
        if lost and file.text_is_known and text != file.document.text:
            self.editor.drift(file, position, resynced=True)
        arrival = self._arrival(position, path, "resync" if lost else "disk", payload)
        if recovered and (payload.change_source == "paste" or (not payload.resent and path in self._lost_pastes)):
            arrival.kind = "paste"
        elif recovered:
            # The recorder failed to say how this text came, which is no reason to hold it against the candidate.
            arrival.fallback_mark = TYPED
        if not file.text_is_known:
            arrival.fallback_mark = self.offsetless.resolve(file)
        written = self._write(file, text, arrival)
        file.text_is_known = True
        if not lost:
            self._record_edit(arrival, "disk", *written)

    def _is_starter(self, text: str, first_opened: bool) -> bool:
        if self._starter_hashes is None:
            return first_opened
        # An editor drops a byte-order mark and may convert line ends, and the hash may be of the bytes on disk.
        plain = text.replace("\r\n", "\n")
        forms = (mark + form for form in (text, plain, plain.replace("\n", "\r\n")) for mark in ("", "\ufeff"))
        return any(sha256(form) in self._starter_hashes for form in forms)

    def _saved(self, position: int, event: Event, path: str) -> None:
        file, saved = self.files.get(path), (event.payload.sha256 or "").lower()
        if file is None:
            return
        file.saved_sha256 = saved or None
        if not file.text_is_known:
            return
        text = file.document.text
        matches = not saved or saved == sha256(text) or saved == sha256("\ufeff" + text)
        if not matches:
            self.editor.drift(file, position, resynced=False)
        self.versions.append(
            SavedVersion(position, self.timeline.ms[position], path, matches, tuple(file.document.blocks))
        )

    def _under(self, path: str) -> list[ReplayedFile]:
        """The file at this path, or the files in this folder."""
        if path in self.files:
            return [self.files[path]]
        folder = f"{path}/"
        return [file for name, file in self.files.items() if name.startswith(folder)] if path in self._seen else []

    def _deleted(self, position: int, event: Event, path: str) -> None:
        for file in self._under(path):
            self.editor.remove(self.files.pop(file.path), position)

    def _renamed(self, position: int, event: Event, path: str) -> None:
        to = (event.payload.to or "").removeprefix("file:")
        for file in self._under(path) if to and to != path else ():
            old, new = file.path, to + file.path[len(path) :]
            del self.files[old]
            if new in self.files:
                self.editor.remove(self.files[new], position)
            file.path, self.files[new] = new, file
            self._add_seen_path(new)
            if old in self.starters:
                self.starters[new] = self.starters.pop(old)
            self.editor.history.append(Rename(position, old, new))

    def _copied(self, position: int, event: Event, path: str) -> None:
        file, text = self.files.get(path), to_units(event.payload.selected_text or "")
        if not text:
            return
        self.editor.remember()
        if file and (start := file.document.text.find(text)) >= 0:
            self._tracer.own.remember(file.document.read(start, len(text)))
        elif not file or not file.text_is_known or file.drifted:
            # The file's text is not fully known, but this was copied in the candidate's editor, so it is their own.
            self._tracer.show(text, position, "own")

    def _index_outside_text(self, position: int, event: Event) -> None:
        if text := event.payload.selected_text or event.payload.output:
            self._tracer.show(to_units(text), position, "page" if event.source == "browser" else "own")
