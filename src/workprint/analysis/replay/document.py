"""A file's text with each character's id. It is kept in blocks, so an edit costs the same in a file of any size."""

import re
from bisect import bisect_right
from itertools import accumulate

from workprint.analysis.origins.characters import CharIds, id_array
from workprint.analysis.origins.passages import Passage

BLOCK_CHARS = 1024


class Document:
    def __init__(self) -> None:
        self.blocks = [""]
        self.length = 0
        self._char_ids = [id_array()]
        # By block: whether it has changed since `changed_passages` was last called.
        self._changed = bytearray(1)
        # The block last edited and where it starts. The next edit is nearly always in it.
        self._index = self._start = 0

    def copy(self) -> "Document":
        duplicate = Document()
        duplicate.blocks, duplicate.length, duplicate._changed = self.blocks[:], self.length, self._changed[:]
        duplicate._char_ids = [char_ids[:] for char_ids in self._char_ids]
        return duplicate

    @property
    def text(self) -> str:
        return "".join(self.blocks)

    def passage(self) -> Passage:
        return Passage(self.text, _joined(self._char_ids))

    def changed_passages(self) -> list[Passage]:
        changed = [found.start() for found in re.finditer(b"\1", self._changed)]
        self._changed = bytearray(len(self.blocks))
        return [Passage(self.blocks[index], self._char_ids[index][:]) for index in changed]

    def read(self, offset: int, length: int) -> Passage:
        at = self._seek(offset, length)
        return Passage(self.blocks[self._index][at : at + length], self._char_ids[self._index][at : at + length])

    def splice(self, offset: int, deleted: int, text: str, char_ids: CharIds) -> Passage | None:
        """Replaces a range that lies within the text, and returns what was there."""
        at = self._seek(offset, deleted)
        index, end = self._index, at + deleted
        block, held = self.blocks[index], self._char_ids[index]
        removed = Passage(block[at:end], held[at:end]) if deleted else None
        self.blocks[index] = block = block[:at] + text + block[end:]
        held[at:end] = char_ids
        self._changed[index] = True
        self.length += len(text) - deleted
        if len(block) > 2 * BLOCK_CHARS:
            self._split(index)
        return removed

    def _seek(self, offset: int, length: int) -> int:
        """Makes the current block one that holds the whole range, and returns where in it the range starts."""
        index, start = self._index, self._start
        # An edit with several cursors is applied from the end of the file backwards, so try the previous block first.
        if index and offset < start:
            index, start = index - 1, start - len(self.blocks[index - 1])
        if start <= offset and offset + length <= start + len(self.blocks[index]):
            self._index, self._start = index, start
            return offset - start
        starts = list(accumulate(map(len, self.blocks[:-1]), initial=0))
        first, end = bisect_right(starts, offset) - 1, bisect_right(starts, offset + length)
        if end - first > 1:
            self.blocks[first:end] = ["".join(self.blocks[first:end])]
            self._char_ids[first:end] = [_joined(self._char_ids[first:end])]
            self._changed[first:end] = b"\1"
        self._index, self._start = first, starts[first]
        return offset - self._start

    def _split(self, index: int) -> None:
        """Splits at line ends where there are any, because text is remembered a block at a time and by its lines."""
        block, char_ids = self.blocks[index], self._char_ids[index]
        ranges, start = [], 0
        while start < len(block):
            end = block.find("\n", start + BLOCK_CHARS, start + 2 * BLOCK_CHARS - 1) + 1 or start + 2 * BLOCK_CHARS
            ranges.append(slice(start, end))
            start = end
        self.blocks[index : index + 1] = [block[part] for part in ranges]
        self._char_ids[index : index + 1] = [char_ids[part] for part in ranges]
        self._changed[index : index + 1] = b"\1" * len(ranges)


def _joined(parts: list[CharIds]) -> CharIds:
    whole = id_array()
    for part in parts:
        whole.extend(part)
    return whole
