"""Reads an accommodation of extra time, as people write it. Anything that could mean two things is refused."""

import math
import re
from decimal import Decimal
from typing import Literal

from workprint.contract.errors import BadInput

Unit = Literal["minutes", "hours", "percent", "factor"]

# What people and spreadsheets put in a cell that has no value.
EMPTY_VALUES = {"", "-", "–", "—", "n/a", "#n/a", "na", "no", "none", "null", "nan"}
# A number with no unit is minutes from this size up. A smaller one may be hours, a factor, or 1 for "yes".
MIN_BARE_MINUTES = 5

_UNITS: dict[Unit, str] = {
    "percent": r"%|\bper ?cent\w*|\bpct\b",
    "minutes": r"\b(m|mins?|minutes?)\b",
    "hours": r"\b(h|hrs?|hours?)\b",
    "factor": r"×|\b(x|factor|multiplier)\b",
}
_NUMBER = r"\d{1,5}(?:[.,]\d{1,2}|[.,]0{4,}|(?:\.\d+)?e\+0\d)?"
_AMOUNT = re.compile(rf"\+?\s*([x×]?)\s*({_NUMBER})\s*([a-z%×]*)\.?(?: extra)?(?: time)?")
_IN_WORDS = {"double time": "2x", "time and a half": "1.5x"}


def named_unit(text: str) -> Unit | None:
    """The unit in a heading such as "Extra time (%)", or after a number."""
    words = text.lower().replace("_", " ")
    return next((unit for unit, pattern in _UNITS.items() if re.search(pattern, words)), None)


def has_unit(text: str) -> bool:
    match = _AMOUNT.fullmatch(text.strip().lower())
    return bool(match and named_unit(match[1] + match[3]))


def extra_minutes(text: str, task_minutes: int, default_unit: Unit | None = None) -> int:
    """Reads 15, 15 min, 1.5 h, 25% or 1.5x."""
    written = " ".join(text.lower().split())
    if written in EMPTY_VALUES:
        return 0
    match = _AMOUNT.fullmatch(_IN_WORDS.get(written, written))
    suffix = match[1] + match[3] if match else ""
    unit = named_unit(suffix) if suffix else default_unit
    if not match or (suffix and not unit):
        raise _unclear(text)
    amount = Decimal(match[2].replace(",", "."))
    if amount == 0:
        return 0
    if unit is None and amount < MIN_BARE_MINUTES:
        raise _unclear(text, ": it may mean minutes, hours, or a factor such as double time")
    if unit == "percent" and not 1 <= amount <= 100:
        raise _unclear(text, ": a share is what is added to the task's time, from 1% to 100%")
    if (unit == "factor" and amount < 1) or (unit in (None, "minutes") and amount % 1):
        raise _unclear(text)
    if unit == "factor":
        return math.ceil((amount - 1) * task_minutes)
    if unit == "percent":
        return math.ceil(amount * task_minutes / 100)
    return math.ceil(amount * 60 if unit == "hours" else amount)


def _unclear(text: str, reason: str = "") -> BadInput:
    return BadInput(f"Extra time {text[:40]!r} is not clear{reason}. Write it as 15 min, 25% or 1.5x.")
