"""Works out the status of each recorder in a running session, from stored counters and without reading events."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from workprint.contract.events import Source
from workprint.contract.sessions import Session
from workprint.sessions.tally import StreamTally
from workprint.store.schema import now

State = Literal["missing", "gaps", "closed", "silent", "recording"]

# Four missed heartbeats. It applies only to the desktop recorder, as a quiet editor may be someone thinking.
MAX_SILENCE = timedelta(seconds=60)


class RecorderStatus(NamedTuple):
    source: Source
    state: State
    events: int = 0
    awaited: int = 0
    last_heard: datetime | None = None


def recorders(session: Session, streams: list[StreamTally]) -> list[RecorderStatus]:
    """One status for each source, combining its streams if the recorder has restarted."""
    found = []
    for source in session.present_streams:
        own = [stream for stream in streams if stream.source == source]
        awaited, heard = sum(stream.missing for stream in own), max(stream.last_received_at for stream in own)
        state: State = "recording"
        if awaited:
            state = "gaps"
        elif source != "ai" and all(stream.closed for stream in own):
            state = "closed"
        elif source == "desktop" and now() - heard > MAX_SILENCE:
            state = "silent"
        found.append(RecorderStatus(source, state, session.event_counts_by_source[source], awaited, heard))
    return found + [RecorderStatus(source, "missing") for source in session.missing_streams]
