"""Recognises a typed line that only puts back one which the starter or taken code had, perhaps under new names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

from workprint.analysis.origins.tokens import KEYWORDS, STOCK_WORDS
from workprint.analysis.replay.model import Intake
from workprint.languages.source import Text

# Of the lines with one shape, only the first few are compared.
MOST_ALIKE = 20

_TOKEN = re.compile(r"""\.\w+|\w+|"[^"\n]*"|\S""")

Tokens = tuple[str, ...]


def tokens_by_line(source: Text) -> list[Tokens]:
    code = source.code(keep_literals=True).replace("'", '"')
    return [tuple(_TOKEN.findall(line)) for line in code.split("\n")]


class Given:
    """The lines that a file was given, each available as many times as any one giving held it."""

    def __init__(self) -> None:
        self._left: Counter[Tokens] = Counter()
        self._givers: dict[Tokens, Intake | None] = {}
        self._by_size: defaultdict[int, list[Tokens]] = defaultdict(list)
        self._by_shape: defaultdict[Tokens, list[Tokens]] = defaultdict(list)
        self._words: set[str] = set()

    def add(self, lines: list[Tokens], giver: Intake | None) -> None:
        """The starter has no giver."""
        for line, copies in Counter(lines).items():
            self._left[line] = max(self._left[line], copies)
            if line not in self._givers:
                self._givers[line] = giver
                self._words.update(line)
                self._by_size[len(line)].append(line)

    def keep(self, lines: Iterable[Tokens]) -> None:
        """These still stand as they were given, so typing one again would add to the file."""
        self._left.subtract(lines)

    def claim(self, line: Tokens, written: int) -> tuple[bool, Intake | None]:
        """Whether the line was given before it was written, and by what. Call it after `add` and `keep`."""
        if len(line) not in self._sizes_left:
            return False, None
        for given in self._by_size.pop(len(line), ()):
            self._by_shape[_shape(given)].append(given)
        for given in (line, *self._by_shape.get(_shape(line), [])[:MOST_ALIKE]):
            giver = self._givers.get(given)
            available = self._left.get(given, 0) > 0 and (giver is None or giver.position < written)
            # A change to a name that is already in use is a change of meaning.
            if available and all(new == old or new not in self._words for new, old in zip(line, given, strict=True)):
                self._left[given] -= 1
                return True, giver
        return False, None

    @cached_property
    def _sizes_left(self) -> set[int]:
        return {len(line) for line, copies in self._left.items() if copies > 0}


def _shape(line: Tokens) -> Tokens:
    return tuple(map(_unless_chosen, line, (*line[1:], "")))


@lru_cache(maxsize=1 << 14)
def _unless_chosen(token: str, following: str) -> str:
    """Nothing for a name that the programmer is free to change, as `min` in `min(` and `KeyError` are not."""
    is_builtin = token in STOCK_WORDS and (following == "(" or token[0].isupper())
    return "" if token.isidentifier() and token not in KEYWORDS and not is_builtin else token
