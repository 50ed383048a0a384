"""Every edit of a session, in order. Lengths are in UTF-16 units, and a position is an index into the timeline."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import compress
from typing import Literal, TypeVar

from msgspec import Struct

T = TypeVar("T")

# bulk: too large to have been typed, and the recorder did not say how it came.
EditKind = Literal["typing", "paste", "completion", "ai_accept", "undo", "redo", "format", "disk", "bulk"]


class Edits(Struct):
    """The edits as parallel lists, one item for each edit. This lets a long run of keystrokes be added at once."""

    positions: list[int] = []
    ms: list[float] = []
    inserted: list[int] = []
    deleted: list[int] = []
    # By index, and only for the edits that were not typed.
    kinds: dict[int, EditKind] = {}
    # By path: the position of its last edit.
    last_in: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.positions)

    def add(self, position: int, ms: float, path: str, kind: EditKind, inserted: int, deleted: int) -> None:
        if kind != "typing":
            self.kinds[len(self)] = kind
        self.add_keys(position, [ms], path, [(position, inserted, deleted)])

    def add_keys(self, first: int, ms: list[float], path: str, non_single_keys: list[tuple[int, int, int]]) -> None:
        """Adds consecutive typing events. Each inserted one character, unless it is in `non_single_keys`."""
        shift = len(self.positions) - first
        self.positions += range(first, first + len(ms))
        self.ms += ms
        self.inserted += [1] * len(ms)
        self.deleted += [0] * len(ms)
        for position, inserted, deleted in non_single_keys:
            self.inserted[position + shift], self.deleted[position + shift] = inserted, deleted
        self.last_in[path] = self.positions[-1]

    def between(self, after: int, before: int) -> int | None:
        """The position of the first edit between these two."""
        index = bisect_right(self.positions, after)
        return self.positions[index] if index < len(self) and self.positions[index] < before else None

    def inserting(self) -> Iterator[int]:
        return compress(self.positions, self.inserted)

    def deleting(self) -> Iterator[int]:
        return compress(self.positions, self.deleted)

    @property
    def insertions(self) -> int:
        return len(self) - self.inserted.count(0)

    @property
    def deletions(self) -> int:
        return len(self) - self.deleted.count(0)

    def of(self, kind: EditKind) -> list[int]:
        """The positions of the edits of one kind, other than typing."""
        return [self.positions[index] for index, other in self.kinds.items() if other == kind]

    def typed(self, column: list[T]) -> list[T]:
        """One of the columns, for the typed edits alone."""
        return without(column, self.kinds)


def without(values: list[T], indexes: Iterable[int]) -> list[T]:
    """The values without those at `indexes`, which must be in ascending order."""
    kept: list[T] = []
    start = 0
    for index in (*indexes, len(values)):
        kept += values[start:index]
        start = index + 1
    return kept
