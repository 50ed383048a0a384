"""Reads the "ending": the list of final files, and their texts, that a recorder sends when the session ends."""

import hashlib
from collections import defaultdict

from msgspec import Struct

from workprint.analysis.replay.model import Replay
from workprint.analysis.timeline import Timeline
from workprint.contract.files import Content, Files
from workprint.filetree import overlay

FILE_SUBMITTED = "ide.file.submitted"
WORKSPACE_SUBMITTED = "ide.workspace.submitted"
WORKSPACE_FETCHED = "ide.workspace.fetched"
FILE_EVENTS = ("ide.file.created", "ide.file.renamed", "ide.file.deleted")


class Ending(Struct):
    """`hashes` lists every final file. `texts` has those that differ from the starter, if they arrived whole."""

    hashes: dict[str, str]
    texts: dict[str, str]
    # Given by a client that had only part of the starter. The starter's other files, which it does not list, remain.
    deleted: list[str] | None


def find_endings(timeline: Timeline) -> dict[int, Ending]:
    """Each ending, by position. There are several if a wrong clock ended the session early and work went on."""
    endings = {}
    pieces: defaultdict[tuple[str | None, str], list[str]] = defaultdict(list)
    for position in timeline.of(FILE_SUBMITTED, WORKSPACE_SUBMITTED):
        event = timeline.events[position]
        if event.event_type == FILE_SUBMITTED:
            pieces[event.stream_id, event.path or ""].append(event.payload.text or "")
        elif event.payload.files is not None:
            hashes = {path: digest.lower() for path, digest in event.payload.files.items()}
            sent = {path: "".join(pieces.pop((event.stream_id, path), ())) for path in hashes}
            whole = {path: text for path, text in sent.items() if _sha256(text) == hashes[path]}
            endings[position] = Ending(hashes, whole, event.payload.deleted_files)
    return endings


def final_files(timeline: Timeline, replay: Replay, starter: Files) -> dict[str, Content]:
    """The submitted files: those of the last ending if nothing changed after it, otherwise the replayed ones."""
    replayed = {path: file.text for path, file in replay.files.items() if file.text is not None}
    files = overlay(_follow_starter(timeline, starter), replayed)
    last_change = max([*replay.edits.positions[-1:], *timeline.of(*FILE_EVENTS)], default=-1)
    endings = [ending for position, ending in find_endings(timeline).items() if position > last_change]
    if not endings:
        return files
    ending = endings[-1]
    if ending.deleted is not None:
        held = {path: files[path] for path in ending.hashes if path in files}
        return overlay(overlay(starter, {**dict.fromkeys(ending.deleted), **held}), ending.texts)
    # Keep starter files that the last recorder did not list, such as ignored ones: their absence is not a deletion. A
    # recorder from before an upgrade may have listed more.
    listings = [*timeline.of("ide.workspace.opened")[-1:], *timeline.of(WORKSPACE_FETCHED)]
    listed = {path for at in listings for path in timeline.events[at].payload.files or ()}
    kept = {path: content for path, content in files.items() if path in ending.hashes or path not in listed}
    return overlay(kept, ending.texts)


def _follow_starter(timeline: Timeline, starter: Files) -> dict[str, Content]:
    """The starter after the session's renames and deletions. The replay lacks starter files that nobody opened."""
    files = dict(starter)
    for event in (timeline.events[position] for position in timeline.of("ide.file.deleted", "ide.file.renamed")):
        for path in [path for path in files if event.path and f"{path}/".startswith(f"{event.path}/")]:
            text = files.pop(path)
            if event.payload.to:
                files[event.payload.to + path.removeprefix(event.path or "")] = text
    return files


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
