"""Receiving a request's body, within a limit."""

import asyncio
import zlib
from collections.abc import Callable

from litestar.types import Receive
from msgspec import Struct

from workprint.contract.errors import BadInput, TooLarge

# Small enough that other requests are not kept waiting while one is decompressed.
_INFLATE_BYTES = 2**20

ChunkHandler = Callable[[bytes], object]


class Upload(Struct):
    """A request body that has not been read yet, with the length and encoding that its headers declare."""

    receive: Receive
    declared_bytes: int
    encoding: str = "identity"

    async def read_chunks(self, on_chunk: ChunkHandler, limit: int) -> None:
        """Gives each part to `on_chunk`. `limit` holds both before and after decompression."""
        if self.encoding not in ("identity", "gzip"):
            raise BadInput(f"Content-Encoding {self.encoding!r} is not supported. Send gzip, or no encoding.")
        _check_size(limit, self.declared_bytes)
        inflater = _Inflater(on_chunk, limit) if self.encoding == "gzip" else None
        size = 0
        while (message := await self.receive())["type"] == "http.request":
            size += len(message["body"])
            _check_size(limit, size)
            is_last = not message.get("more_body")
            if inflater:
                await inflater.add(message["body"], is_last)
            else:
                on_chunk(message["body"])
            if is_last:
                return
        raise BadInput("The request was cut off.")


class _Inflater:
    def __init__(self, on_chunk: ChunkHandler, limit: int) -> None:
        self._on_chunk = on_chunk
        self._limit = limit
        self._gzip = zlib.decompressobj(wbits=31)
        self._size = 0

    async def add(self, part: bytes, is_last: bool) -> None:
        try:
            while plain := self._gzip.decompress(part, _INFLATE_BYTES):
                self._size += len(plain)
                _check_size(self._limit, self._size)
                self._on_chunk(plain)
                part = self._gzip.unconsumed_tail
                await asyncio.sleep(0)
        except zlib.error as error:
            raise BadInput(f"The request is not valid gzip: {error}.") from None
        if self._gzip.unused_data or (is_last and not self._gzip.eof):
            raise BadInput("The request is not one whole gzip stream.")


def _check_size(limit: int, size: int) -> None:
    if size > limit:
        raise TooLarge(f"The request is over this route's limit of {limit / 2**20:g} MiB.")
