"""The edits that a client delivered after another had taken the session over. They are shown, and never scored."""

from collections import defaultdict

from workprint.analysis.replay import replay
from workprint.analysis.timeline import CHANGED, build_timeline
from workprint.contract.events import Event
from workprint.contract.records import Record

# Showing a client's edits takes a replay of its own, and a session is seldom taken over more than once.
MAX_CLIENTS_SHOWN = 3


def undelivered_edits(record: Record) -> list[Event]:
    """The set-aside edits, each once, leaving out those that had already arrived before the takeover."""
    edits = {
        (event.stream_id, event.sequence_no): event
        for event in record.set_aside
        if event.event_type in (CHANGED, "ide.file.created") and event.path
    }
    for event in record.events if edits else ():
        edits.pop((event.stream_id, event.sequence_no), None)
    return list(edits.values())


def set_aside_files(record: Record) -> list[tuple[str, str]]:
    """The path and last text of each file that a replaced client had edited and not delivered."""
    if not (edits := undelivered_edits(record)):
        return []
    # Only events about files say which client sent them, and the rest of their stream is that client's too.
    clients = defaultdict(int, {one.stream_id: one.order[0] for one in record.events + record.set_aside if one.order})
    found = []
    for client_no in sorted({clients[edit.stream_id] for edit in edits})[-MAX_CLIENTS_SHOWN:]:
        known = [event for event in record.events if event.source == "ide" and clients[event.stream_id] <= client_no]
        own = [event for event in record.set_aside if clients[event.stream_id] == client_no]
        files = replay(build_timeline(Record(events=known + own))).files
        edited = {edit.path for edit in edits if clients[edit.stream_id] == client_no}
        found += [(path, file.text) for path, file in files.items() if path in edited and file.text is not None]
    return found
