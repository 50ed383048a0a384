"""A list of people to invite, as a spreadsheet or a hiring system saves it, and the links that go back."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from email.utils import parseaddr
from itertools import islice

import msgspec

from workprint.contract.errors import BadInput, TooLarge
from workprint.hiring.invitations.ledger import MAX_AT_ONCE, InvitationLink, Invitee
from workprint.tasks.saved_text import saved_text

MAX_ROSTER_BYTES = 16 * 2**20
# A title and some notes may stand above the header.
HEADER_WITHIN_ROWS = 30

# A heading is matched by its letters alone, so that "E-mail address" and email_address are the same.
_HEADINGS = {
    "name": re.compile(r"(candidate|applicant|student)?(full)?name|candidate|applicant"),
    "first": re.compile(r"(candidate)?(first|given|fore)name"),
    "last": re.compile(r"(candidate)?(last|family|sur)name"),
    "email": re.compile(r"(candidate|applicant|student|primary|personal)?e?mail(address)?"),
    "extra": re.compile(r"(extra|additional)(time|min).*|accommodations?(min.*)?"),
}
_NO_VALUE = {"", "-", "–", "—", "n/a", "#n/a", "na", "no", "none", "null", "nan"}
_AMOUNT = re.compile(
    r"\+?\s*(\d{1,5}(?:[.,]\d{1,2}|[.,]0{4,}|(?:\.\d+)?e\+0\d)?)\s*(%|m|mins?\.?|minutes?|h|hrs?|hours?)?"
)
_REMARK = re.compile(r"#\s|(grand )?total\b", re.IGNORECASE)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

_Row = tuple[int, list[str]]


def read_roster(data: bytes, task_minutes: int) -> list[Invitee]:
    """`task_minutes` is what extra time in percent is a share of."""
    if len(data) > MAX_ROSTER_BYTES:
        raise TooLarge(f"The list is over {MAX_ROSTER_BYTES // 2**20} MiB. Split it.")
    if data.startswith(b"PK\3\4"):
        raise BadInput("This is a workbook. Save it as CSV UTF-8, and use that file.")
    header, rows = _table(unicodedata.normalize("NFC", saved_text(data, "The list")))
    columns = _columns(header)
    invitees: dict[str, tuple[int, Invitee]] = {}
    for line, cells in rows:
        if not any(cells) or cells == header or _is_remark(cells):
            continue
        if any(cells[len(header) :]):
            raise BadInput(f"Line {line} has more cells than the header. Put quotes around a name with a comma in it.")
        values = {meaning: cells[index] for meaning, index in columns.items() if index < len(cells)}
        person = _invitee(line, values, header[columns["extra"]] if "extra" in columns else "", task_minutes)
        if "email" in columns and not person.email and "email" not in values:
            raise BadInput(f"Line {line} ({cells[0][:60]!r}) has too few cells. Complete it, or remove it.")
        first, _ = invitees.setdefault((person.email or person.candidate).casefold(), (line, person))
        if first != line:
            who = person.email or person.candidate
            raise BadInput(f"Lines {first} and {line} are both for {who}. Keep one, or give each its own address.")
        if len(invitees) > MAX_AT_ONCE:
            raise TooLarge(f"The list has over {MAX_AT_ONCE:,} people. Split it.")
    if not invitees:
        raise BadInput("The list has a header, but nobody under it.")
    return [person for _, person in invitees.values()]


def extra_minutes(text: str, task_minutes: int, unit: str = "m") -> int:
    """Reads 15, 15 min, 1.5 h or 25%. `unit` is that of a bare number."""
    if text.strip().lower() in _NO_VALUE:
        return 0
    match = _AMOUNT.fullmatch(text.strip().lower())
    amount, unit = (float(match[1].replace(",", ".")), match[2] or unit) if match else (math.nan, unit)
    # A bare 1.5 could be minutes, hours or time and a half.
    if math.isnan(amount) or (unit[0] == "m" and not amount.is_integer()):
        raise BadInput(f"Extra time {text[:40]!r} is not clear. Write whole minutes, as in 15, or a share, as in 25%.")
    return math.ceil(amount * {"m": 100, "h": 6000, "%": task_minutes}[unit[0]] / 100)


def new_invitee(name: str, email: str, extra: str, task_minutes: int, unit: str = "m") -> Invitee:
    """One person, as typed. Either the name or the address will do."""
    email = "" if email.strip().lower() in _NO_VALUE else email.strip().removeprefix("mailto:")
    shown, address = parseaddr(email) if email.endswith(">") else ("", email)
    if not (candidate := " ".join((name.strip() or shown or address).split())):
        raise BadInput("A name or an email address is needed.")
    fields = {"candidate": candidate, "email": address or None}
    try:
        return msgspec.convert({**fields, "extra_minutes": extra_minutes(extra, task_minutes, unit)}, Invitee)
    except msgspec.ValidationError as error:
        faults = {
            "candidate": f"The name {candidate[:80]!r} is over 200 characters, or holds a control character.",
            "email": f"{address[:80]!r} is not one email address.",
            "extra_minutes": f"Extra time {extra!r} is over a week.",
        }
        raise BadInput(faults[str(error).rpartition("$.")[2].rstrip("`")]) from None


def links_csv(links: Iterable[InvitationLink]) -> str:
    written = io.StringIO()
    writer = csv.writer(written, lineterminator="\n")
    writer.writerow(["name", "email", "minutes", "expires", "link"])
    for each in links:
        person = (_as_text(each.candidate), _as_text(each.email or ""))
        writer.writerow([*person, each.minutes, f"{each.expires_at:%Y-%m-%d %H:%M} UTC", each.link])
    return written.getvalue()


def _as_text(cell: str) -> str:
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def _table(text: str) -> tuple[list[str], Iterator[_Row]]:
    """The header is the early row that names the most columns, under the separator that lets it."""
    known, separator, skipped, header = 0, ",", 0, [""]
    for tried in ",;\t|":
        for count, (_, cells) in enumerate(islice(_rows(text, tried, strict=False), HEADER_WITHIN_ROWS), 1):
            if (found := len(set(map(_meaning, cells)) - {None})) > known:
                known, separator, skipped, header = found, tried, count, cells
    if not known:
        raise BadInput("The list needs a header row with `name`, `email` or both. `extra minutes` is optional.")
    return header, islice(_rows(text, separator, strict=True), skipped, None)


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            # An unclosed quote swallows the lines after it, and with them the people on those lines.
            if strict and any("\n" in cell and "@" in cell and separator in cell for cell in cells[-1:]):
                raise csv.Error("a quote is not closed")
            yield line, [cell.strip().strip("\u200b\ufeff") for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise BadInput(f"Line {line} cannot be read: {error}.") from None


def _is_remark(cells: list[str]) -> bool:
    return bool(_REMARK.match(" ".join(cells).strip())) and "@" not in "".join(cells)


def _meaning(heading: str) -> str | None:
    letters = re.sub(r"[^a-z]", "", heading.lower())
    is_data = "@" in heading
    return next((name for name, pattern in _HEADINGS.items() if not is_data and pattern.fullmatch(letters)), None)


def _columns(header: Sequence[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, heading in enumerate(header):
        if (meaning := _meaning(heading)) and columns.setdefault(meaning, index) != index:
            raise BadInput(f"The columns {header[columns[meaning]]!r} and {heading!r} mean the same. Remove one.")
        # Passing over this one would silently take away someone's accommodation.
        if not meaning and re.search(r"extra|extension|accomm?odat|minutes", heading.lower()):
            raise BadInput(
                f"The column {heading!r} may be extra time. If so name it `extra minutes`, or else remove it."
            )
    return columns


def _invitee(line: int, values: dict[str, str], extra_heading: str, task_minutes: int) -> Invitee:
    name = values.get("name") or f"{values.get('first', '')} {values.get('last', '')}"
    if "\n" in name:
        raise BadInput(f"Line {line}: the name runs on to the next line. Check that its quotes are closed.")
    heading = extra_heading.lower()
    unit = "%" if re.search("%|percent", heading) else "h" if re.search(r"hour|\bh(rs?)?\b", heading) else "m"
    try:
        return new_invitee(name, values.get("email", ""), values.get("extra", ""), task_minutes, unit)
    except BadInput as error:
        raise BadInput(f"Line {line}: {error}") from None
