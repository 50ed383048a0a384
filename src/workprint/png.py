"""Writes a screen's pixels as PNG, and checks a PNG from outside without trusting its sizes."""

import struct
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from zlib_ng import zlib_ng

from workprint.contract.errors import BadInput

if TYPE_CHECKING:
    from PIL.Image import Image

SIGNATURE = b"\x89PNG\r\n\x1a\n"

# The capture protocol's limits.
MAX_SIDE = 16_384
MAX_PIXELS = 50_000_000

# Colour type -> channels, and the bit depths that the format allows with it.
_COLOURS = {0: (1, (1, 2, 4, 8, 16)), 2: (3, (8, 16)), 3: (1, (1, 2, 4, 8)), 4: (2, (8, 16)), 6: (4, (8, 16))}
# Left, top, step across and step down of each interlacing pass.
_ADAM7 = ((0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2))
_INFLATE_STEP = 1 << 18
_TITLE = b"Title\0"


class PngMetadata(NamedTuple):
    width: int
    height: int
    title: str


def write_png(image: "Image", max_bytes: int, title: str = "") -> bytes:
    """Encodes an RGB image, halving its sides until it fits in `max_bytes`.

    Pillow's encoder is not used, because it filters each row first. That is slow, and screens compress well without.
    `title` is stored in the file, so that a label, such as which window it shows, stays with the image.
    """
    width, height = image.size
    if max(width, height) <= MAX_SIDE and width * height <= MAX_PIXELS:
        # The byte that pads each row is the next row's filter type, 0.
        rows = b"\0" + memoryview(image.tobytes("raw", "RGB", width * 3 + 1))[:-1]
        png = b"".join(
            (
                SIGNATURE,
                _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)),
                _chunk(b"tEXt", _TITLE + title.encode("latin-1")) if title else b"",
                _chunk(b"IDAT", zlib_ng.compress(rows, 1)),
                _chunk(b"IEND", b""),
            )
        )
        if len(png) <= max_bytes:
            return png
    return write_png(image.reduce(2), max_bytes, title)


def check_png(png: bytes) -> PngMetadata:
    """Checks the chunks, their CRCs, and that the pixel data inflates to exactly the declared size."""
    _require(png.startswith(SIGNATURE), "it has no PNG signature")
    chunks = _chunks(png)
    kind, header = next(chunks, (b"", b""))
    _require(kind == b"IHDR" and len(header) == 13, "it does not start with a header")
    width, height, expected_bytes = _read_header(header)
    compressed, title = bytearray(), ""
    for kind, body in chunks:
        _require(kind != b"IHDR", "it has two headers")
        if kind == b"IDAT":
            compressed += body
        elif kind == b"tEXt" and body.startswith(_TITLE):
            title = body.removeprefix(_TITLE).decode("latin-1")
    _require(kind == b"IEND", "it is cut off")
    _require(_inflates_to(compressed, expected_bytes), "its pixel data is damaged")
    return PngMetadata(width, height, title)


def _inflates_to(compressed: bytes | bytearray, expected_bytes: int) -> bool:
    """Inflates in steps and stops once past the expected size, so that a decompression bomb takes no memory."""
    inflater = zlib_ng.decompressobj()
    size = 0
    try:
        while size <= expected_bytes and not inflater.eof and (piece := inflater.decompress(compressed, _INFLATE_STEP)):
            size += len(piece)
            compressed = inflater.unconsumed_tail
    except zlib_ng.error:  # type: ignore[misc]  # its stubs mistype this class
        return False
    return size == expected_bytes and inflater.eof


def _read_header(header: bytes) -> tuple[int, int, int]:
    """Width, height, and the size of the inflated pixel data."""
    width, height, depth, colour, compression, filtering, interlaced = struct.unpack(">IIBBBBB", header)
    channels, depths = _COLOURS.get(colour, (0, ()))
    _require(depth in depths and compression == filtering == 0 and interlaced <= 1, "its header is not valid")
    _require(0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE and width * height <= MAX_PIXELS, "it is too large")
    size = 0
    for left, top, across, down in _ADAM7 if interlaced else ((0, 0, 1, 1),):
        if columns := len(range(left, width, across)):
            size += len(range(top, height, down)) * (1 + (columns * channels * depth + 7) // 8)
    return width, height, size


def _chunks(png: bytes) -> Iterator[tuple[bytes, bytes]]:
    start = len(SIGNATURE)
    while start < len(png):
        end = start + 12 + int.from_bytes(png[start : start + 4])
        _require(end <= len(png), "it is cut off")
        _require(zlib_ng.crc32(png[start + 4 : end - 4]) == int.from_bytes(png[end - 4 : end]), "a checksum is wrong")
        kind, body = png[start + 4 : start + 8], png[start + 8 : end - 4]
        _require(kind != b"IEND" or (not body and end == len(png)), "it has data after its end")
        yield kind, body
        start = end


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib_ng.crc32(body, zlib_ng.crc32(kind)))


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise BadInput(f"The image is not a usable PNG: {otherwise}.")
