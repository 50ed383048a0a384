"""Gives every inserted character an id, and records when it was inserted and where it came from.

A character keeps its id when it is moved, restored or reformatted. Its origin is stored against the id, not against a
place in a file. So a finding made at the end, such as that a line was retyped, applies to the whole replay.
"""

from array import array
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct

from workprint.contract.results import Origin, Via

if TYPE_CHECKING:
    CharIds: TypeAlias = array[int]
else:
    CharIds = array  # Before Python 3.12 it takes no parameter.


# Unsigned, because an array converts those numbers in half the time.
id_array: Callable[..., CharIds] = partial(array, "I")


class OriginMark(Struct, frozen=True, gc=False):
    """Where some characters came from. Each insertion of `ai` or `external` text has its own, by `position`."""

    origin: Origin
    via: Via | None = None
    response_id: str | None = None
    probable: bool = False
    # The position of the response, or of the copy from a page.
    source: int | None = None
    # The index in the timeline of the event that inserted the text.
    position: int | None = None
    path: str = ""


TYPED, TOOL, STARTER = range(3)


class CharTable:
    """For each character id, the event that inserted it and its mark. A mark's number is its index in `marks`."""

    def __init__(self) -> None:
        self.marks = [OriginMark("typed"), OriginMark("tool"), OriginMark("starter")]
        self._numbers = {mark: number for number, mark in enumerate(self.marks)}
        # By character id: the position of the event that inserted it.
        self.inserted_at = id_array()
        self._marked = id_array()
        self._consecutive_ids = id_array()

    @property
    def marked(self) -> CharIds:
        """By character id: the number of its mark. Keystrokes are filled in here, as typed, only when asked for."""
        if missing := len(self.inserted_at) - len(self._marked):
            self._marked.extend(id_array([TYPED]) * missing)
        return self._marked

    def mark_number(self, mark: OriginMark) -> int:
        if mark not in self._numbers:
            self._numbers[mark] = len(self.marks)
            self.marks.append(mark)
        return self._numbers[mark]

    def allocate(self, count: int, position: int, mark: int) -> CharIds:
        first = len(self.inserted_at)
        if mark != TYPED:
            self.marked.extend(id_array((mark,)) * count)
        self.inserted_at.extend(id_array((position,)) * count)
        return self.id_range(first, first + count)

    def allocate_keystrokes(self, position: int, end: int) -> CharIds:
        """Allocates one typed character for each event from `position` up to `end`."""
        first = len(self.inserted_at)
        self.inserted_at += self.id_range(position, end)
        return self.id_range(first, len(self.inserted_at))

    def id_range(self, first: int, end: int) -> CharIds:
        """The ids from `first` up to `end`. Slicing a cached array is many times quicker than building a new one."""
        if end > len(self._consecutive_ids):
            self._consecutive_ids.fromlist(list(range(len(self._consecutive_ids), end + 1000)))
        return self._consecutive_ids[first:end]

    def mark(self, char_ids: Iterable[int], mark: int) -> None:
        marked = self.marked
        for char_id in char_ids:
            marked[char_id] = mark
