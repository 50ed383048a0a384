"""Reads a CSV list of people to invite, as a spreadsheet or hiring system saves it, and writes their links as CSV."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parseaddr
from itertools import islice
from typing import NamedTuple

import msgspec

from workprint.contract.errors import BadInput, TooLarge
from workprint.hiring.invitations.extra_time import EMPTY_VALUES, Unit, extra_minutes, named_unit
from workprint.hiring.invitations.lifecycle import MAX_INVITEES, InvitationLink, InviteeDetails
from workprint.hiring.invitations.roster_columns import (
    Column,
    Meaning,
    heading_meaning,
    is_address,
    mentions_email,
    read_columns,
)

MAX_ROSTER_BYTES = 16 * 2**20
# A title and some notes may stand above the header.
HEADER_WITHIN_ROWS = 30

# No western name has these, but Cyrillic, Polish or Japanese ones do when they are read as Windows-1252.
_GARBLED = re.compile(r"[^\0-\x7f]{3}|[ÃÂ][^\0-\x7f]|[£¥³¹¿ŸŽ‘‡ˆ][a-z]{2}|[a-z][£¥³¹ŸŽ‘‡ˆ]")
_COMMENT_OR_TOTAL = re.compile(r"#\s|(grand )?total\b", re.IGNORECASE)
_MENTIONS_EXTRA_TIME = re.compile(r"\b(extra|additional|extended|double|more) (time|min)|accomm?odation", re.IGNORECASE)
_NAME_PARTS: tuple[Meaning, ...] = ("name", "first name", "middle name", "last name")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class _Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Roster:
    invitees: list[InviteeDetails]
    columns: list[Column]
    # What to check before inviting, such as a note that asks for extra time.
    warnings: list[str]

    @property
    def left_out(self) -> list[str]:
        return [column.heading for column in self.columns if column.meaning is None]


def read_roster(data: bytes, task_minutes: int) -> Roster:
    """`task_minutes` is what extra time in percent is a share of."""
    if len(data) > MAX_ROSTER_BYTES:
        raise TooLarge(f"The list is over {MAX_ROSTER_BYTES // 2**20} MiB. Split it.")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise BadInput("This is a workbook. Save it as CSV UTF-8, and use that file.")
    text, warnings = _decode(data)
    header, rows = _read_table(unicodedata.normalize("NFC", text))
    columns = read_columns(header, [row.cells for row in rows])
    first_lines: dict[str, int] = {}
    invitees = []
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise BadInput(f"Line {line} has more cells than the header. Put quotes around a name with a comma in it.")
        try:
            person = _read_invitee(cells, columns, task_minutes)
        except BadInput as error:
            raise BadInput(f"Line {line}: {error}") from None
        who = person.email or person.candidate
        if (first := first_lines.setdefault(who.casefold(), line)) != line:
            raise BadInput(f"Lines {first} and {line} are both for {who}. Keep one, or give each its own address.")
        invitees.append(person)
        warnings += [f"Line {line}: {warning}" for warning in _warnings(person, cells, columns)]
    return Roster(invitees, columns, warnings)


def new_invitee(name: str, email: str, extra: str, task_minutes: int, unit: Unit | None = None) -> InviteeDetails:
    """One person, as typed. Either the name or the address will do."""
    email = "" if email.strip().lower() in EMPTY_VALUES else email.strip().removeprefix("mailto:")
    shown, address = parseaddr(email) if email.endswith(">") else ("", email)
    if not (candidate := " ".join((name.strip() or shown or address).split())):
        raise BadInput("A name or an email address is needed.")
    fields = {"candidate": candidate, "email": address or None}
    try:
        return msgspec.convert({**fields, "extra_minutes": extra_minutes(extra, task_minutes, unit)}, InviteeDetails)
    except msgspec.ValidationError as error:
        messages = {
            "candidate": f"The name {candidate[:80]!r} is over 200 characters, or holds a control character.",
            "email": f"{address[:80]!r} is not one email address.",
            "extra_minutes": f"Extra time {extra!r} is over a week.",
        }
        raise BadInput(messages[str(error).rpartition("$.")[2].rstrip("`")]) from None


def describe_roster(
    roster: Roster, new: list[InviteeDetails], already_invited: list[InviteeDetails], task_minutes: int
) -> str:
    """What was read, for a terminal. The summary comes last, where a long list does not scroll it away."""
    lines = [
        f"{each.candidate}\t{each.email or '(no address)'}\t{task_minutes + each.extra_minutes} min" for each in new
    ]
    lines += [f"Skipped {each.email}, whose earlier invitation stays as it is." for each in already_invited]
    lines += roster.warnings
    read = [f"{column.heading!r} as {column.meaning}" for column in roster.columns if column.meaning]
    lines.append(f"Columns read: {', '.join(read)}.")
    lines.append(f"Columns left out: {', '.join(map(repr, roster.left_out)) or 'none'}.")
    lines.append(f"To invite: {len(new):,}. With extra time: {sum(each.extra_minutes > 0 for each in new):,}.")
    return "\n".join(lines)


def links_csv(links: Iterable[InvitationLink]) -> str:
    written = io.StringIO()
    writer = csv.writer(written, lineterminator="\n")
    writer.writerow(["name", "email", "minutes", "expires", "link"])
    for each in links:
        person = (_escape_formula(each.candidate), _escape_formula(each.email or ""))
        writer.writerow([*person, each.minutes, f"{each.expires_at:%Y-%m-%d %H:%M} UTC", each.link])
    return written.getvalue()


def _escape_formula(cell: str) -> str:
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def _decode(data: bytes) -> tuple[str, list[str]]:
    """The text with LF line ends, and a warning if its encoding had to be assumed."""
    from ftfy import guess_bytes

    # What is not Unicode is taken for Excel's plain "CSV", as it is saved in the Americas and western Europe.
    try:
        text, encoding = guess_bytes(data)
    except UnicodeError:
        raise BadInput("The list is cut off in the middle of a character. Save it again.") from None
    is_assumed = not encoding.startswith("utf")
    if "\0" in text or (is_assumed and _GARBLED.search(text)):
        raise BadInput('The list is not text in a known encoding. Save it as UTF-8, which Excel calls "CSV UTF-8".')
    warnings = ["The list is not UTF-8, so it was read as western text. Check the names with accents."] * is_assumed
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")), warnings


def _read_table(text: str) -> tuple[list[str], list[_Row]]:
    """The header, and the rows that hold people."""
    separator, header = _find_header(text)
    rows = []
    for row in _read_rows(text, separator):
        if (
            row.line > header.line
            and any(row.cells)
            and row.cells != header.cells
            and not _is_comment_or_total(row.cells)
        ):
            rows.append(row)
        if len(rows) > MAX_INVITEES:
            raise TooLarge(f"The list has over {MAX_INVITEES:,} people. Split it.")
    if not rows:
        raise BadInput("The list has a header, but nobody under it.")
    return header.cells, rows


def _find_header(text: str) -> tuple[str, _Row]:
    """The early row that names the most columns, and the separator with which it does."""
    best_score, best = (0, False), None
    for separator in ",;\t|":
        # With the wrong separator, a stray quote can make the rest of the file unreadable.
        with suppress(BadInput):
            for row in islice(_read_rows(text, separator), HEADER_WITHIN_ROWS):
                score = len(set(map(heading_meaning, row.cells)) - {None}), any(map(mentions_email, row.cells))
                if score > best_score and not any(map(is_address, row.cells)):
                    best_score, best = score, (separator, row)
    if best is None:
        raise BadInput("The list needs a header row with `name`, `email` or both. `extra minutes` is optional.")
    return best


def _read_rows(text: str, separator: str) -> Iterator[_Row]:
    lines = io.StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line:
                _check_quotes(lines[line - 1 : reader.line_num], cells, separator)
            yield _Row(line, [cell.strip().strip("\u200b\ufeff") for cell in cells])
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadInput(f"Line {line} cannot be read: {error}.") from None


def _check_quotes(lines: list[str], cells: list[str], separator: str) -> None:
    """A note may have several lines. But after a stray quote, the lines in a cell are other people's rows."""
    inner_rows = [line.split(separator) for cell in cells for line in cell.split("\n")[1:]]
    holds_a_person = any(len(row) >= len(cells) > 1 and any(is_address(c.strip()) for c in row) for row in inner_rows)
    if holds_a_person or "".join(lines).count('"') % 2:
        raise csv.Error("a quote is not closed")


def _is_comment_or_total(cells: list[str]) -> bool:
    return bool(_COMMENT_OR_TOTAL.match(" ".join(cells).strip())) and "@" not in "".join(cells)


def _read_invitee(cells: list[str], columns: Sequence[Column], task_minutes: int) -> InviteeDetails:
    present = [column for column in columns if column.index < len(cells)]
    values = {column.meaning: cells[column.index] for column in present}
    if "email" not in values and any(column.meaning == "email" for column in columns):
        raise BadInput(f"{cells[0][:60]!r} has too few cells. Complete the line, or remove it.")
    # A plain "Email" comes before "Work email" and the like, which stand in where it is empty.
    email_columns = sorted((c for c in present if c.meaning == "email"), key=lambda c: not heading_meaning(c.heading))
    email = next((cells[c.index] for c in email_columns if cells[c.index].lower() not in EMPTY_VALUES), "")
    name = _whole_name(values)
    if "\n" in name:
        raise BadInput("the name runs on to the next line. Check that its quotes are closed.")
    if not email and is_address(name):
        name, email = "", name
    unit = next((named_unit(column.heading) for column in present if column.meaning == "extra time"), None)
    return new_invitee(name, email, values.get("extra time", ""), task_minutes, unit)


def _whole_name(values: dict[Meaning | None, str]) -> str:
    """Joins the name columns. Next to a first-name or last-name column, "Name" may be the whole name or the rest."""
    name, first, middle, last = (values.get(part, "") for part in _NAME_PARTS)
    if not name or (first and last):
        return name or f"{first} {middle} {last}".strip()
    other_part = first or last
    if other_part and other_part != name and f" {other_part} ".casefold() in f" {name} ".replace(",", " ").casefold():
        return name
    return f"{first} {middle} {name}" if first else f"{name} {middle} {last}".strip() if last else name


def _warnings(person: InviteeDetails, cells: list[str], columns: Sequence[Column]) -> Iterator[str]:
    for column in columns:
        text = cells[column.index] if column.index < len(cells) else ""
        if column.meaning is None and not person.extra_minutes and _MENTIONS_EXTRA_TIME.search(text):
            yield f"{person.candidate} gets no extra time, but {column.heading!r} says {text[:120]!r}."
