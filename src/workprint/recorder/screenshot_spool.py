"""Keeps screenshots on disk, and uploads them until the server has them."""

from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

import msgspec

from workprint.capture.files import write_atomically
from workprint.contract.frames import NewFrame
from workprint.recorder.link import Refused, ServerLink
from workprint.recorder.recording import RecordingContext

# The server will never take this one: it is damaged, or past the session's quota.
_NEVER = (HTTPStatus.BAD_REQUEST, HTTPStatus.CONFLICT, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)


def _spool(recording: RecordingContext) -> Path:
    return recording.folder / "screenshots-1"


def spool_screenshot(recording: RecordingContext, frame: NewFrame) -> None:
    _spool(recording).mkdir(exist_ok=True)
    name = f"{frame.captured_at:%Y%m%dT%H%M%S}-{frame.sha256[:16]}.json"
    write_atomically(_spool(recording) / name, msgspec.json.encode(frame))


def deliver_screenshots(recording: RecordingContext, link: ServerLink) -> None:
    """Sends every one that is waiting, or raises and keeps the rest."""
    for path in sorted(_spool(recording).glob("*.json")):
        # At the session's end, an upload that was under way may still finish beside this one.
        with suppress(FileNotFoundError):
            try:
                body = msgspec.Raw(path.read_bytes())
                link.post(f"/api/sessions/{recording.bootstrap.session_id}/frames", body, msgspec.Raw)
            except Refused as refusal:
                if refusal.status not in _NEVER:
                    raise
            path.unlink()
