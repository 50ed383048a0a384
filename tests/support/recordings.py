"""A session's place on the candidate's machine, without a server."""

import json
from datetime import UTC, datetime

from workprint.contract.sessions import Bootstrap
from workprint.contract.settings import Settings
from workprint.recorder.recording import RecordingContext
from workprint.sessions.manifests import BUILT_IN


def new_recording(folder, **settings):
    manifest = BUILT_IN["manifest-python-cli-live-full"]
    allowed = manifest.allowed_ai_providers, manifest.allowed_sites, manifest.required_streams
    bootstrap = Bootstrap("session", manifest.id, "", "", "", *allowed, manifest, "active", datetime.now(UTC), None)
    return RecordingContext(Settings(data=folder, **settings), bootstrap, "", "session-token", folder / "work", folder)


def spooled(spool, *event_types):
    """The events on disk now: all, or those of these types."""
    lines = [line for segment in sorted(spool.glob("*.jsonl")) for line in segment.read_bytes().split(b"\n")[:-1]]
    return [event for event in map(json.loads, lines) if not event_types or event["event_type"] in event_types]


def payloads(spool, event_type):
    return [event["payload"] for event in spooled(spool, event_type)]
