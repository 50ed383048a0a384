"""HTTP connections that send an answer's head and its first bytes in one packet, where uvicorn sends two."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

# A longer body fills packets of its own, and is not worth copying.
SHORT_BYTES = 16_384


class Connection(HttpToolsProtocol):
    def connection_made(self, transport: Any) -> None:
        joining: Any = JoiningTransport(transport)
        super().connection_made(joining)


class JoiningTransport:
    """Holds a head back until the next write or the loop's next turn, whichever is first."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._soon = asyncio.get_running_loop().call_soon
        self._head = b""
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if self._head and len(data) < SHORT_BYTES:
            self._head += data
            self._flush()
            return
        self._flush()
        if data.startswith(b"HTTP/"):
            self._head = data
            self._soon(self._flush)
        else:
            self._transport.write(data)

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        if self._head and not self.is_closing():
            self._transport.write(self._head)
        self._head = b""
