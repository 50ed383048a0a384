"""Editors count in UTF-16 units, so replay holds text with one Python character for each unit."""

import re

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def to_units(text: str) -> str:
    return text if text.isascii() else _ASTRAL.sub(_surrogates, text)


def from_units(units: str) -> str:
    """Half a pair becomes U+FFFD, as it does when an editor saves it."""
    return units if units.isascii() else units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _surrogates(found: re.Match[str]) -> str:
    high, low = divmod(ord(found[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)
