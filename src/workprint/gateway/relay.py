"""Passes one reply from the provider to the client. However it ends, it is recorded and its cost is settled."""

import asyncio
import functools
import re
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from typing import Any

import msgspec
from litestar.types import Receive, Scope, Send

from workprint.contract.errors import WorkprintError
from workprint.gateway.admission import PreparedRequest
from workprint.gateway.budget import Reservation, Settlement, reserve
from workprint.gateway.conversation import Reply
from workprint.gateway.errors import UpstreamError
from workprint.gateway.formats import StreamEventKind
from workprint.gateway.output_limit import is_above_model_ceiling
from workprint.gateway.runtime import GatewayRuntime
from workprint.gateway.upstream_client import UpstreamResponse

RESPONSE_ID_HEADER = b"x-workprint-response-id"
# The end of a reply waits this long for the database. After that the client goes ahead, and the write is retried.
STORE_TIMEOUT_SECONDS = 10
# How long a request waits for others to give back reserved tokens, and how often it looks.
RESERVE_TIMEOUT_SECONDS = 20
RESERVE_POLL_SECONDS = 0.2
# A provider reports usage at the end of a reply, so the rest is read for this long after the client has hung up.
DRAIN_TIMEOUT_SECONDS = 120

_EVENT_END = re.compile(rb"\r?\n\r?\n")
_DATA = re.compile(rb"^data: ?([^\r\n]*)", re.MULTILINE)
_DECODING_ERRORS = (msgspec.DecodeError, UnicodeError, RecursionError)


class Relay:
    """An ASGI application, for one request."""

    _reservation: Reservation

    def __init__(
        self, runtime: GatewayRuntime, prepared: PreparedRequest, path: str, headers: Mapping[str, str]
    ) -> None:
        self._runtime = runtime
        self._prepared = prepared
        self._path = path
        self._headers = headers
        self._reply = Reply()
        # False once it is known that the provider refused the request, or never got it.
        self._is_billed = True
        # Whether the provider has sent all that it is going to.
        self._is_complete = False
        self._response_started = False
        self._recording_request: asyncio.Task[None] | None = None
        self._recording_reply: asyncio.Task[None] | None = None
        self._settling: asyncio.Task[None] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._runtime.request_slot(self._prepared.turn.session_id, self._prepared.size):
            # The request has been read, so the only message that can still arrive is a disconnection.
            disconnected = asyncio.ensure_future(receive())
            try:
                if await self._reserve(disconnected):
                    await self._relay_until_settled(send, disconnected)
            finally:
                disconnected.cancel()

    async def _reserve(self, disconnected: asyncio.Future[Any]) -> bool:
        """False if the client left while it waited."""
        prepared, deadline = self._prepared, time.monotonic() + RESERVE_TIMEOUT_SECONDS
        attempt = functools.partial(reserve, self._runtime.database, prepared.budget, prepared.tokens)
        while not disconnected.done():
            if reservation := await asyncio.to_thread(attempt, can_wait=time.monotonic() < deadline):
                self._reservation = reservation
                return True
            await asyncio.sleep(RESERVE_POLL_SECONDS)
        return False

    async def _relay_until_settled(self, send: Send, disconnected: asyncio.Future[Any]) -> None:
        relaying = asyncio.create_task(self._relay(send))
        # The prompt is stored while the provider works, so that the first token does not wait for it.
        self._recording_request = self._runtime.record(self._prepared.turn.request_events)
        try:
            await asyncio.wait([relaying, disconnected], return_when=asyncio.FIRST_COMPLETED)
            # The record holds only what the client was sent, and not what is read after it has hung up.
            self._record_reply()
            await asyncio.wait([relaying], timeout=DRAIN_TIMEOUT_SECONDS)
        finally:
            self._record_reply()
            self._settle()
            relaying.cancel()
        with suppress(asyncio.CancelledError):
            await relaying

    async def _relay(self, send: Send) -> None:
        prepared = self._prepared
        try:
            limit = self._reservation.max_output_tokens
            while not await self._forward(send, limit):
                limit //= 2
        except WorkprintError as error:
            if self._response_started:
                await self._store()
                await send(
                    {
                        "type": "http.response.body",
                        "body": prepared.wire_format.error_event(str(error)),
                        "more_body": False,
                    }
                )
                return
            # A stream's headers come before the model starts. A whole reply may have been generated, and then lost.
            self._is_billed = isinstance(error, UpstreamError) and error.was_sent and not prepared.fields.get("stream")
            await self._store()
            raise

    async def _forward(self, send: Send, limit: int) -> bool:
        """False if the provider refused an output limit that the gateway chose, and may take a lower one."""
        prepared, rest = self._prepared, b""
        async with self._runtime.client.request(
            prepared.upstream, self._path, self._headers, prepared.body(limit)
        ) as response:
            if response.is_stream:
                await self._start_response(send, response)
                await self._stream(send, response)
            else:
                rest = await response.read()
                if response.status == 400 and prepared.tokens.output.is_default and is_above_model_ceiling(limit, rest):
                    return False
                self._is_billed = response.status < 300
                if self._is_billed:
                    self._read_whole(rest)
        self._is_complete = True
        await self._store()
        if not self._response_started:
            await self._start_response(send, response)
        await send({"type": "http.response.body", "body": rest, "more_body": False})
        return True

    async def _start_response(self, send: Send, response: UpstreamResponse) -> None:
        headers = [(name.lower(), value) for name, value in response.headers]
        # nginx would otherwise gather the stream before it passes it on.
        headers += [(RESPONSE_ID_HEADER, self._prepared.turn.response_id.encode()), (b"x-accel-buffering", b"no")]
        self._response_started = True
        await send({"type": "http.response.start", "status": response.status, "headers": headers})

    async def _stream(self, send: Send, response: UpstreamResponse) -> None:
        async for events in split_events(response.chunks()):
            passed: list[bytes] = []
            for event in events:
                mark = self._read_event(event)
                if mark is StreamEventKind.LAST:
                    # The reply is stored before the client learns that it is whole, so a crash cannot lose it.
                    await send({"type": "http.response.body", "body": b"".join(passed), "more_body": True})
                    passed.clear()
                    self._is_complete = True
                    await self._store()
                if mark is not StreamEventKind.USAGE or not self._prepared.hides_usage:
                    passed.append(response.redact_error(event))
            await send({"type": "http.response.body", "body": b"".join(passed), "more_body": True})

    def _read_whole(self, body: bytes) -> None:
        try:
            self._prepared.wire_format.read_whole(self._reply, body)
        except _DECODING_ERRORS:
            self._reply.is_unreadable = True

    def _read_event(self, event: bytes) -> StreamEventKind | None:
        """An event that cannot be read still reaches the client."""
        data = b"\n".join(_DATA.findall(event)).strip()
        if data == b"[DONE]":
            # Some servers give no other sign that the reply is whole.
            self._reply.finished |= not self._reply.failed and bool(self._reply.text or self._reply.calls)
            return StreamEventKind.LAST
        try:
            return self._prepared.wire_format.read_event(self._reply, data) if data else None
        except _DECODING_ERRORS:
            self._reply.is_unreadable = True
            return None

    async def _store(self) -> None:
        await asyncio.wait([self._record_reply(), self._settle()], timeout=STORE_TIMEOUT_SECONDS)

    def _record_reply(self) -> asyncio.Task[None]:
        if self._recording_reply is None:
            reply = self._reply
            # A reply in a shape that the format does not know decodes without an error, and seems to say nothing.
            if (
                self._is_complete
                and self._is_billed
                and not (reply.finished or reply.failed or reply.text or reply.calls)
            ):
                reply.is_unreadable = True
            # A copy, because the record is made on another thread while more of the reply may still arrive.
            make = functools.partial(self._prepared.turn.reply_events, reply.copy())
            self._recording_reply = self._runtime.record(make, after=self._recording_request)
        return self._recording_reply

    def _settle(self) -> asyncio.Task[None]:
        if self._settling is None:
            self._settling = self._runtime.settle(self._settlement())
        return self._settling

    def _settlement(self) -> Settlement:
        reply, reservation, request = self._reply, self._reservation, self._prepared.tokens
        if not self._is_billed:
            return Settlement(reservation.id, 0)
        is_measurable = self._is_complete and (reply.finished or reply.failed) and not reply.is_unreadable
        if not (is_measurable or (self._is_complete and reply.output_tokens)):
            # The model may have used its whole limit on reasoning that it never showed.
            read = reply.charged_input_tokens or reservation.max_input_tokens
            return Settlement(reservation.id, (read + reservation.max_output_tokens) * request.output.choices)
        return Settlement(
            reservation.id,
            reply.tokens(request.input.estimate),
            reply.input_tokens or reservation.max_input_tokens,
            reply.output_tokens or reservation.max_output_tokens,
            request.input.part_digests if reply.input_tokens else None,
            reply.provider_id,
        )


async def split_events(chunks: AsyncIterator[bytes]) -> AsyncIterator[list[bytes]]:
    """Yields the server-sent events that each chunk completes, with their bytes unchanged."""
    pending = bytearray()
    async for chunk in chunks:
        searched = max(len(pending) - 3, 0)
        pending += chunk
        ends = [end.end() for end in _EVENT_END.finditer(pending, searched)]
        if ends:
            events = [bytes(pending[start:end]) for start, end in zip([0, *ends], ends, strict=False)]
            del pending[: ends[-1]]
            yield events
    if pending:
        yield [bytes(pending)]
