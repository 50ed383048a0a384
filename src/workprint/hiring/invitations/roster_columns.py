"""Works out what each column of a roster holds, from its heading and, where that is unfamiliar, from its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from workprint.contract.errors import BadInput
from workprint.hiring.invitations.extra_time import EMPTY_VALUES, has_unit

Meaning = Literal["name", "first name", "middle name", "last name", "email", "extra time"]

# A heading is matched by its letters alone, so that "E-mail address" and email_address are the same.
_OWN = "(candidate|applicant|student|participant|legal)?s?"
_HEADINGS: dict[Meaning, str] = {
    "name": rf"{_OWN}(full)?(legal)?name|candidate|applicant",
    "first name": rf"{_OWN}(first|given|fore)names?|first",
    "middle name": rf"{_OWN}middlenames?",
    "last name": rf"{_OWN}(last|family|sur)names?|last",
    "email": rf"{_OWN}(primary|personal)?e?mail(address)?",
    "extra time": r"(extra|additional|added|extended|bonus)(time|min|hour|percent).*"
    r"|(time|minutes)(extension|extra|allowance|adjustment|accommodation|multiplier|factor).*|minutesadded"
    r"|accomm?odations?((in)?(min|hour|percent|time).*)?",
}
_OTHER_PEOPLE = re.compile(
    r"recruit|refer|manager|interviewer|reviewer|owner|coordinat|sourc|agency|emergency|parent|teacher|supervisor"
    r"|\b(by|cc|bcc|from|sender|notes?|comments?)\b"
)
_MAY_BE_EXTRA_TIME = re.compile(r"extra|extension|accomm?odat|minutes|adjustment|arrangement")
_ADDRESS = re.compile(r"(.*<)?[^@\s]+@[^@\s]+\.[^@\s]+")


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    # None for a column that is left out.
    meaning: Meaning | None


def heading_meaning(heading: str) -> Meaning | None:
    letters = "" if "@" in heading else re.sub(r"[^a-z]", "", heading.lower().replace("(optional)", ""))
    return next((meaning for meaning, pattern in _HEADINGS.items() if re.fullmatch(pattern, letters)), None)


def mentions_email(heading: str) -> bool:
    return "@" not in heading and bool(re.search(r"e.?mail|\bmail\b", heading.lower()))


def is_address(cell: str) -> bool:
    return bool(_ADDRESS.fullmatch(cell))


def read_columns(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Column]:
    """Every column that has a heading or a value. Several may hold addresses."""
    has_email_heading = "email" in map(heading_meaning, header)
    columns: list[Column] = []
    for index, heading in enumerate(header):
        values = [row[index] for row in rows if index < len(row) and row[index].lower() not in EMPTY_VALUES]
        meaning = heading_meaning(heading)
        if not meaning and _holds_own_addresses(heading, values, has_email_heading):
            meaning = "email"
        # Leaving this one out could take away someone's accommodation.
        if not meaning and _may_be_extra_time(heading, values):
            raise BadInput(f"The column {heading!r} may be extra time. If so name it `extra time`, or else remove it.")
        if meaning not in (None, "email") and (same := [each for each in columns if each.meaning == meaning]):
            raise BadInput(f"The columns {same[0].heading!r} and {heading!r} mean the same. Remove one.")
        if heading or values:
            columns.append(Column(index, heading or f"Column {index + 1}", meaning))
    return columns


def _holds_own_addresses(heading: str, values: Sequence[str], has_email_heading: bool) -> bool:
    if not values or _OTHER_PEOPLE.search(heading.lower().replace("_", " ")):
        return False
    if mentions_email(heading):
        return any(map(is_address, values))
    return not has_email_heading and all(map(is_address, values))


def _may_be_extra_time(heading: str, values: Sequence[str]) -> bool:
    words = heading.lower()
    return bool(values and _MAY_BE_EXTRA_TIME.search(words)) or ("time" in words and any(map(has_unit, values)))
