import io
import random
import struct
import tracemalloc
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.support.capture_faults import chunk, tiny_png
from workprint.contract.errors import BadInput
from workprint.png import SIGNATURE, check_png, write_png

sides = st.integers(1, 40)


def noise(width, height):
    return Image.frombytes("RGB", (width, height), random.Random(width).randbytes(width * height * 3))


@given(sides, sides)
def test_what_we_write_has_the_same_pixels_for_another_decoder(width, height):
    png = write_png(noise(width, height), 1 << 20, "editor")
    assert Image.open(io.BytesIO(png)).tobytes() == noise(width, height).tobytes()
    assert check_png(png) == (width, height, "editor")


@given(sides, sides, st.sampled_from(["1", "L", "LA", "P", "RGB", "RGBA", "I;16"]))
def test_what_another_encoder_writes_is_accepted(width, height, mode):
    file = io.BytesIO()
    noise(width, height).convert("L").convert(mode).save(file, "PNG")
    assert check_png(file.getvalue()) == (width, height, "")


@pytest.mark.parametrize("image", [noise(700, 500), Image.new("RGB", (3840, 2160), "white")])
def test_a_large_image_is_checked_in_steps(image):
    assert check_png(write_png(image, 8 << 20))[:2] == image.size


def test_an_interlaced_image_is_accepted():
    # Three by three pixels make passes of 1, 1, 2, 1+1 and 3 pixels a row, each row with its filter byte.
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 3, 3, 8, 0, 0, 0, 1))
    png = SIGNATURE + header + chunk(b"IDAT", zlib.compress(bytes(15))) + chunk(b"IEND", b"")
    Image.open(io.BytesIO(png)).load()
    assert check_png(png) == (3, 3, "")


def test_an_image_that_does_not_fit_is_halved():
    assert check_png(write_png(noise(400, 200), 100_000))[:2] == (200, 100)


@given(st.data())
def test_any_changed_or_missing_byte_is_noticed(data):
    png = bytearray(write_png(noise(3, 2), 1000))
    place = data.draw(st.integers(0, len(png) - 1))
    with pytest.raises(BadInput):
        check_png(bytes(png[:place]))
    png[place] ^= data.draw(st.integers(1, 255))
    with pytest.raises(BadInput):
        check_png(bytes(png))


def test_pixel_data_beyond_the_declared_size_is_not_inflated():
    bomb = tiny_png(0, pixels=zlib.compress(bytes(50_000_000), 1))
    tracemalloc.start()
    with pytest.raises(BadInput, match="damaged"):
        check_png(bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000
