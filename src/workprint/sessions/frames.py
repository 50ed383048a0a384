"""Stores and reads a session's screenshots. They come from the candidate's machine, so could be forged."""

import hashlib

from sqlalchemy import Connection, func, insert, select

from workprint.contract.errors import BadInput, Conflict, Forbidden, NotFound, TooLarge
from workprint.contract.frames import MAX_SCREENSHOT_BYTES, NewFrame, StoredFrame
from workprint.png import check_png
from workprint.sessions.appends import LATE_DELIVERY
from workprint.sessions.listing import get_session, session_manifest
from workprint.store.database import Database
from workprint.store.schema import now
from workprint.store.tables.frames import frames

# The recorder sends at most one every ten seconds, so this covers 13 hours of a constantly changing window.
MAX_FRAMES = 5000
# Two hours of the largest screenshots, and about six of usual ones.
MAX_SESSION_BYTES = 512 * 2**20

_f = frames.c
_LISTED = select(_f.id, _f.captured_at, _f.received_at, _f.window, _f.width, _f.height, _f.sha256)


def add_frame(database: Database, session_id: str, frame: NewFrame, *, imported: bool = False) -> None:
    """Checks and stores a screenshot. Sending the same one again changes nothing."""
    with database.read() as connection:
        if not session_manifest(connection, session_id).evidence_settings.screenshots_enabled:
            raise Forbidden("This session's manifest does not enable screenshots, so none is kept.")
    if len(frame.png) > MAX_SCREENSHOT_BYTES:
        raise TooLarge(f"A screenshot may have {MAX_SCREENSHOT_BYTES:,} bytes. Scale it down.")
    if hashlib.sha256(frame.png).hexdigest() != frame.sha256:
        raise BadInput("The screenshot does not have the SHA-256 that came with it.")
    picture = check_png(frame.png)
    ours = _f.session_id == session_id
    with database.write() as connection:
        ended = get_session(connection, session_id, lock=True).submitted_at
        if connection.scalar(select(_f.id).where(ours, _f.captured_at == frame.captured_at, _f.sha256 == frame.sha256)):
            return
        if ended and not imported and now() - ended > LATE_DELIVERY:
            raise Conflict("This session ended more than a day ago, and takes no more screenshots.")
        count, size = connection.execute(select(func.count(), func.coalesce(func.sum(_f.size), 0)).where(ours)).one()
        if count >= MAX_FRAMES or size + len(frame.png) > MAX_SESSION_BYTES:
            raise Conflict(f"A session keeps {MAX_FRAMES:,} screenshots or {MAX_SESSION_BYTES >> 20} MiB, and no more.")
        connection.execute(
            insert(frames),
            {
                "session_id": session_id,
                "captured_at": frame.captured_at,
                "received_at": now(),
                "window": frame.window,
                "width": picture.width,
                "height": picture.height,
                "sha256": frame.sha256,
                "size": len(frame.png),
                "png": frame.png,
            },
        )


def list_frames(connection: Connection, session_id: str) -> list[StoredFrame]:
    """Oldest first."""
    get_session(connection, session_id)
    rows = connection.execute(_LISTED.where(_f.session_id == session_id).order_by(_f.captured_at, _f.id))
    return [StoredFrame(**row._asdict(), url=f"/api/sessions/{session_id}/frames/{row.id}") for row in rows]


def sent_frames(connection: Connection, session_id: str) -> list[NewFrame]:
    """The session's screenshots with their image data, in the form that `add_frame` takes."""
    query = select(_f.window, _f.captured_at, _f.sha256, _f.png).where(_f.session_id == session_id).order_by(_f.id)
    return [NewFrame(*row) for row in connection.execute(query)]


def frame_image(connection: Connection, session_id: str, frame_id: int) -> bytes:
    png: bytes | None = connection.scalar(select(_f.png).where(_f.session_id == session_id, _f.id == frame_id))
    if png is None:
        raise NotFound("There is no such screenshot. Its session may have been erased.")
    return png
