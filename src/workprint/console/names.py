"""The switch that hides candidates' names from a reviewer who would rather not know them."""

import re
from dataclasses import dataclass

from workprint.contract.sessions import Session

COOKIE = "workprint-names"
MASK = "•"
# Shorter parts of a name are initials and particles, which would hide ordinary words.
SHORTEST_PART = 3

_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Names:
    hidden: bool

    def of(self, session: Session) -> str:
        return self.shown(session.candidate_id, session.id)

    def shown(self, name: str, some_id: str) -> str:
        return f"Candidate {some_id[-6:].upper()}" if self.hidden else name

    def veil(self, session: Session, task: str = "") -> "Veil":
        return Veil(_pattern(session.candidate_id, task) if self.hidden else None)


@dataclass(frozen=True)
class Veil:
    """Hides one name where the record quotes it. `pattern` means the same to Python and to JavaScript."""

    pattern: str | None

    def __call__(self, text: str) -> str:
        return re.sub(self.pattern, lambda found: MASK * len(found[0]), text) if self.pattern else text


def _pattern(name: str, task: str) -> str:
    """The whole name, and each part of it.

    A short part, or one that the task itself uses, is hidden only capitalised or as an account's name. Hiding every
    max() from the code of someone called Max would make it unreadable, and give the name away besides.
    """
    parts = _WORD.findall(name.partition("@")[0])
    ordinary = {"candidate", *_WORD.findall(task.lower())}
    forms = [re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", name)]
    if len(parts) > 1:
        forms.append(r"[ ._-]?".join(map(_any_case, parts)))
    for part in parts:
        if len(part) < SHORTEST_PART or part.isdigit():
            continue
        spelt = _any_case(part)
        if len(part) > SHORTEST_PART and part.lower() not in ordinary:
            forms.append(spelt)
        else:
            forms += [part.capitalize(), rf"(?<=home/|sers/|sers\\){spelt}", f"{spelt}(?=@)"]
    return rf"(?<![A-Za-z0-9])(?:{'|'.join(forms)})(?![A-Za-z])"


def _any_case(word: str) -> str:
    return "".join(f"(?:{'|'.join(sorted({letter, letter.lower(), letter.upper()}))})" for letter in word)
