"""Receiving a request's body, within a limit."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Mapping

from litestar.types import Receive

from workprint.contract.errors import BadInput, TooLarge

# Small enough that other requests are not kept waiting while one is decompressed.
_INFLATE_BYTES = 2**20


def body_parts(receive: Receive, headers: Mapping[str, str], limit: int) -> AsyncIterator[bytes]:
    """`limit` holds both before and after decompression."""
    parts = plain_parts(receive, int(headers.get("content-length", 0)), limit)
    encoding = headers.get("content-encoding", "identity").lower()
    if encoding not in ("identity", "gzip"):
        raise BadInput(f"Content-Encoding {encoding!r} is not supported. Send gzip, or no encoding.")
    return _inflated(parts, limit) if encoding == "gzip" else parts


async def plain_parts(receive: Receive, announced: int, limit: int) -> AsyncIterator[bytes]:
    _refuse_past(limit, announced)
    size = 0
    while (message := await receive())["type"] == "http.request":
        size += len(message["body"])
        _refuse_past(limit, size)
        yield message["body"]
        if not message.get("more_body"):
            return
    raise BadInput("The request was cut off.")


async def _inflated(parts: AsyncIterator[bytes], limit: int) -> AsyncIterator[bytes]:
    inflater = zlib.decompressobj(wbits=31)
    size = 0
    try:
        async for part in parts:
            while plain := inflater.decompress(part, _INFLATE_BYTES):
                size += len(plain)
                _refuse_past(limit, size)
                yield plain
                part = inflater.unconsumed_tail
                await asyncio.sleep(0)
    except zlib.error as error:
        raise BadInput(f"The request is not valid gzip: {error}.") from None
    if not inflater.eof or inflater.unused_data:
        raise BadInput("The request is not one whole gzip stream.")


def _refuse_past(limit: int, size: int) -> None:
    if size > limit:
        raise TooLarge(f"The request is over this route's limit of {limit / 2**20:g} MiB.")
