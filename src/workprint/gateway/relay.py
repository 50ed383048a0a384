"""Passes one reply from the provider to the client, and records it however it ends."""

import asyncio
import functools
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress

import msgspec
from litestar.types import Receive, Scope, Send

from workprint.gateway.admission import Admitted
from workprint.gateway.conversation import Reply
from workprint.gateway.door import Answer, BadUpstream
from workprint.gateway.formats import Mark
from workprint.gateway.traffic import Traffic

RESPONSE_ID_HEADER = b"x-workprint-response-id"
# The end of a reply waits this long for the record. After that the write goes on without it.
STORING_SECONDS = 10

_EVENT_END = re.compile(rb"\r?\n\r?\n")
_DATA = re.compile(rb"^data: ?([^\r\n]*)", re.MULTILINE)
# A reply that cannot be read still reaches the client.
_UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)


class Relay:
    """An ASGI application, for one request."""

    def __init__(self, traffic: Traffic, admitted: Admitted, path: str, headers: Mapping[str, str]) -> None:
        self._traffic = traffic
        self._admitted = admitted
        self._path = path
        self._headers = headers
        self._reply = Reply()
        self._costs = True
        self._asked: asyncio.Task[None] | None = None
        self._ended: asyncio.Task[None] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._traffic.place(self._admitted.turn.session_id, len(self._admitted.body)):
            relaying, listening = asyncio.create_task(self._relay(send)), asyncio.ensure_future(receive())
            # Beside the call to the provider, so that the first token does not wait for the disk.
            self._asked = self._traffic.post(self._admitted.turn.asked)
            try:
                # All that a client can still say is that it has gone.
                await asyncio.wait([relaying, listening], return_when=asyncio.FIRST_COMPLETED)
            finally:
                self._end()
                listening.cancel()
                relaying.cancel()
            with suppress(asyncio.CancelledError):
                await relaying

    async def _relay(self, send: Send) -> None:
        admitted, started = self._admitted, False
        try:
            async with self._traffic.door.ask(admitted.upstream, self._path, self._headers, admitted.body) as answer:
                self._costs = answer.status < 300
                if answer.is_stream:
                    await self._start(send, answer)
                    started = True
                    await self._stream(send, answer)
                    rest = b""
                else:
                    rest = await answer.whole()
                    if self._costs:
                        with suppress(*_UNREADABLE):
                            admitted.wire.read_whole(self._reply, rest)
        except BadUpstream as error:
            if not started:
                self._costs = False
                raise
            rest = b"" if self._ended else admitted.wire.failure(str(error))
        await self._stored()
        if not started:
            await self._start(send, answer)
        await send({"type": "http.response.body", "body": rest, "more_body": False})

    async def _start(self, send: Send, answer: Answer) -> None:
        headers = [(name.lower(), value) for name, value in answer.headers]
        # nginx would otherwise gather the stream before it passes it on.
        headers += [(RESPONSE_ID_HEADER, self._admitted.turn.response_id.encode()), (b"x-accel-buffering", b"no")]
        await send({"type": "http.response.start", "status": answer.status, "headers": headers})

    async def _stream(self, send: Send, answer: Answer) -> None:
        async for events in whole_events(answer.parts()):
            passed: list[bytes] = []
            for event in events:
                mark = self._read(event)
                if mark is Mark.LAST:
                    # What a client takes for a whole reply is then in the record, whatever happens to this process.
                    await send({"type": "http.response.body", "body": b"".join(passed), "more_body": True})
                    passed.clear()
                    await self._stored()
                if mark is not Mark.USAGE or not self._admitted.hides_usage:
                    passed.append(answer.checked(event))
            await send({"type": "http.response.body", "body": b"".join(passed), "more_body": True})

    def _read(self, event: bytes) -> Mark | None:
        try:
            return self._admitted.wire.read_event(self._reply, b"\n".join(_DATA.findall(event)))
        except _UNREADABLE:
            return None

    async def _stored(self) -> None:
        await asyncio.wait([self._end()], timeout=STORING_SECONDS)

    def _end(self) -> asyncio.Task[None]:
        if self._ended is None:
            turn = self._admitted.turn
            # The reply is read on another thread, so nothing may be added to it from here on.
            reply, self._reply = self._reply, Reply()
            make = functools.partial(turn.answered, reply) if self._costs else turn.refused
            self._ended = self._traffic.post(make, after=self._asked)
        return self._ended


async def whole_events(parts: AsyncIterator[bytes]) -> AsyncIterator[list[bytes]]:
    """The server-sent events that each part completes, byte for byte."""
    pending = bytearray()
    async for part in parts:
        searched = max(len(pending) - 3, 0)
        pending += part
        ends = [end.end() for end in _EVENT_END.finditer(pending, searched)]
        if ends:
            events = [bytes(pending[start:end]) for start, end in zip([0, *ends], ends, strict=False)]
            del pending[: ends[-1]]
            yield events
    if pending:
        yield [bytes(pending)]
