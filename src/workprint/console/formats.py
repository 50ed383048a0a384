"""The template filters that format times, durations, numbers and shares for display."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from markupsafe import Markup

from workprint.console.markdown import blocks, markdown
from workprint.console.words import ORIGINS
from workprint.store.schema import now

_UNITS = {
    "seconds": "s",
    "milliseconds": "ms",
    "milliseconds squared": "ms²",
    "characters": "chars",
    "characters a minute": "chars/min",
}


def when(moment: datetime) -> Markup:
    """A <time> element in UTC, which the page's script converts to the reader's time zone."""
    moment = moment.astimezone(UTC)
    text = f"{moment.day} {moment:%b %Y, %H:%M} UTC"
    return Markup('<time datetime="{}">{}</time>').format(moment.isoformat(timespec="seconds"), text)


def clock(ms: float) -> str:
    """Formats a position in a recording as m:ss or h:mm:ss."""
    minutes, seconds = divmod(int(ms // 1000), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 60:
        return f"{max(seconds, 0):.0f} s"
    if minutes >= 48 * 60:
        return f"{round(minutes / 1440):,} days"
    return f"{minutes // 60} h {minutes % 60:02} min" if minutes >= 100 else f"{minutes} min"


def ago(moment: datetime) -> str:
    return f"{duration((now() - moment).total_seconds())} ago"


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 or value == round(value) else f"{value:,.2f}".rstrip("0").rstrip(".")


def measured(value: float, unit: str) -> str:
    """A signal's value. A count needs no unit, as its title says what it counts."""
    if unit == "share":
        return f"{value:.0%}"
    if unit == "seconds" and value >= 90:
        return duration(value)
    return f"{number(value)} {_UNITS.get(unit, '')}".rstrip()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit].rstrip() + "…"


class Share(NamedTuple):
    """`start` and `width` are percentages."""

    origin: str
    start: float
    width: float
    text: str


def shares(counts: Mapping[str, int]) -> list[Share]:
    """Each origin's share of the added code. Starter code is left out, since it says nothing about the candidate."""
    added = {origin: counts[origin] for origin in ORIGINS if origin != "starter" and counts.get(origin)}
    total, start, found = sum(added.values()), 0.0, []
    for origin, chars in added.items():
        width = 100 * chars / total
        text = "<1%" if width < 1 else ">99%" if 99 < width < 100 else f"{width:.0f}%"
        found.append(Share(origin, round(start, 2), round(width, 2), text))
        start += width
    return found


def score(value: float) -> int:
    """Rounded down, so that 69.6 does not show as the 70 at which a band starts."""
    return int(value)


FILTERS: dict[str, Callable[..., Any]] = {
    "when": when,
    "shares": shares,
    "score": score,
    "clipped": clipped,
    "blocks": blocks,
    "markdown": markdown,
    "clock": clock,
    "duration": duration,
    "ago": ago,
    "number": number,
    "measured": measured,
    "counted": counted,
}
