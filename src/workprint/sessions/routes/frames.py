"""The routes that upload, list and download a session's screenshots."""

import asyncio
from typing import Annotated

from litestar import Response, get, post
from litestar.params import FromPath, PathParameter

from workprint.accounts.principals import Access
from workprint.contract.frames import NewFrame, StoredFrame
from workprint.server.openapi import request_schema
from workprint.server.requests import AppRequest
from workprint.sessions.frames import add_frame, frame_image, list_frames
from workprint.sessions.ingest import Received

FRAMES = "/api/sessions/{session_id:str}/frames"


@post(FRAMES, access=Access.SESSION, status_code=200, operation_class=request_schema(NewFrame))
async def post_frame(request: AppRequest, session_id: FromPath[str]) -> Received:
    """Stores one screenshot, if the session's manifest enables them. Sending it again is harmless."""
    await asyncio.to_thread(add_frame, request.db, session_id, await request.read(NewFrame))
    return Received(1, [session_id])


@get(FRAMES, access=Access.REVIEWER, sync_to_thread=True)
def get_frames(request: AppRequest, session_id: FromPath[str]) -> list[StoredFrame]:
    """The session's screenshots, oldest first."""
    with request.db.read() as connection:
        return list_frames(connection, session_id)


@get(FRAMES + "/{frame_id:int}", access=Access.REVIEWER, sync_to_thread=True, media_type="image/png")
def get_frame(
    request: AppRequest, session_id: FromPath[str], frame_id: Annotated[int, PathParameter(ge=0, lt=2**62)]
) -> Response[bytes]:
    """One screenshot."""
    with request.db.read() as connection:
        return Response(frame_image(connection, session_id, frame_id), media_type="image/png")


ROUTES = [post_frame, get_frames, get_frame]
