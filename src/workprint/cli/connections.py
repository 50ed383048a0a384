"""HTTP connections that send a short answer in one packet, where uvicorn sends its head and its body apart."""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

# A longer body fills packets of its own, and is not worth copying.
SHORT_BYTES = 16_384


class Connection(HttpToolsProtocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._joining = JoiningTransport(transport)
        super().connection_made(cast("asyncio.Transport", self._joining))

    def on_response_complete(self) -> None:
        # The answer to HEAD has no body to go with.
        self._joining.flush()
        super().on_response_complete()


class JoiningTransport:
    """Holds back a head that announces a length until the next write. That of a stream goes at once."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head = b""
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if self._head and len(data) < SHORT_BYTES:
            self._head += data
            self.flush()
        elif not self._head and data.startswith(b"HTTP/") and b"\r\ncontent-length: " in data:
            self._head = data
        else:
            self.flush()
            self._transport.write(data)

    def flush(self) -> None:
        if self._head and not self.is_closing():
            self._transport.write(self._head)
        self._head = b""

    def close(self) -> None:
        self.flush()
        self._transport.close()
