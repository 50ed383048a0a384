"""Formats numbers, durations and lists for use in sentences."""

from collections.abc import Collection
from itertools import islice

MAX_LISTED_NAMES = 5
MAX_NAME_CHARS = 80


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")


def duration_text(seconds: float) -> str:
    return counted(round(seconds), "second") if seconds < 90 else counted(round(seconds / 60), "minute")


def clipped(text: str, length: int = MAX_NAME_CHARS) -> str:
    line = " ".join(text[: 20 * length].split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def listed(names: Collection[str]) -> str:
    shown = [clipped(name) for name in islice(names, MAX_LISTED_NAMES)]
    if len(names) > MAX_LISTED_NAMES:
        shown.append(f"{len(names) - MAX_LISTED_NAMES:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
