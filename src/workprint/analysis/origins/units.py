"""Converts text to and from one Python character for each UTF-16 unit, which is how editors count offsets."""

import re

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def to_units(text: str) -> str:
    return text if text.isascii() else _ASTRAL.sub(_surrogates, text)


def from_units(units: str) -> str:
    """The reverse of `to_units`. An unpaired surrogate becomes U+FFFD, as it does when an editor saves it."""
    return units if units.isascii() else units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _surrogates(found: re.Match[str]) -> str:
    high, low = divmod(ord(found[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)
