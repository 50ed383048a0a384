"""Numbers and lists, as they stand in a sentence."""

from collections.abc import Collection
from itertools import islice

MOST_LISTED = 5
LONGEST_NAME = 80


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")


def lasting(seconds: float) -> str:
    return counted(round(seconds), "second") if seconds < 90 else counted(round(seconds / 60), "minute")


def clipped(text: str, length: int = LONGEST_NAME) -> str:
    line = " ".join(text[: 20 * length].split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def listed(names: Collection[str]) -> str:
    shown = [clipped(name) for name in islice(names, MOST_LISTED)]
    if len(names) > MOST_LISTED:
        shown.append(f"{len(names) - MOST_LISTED:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
