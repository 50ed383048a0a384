"""Template filters for times and numbers."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from markupsafe import Markup

from workprint.store.schema import now


def when(moment: datetime) -> Markup:
    """Given in UTC. The page's script changes it to the reader's own zone."""
    moment = moment.astimezone(UTC)
    text = f"{moment.day} {moment:%b %Y, %H:%M} UTC"
    return Markup('<time datetime="{}">{}</time>').format(moment.isoformat(timespec="seconds"), text)


def clock(ms: float) -> str:
    """A moment of a recording, as a player shows it."""
    minutes, seconds = divmod(int(ms // 1000), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


def length(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 60:
        return f"{max(seconds, 0):.0f} s"
    if minutes >= 48 * 60:
        return f"{round(minutes / 1440):,} days"
    return f"{minutes // 60} h {minutes % 60:02} min" if minutes >= 100 else f"{minutes} min"


def ago(moment: datetime) -> str:
    return f"{length((now() - moment).total_seconds())} ago"


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 or value == round(value) else f"{value:,.2f}".rstrip("0").rstrip(".")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


FILTERS: dict[str, Callable[..., Any]] = {
    "when": when,
    "clock": clock,
    "lasting": length,
    "ago": ago,
    "number": number,
    "counted": counted,
}
