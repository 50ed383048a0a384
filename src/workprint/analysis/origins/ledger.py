"""Every character ever inserted is an atom: a number that stays with it when it is moved, restored or reformatted.

An origin belongs to the atom, not to a place in a file. A judgement made at the end, such as retyping, therefore
holds for every moment of the session.
"""

from array import array
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct

from workprint.contract.results import Origin, Via

if TYPE_CHECKING:
    Atoms: TypeAlias = array[int]
else:
    Atoms = array  # Before Python 3.12 it takes no parameter.


# Unsigned, because an array converts those numbers in half the time.
atoms_of: Callable[..., Atoms] = partial(array, "I")


class Mark(Struct, frozen=True, gc=False):
    """One judgement. Each arrival of `ai` or `external` text has its own, told apart by `position`."""

    origin: Origin
    via: Via | None = None
    response_id: str | None = None
    probable: bool = False
    # The position of the response, or of the copy from a page.
    source: int | None = None
    position: int | None = None
    path: str = ""


TYPED, TOOL, STARTER = range(3)


class Ledger:
    def __init__(self) -> None:
        self.marks = [Mark("typed"), Mark("tool"), Mark("starter")]
        self._numbers = {mark: number for number, mark in enumerate(self.marks)}
        # By atom: the position of the event that inserted it.
        self.born = atoms_of()
        self._marked = atoms_of()
        self._counting = atoms_of()

    @property
    def marked(self) -> Atoms:
        """By atom: the number of its mark. Keystrokes add only to `born`, and are typed until judged otherwise."""
        if missing := len(self.born) - len(self._marked):
            self._marked.extend(atoms_of([TYPED]) * missing)
        return self._marked

    def number(self, mark: Mark) -> int:
        if mark not in self._numbers:
            self._numbers[mark] = len(self.marks)
            self.marks.append(mark)
        return self._numbers[mark]

    def mint(self, count: int, position: int, mark: int) -> Atoms:
        first = len(self.born)
        if mark != TYPED:
            self.marked.extend(atoms_of((mark,)) * count)
        self.born.extend(atoms_of((position,)) * count)
        return self.numbers(first, first + count)

    def mint_keys(self, position: int, end: int) -> Atoms:
        """A typed atom for each of these events."""
        first = len(self.born)
        self.born += self.numbers(position, end)
        return self.numbers(first, len(self.born))

    def numbers(self, first: int, end: int) -> Atoms:
        """A range, cut from one that is kept, because copying is many times quicker than counting."""
        if end > len(self._counting):
            self._counting.fromlist(list(range(len(self._counting), end + 1000)))
        return self._counting[first:end]

    def mark(self, atoms: Iterable[int], mark: int) -> None:
        marked = self.marked
        for atom in atoms:
            marked[atom] = mark
