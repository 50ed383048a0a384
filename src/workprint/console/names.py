"""The switch that hides candidates' names from a reviewer who would rather not know them."""

import re
from dataclasses import dataclass

from workprint.contract.sessions import Session

COOKIE = "workprint-names"
MASK = "•"
# Shorter parts of a name are initials and particles, which would hide ordinary words.
SHORTEST_PART = 3


@dataclass(frozen=True)
class Names:
    hidden: bool

    def of(self, session: Session) -> str:
        return self.shown(session.candidate_id, session.id)

    def shown(self, name: str, some_id: str) -> str:
        return f"Candidate {some_id[-4:].upper()}" if self.hidden else name

    def veil(self, session: Session) -> "Veil":
        return Veil(_pattern(session.candidate_id) if self.hidden else None)


@dataclass(frozen=True)
class Veil:
    """Hides one name where the record quotes it. `pattern` means the same to Python and to JavaScript."""

    pattern: str | None

    def __call__(self, text: str) -> str:
        return re.sub(self.pattern, lambda found: MASK * len(found[0]), text) if self.pattern else text


def _pattern(name: str) -> str:
    """The whole name in any spelling; a part of it capitalised, or as an account's name. So Max leaves max() alone."""
    parts = re.findall(r"[^\W_]+", name.partition("@")[0])
    forms = [
        re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", name),
        r"[ ._-]?".join(map(_any_case, parts)) * (len(parts) > 1),
    ]
    for part in parts:
        if len(part) >= SHORTEST_PART and not part.isdigit():
            account = _any_case(part)
            forms += [part.capitalize(), rf"(?<=home/|sers/|sers\\){account}", f"{account}(?=@)"]
    return rf"(?<![A-Za-z0-9])(?:{'|'.join(filter(None, forms))})(?![A-Za-z0-9])"


def _any_case(word: str) -> str:
    return "".join(f"[{letter.lower()}{letter.upper()}{letter}]" for letter in word)
