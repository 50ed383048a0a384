"""Recognises a typed line that only repeats a deleted line of the starter or of AI or external text.

Such a line keeps its earlier origin, even if its variables were renamed.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

from workprint.analysis.origins.tokens import KEYWORDS, STANDARD_WORDS
from workprint.analysis.replay.model import TakenText
from workprint.languages.source import Text

# A line's shape is its tokens with renamable names blanked. Only this many lines of the same shape are compared.
MAX_COMPARED_LINES = 20

_TOKEN = re.compile(r"""\.\w+|\w+|"[^"\n]*"|\S""")

Tokens = tuple[str, ...]


def tokens_by_line(source: Text) -> list[Tokens]:
    code = source.code(keep_literals=True).replace("'", '"')
    return [tuple(_TOKEN.findall(line)) for line in code.split("\n")]


class ProvidedLines:
    """The lines of a file's starter and taken texts. Each can be claimed as often as any one of those texts held it."""

    def __init__(self) -> None:
        self._copies_left: Counter[Tokens] = Counter()
        self._provided_by: dict[Tokens, TakenText | None] = {}
        self._by_size: defaultdict[int, list[Tokens]] = defaultdict(list)
        self._by_shape: defaultdict[Tokens, list[Tokens]] = defaultdict(list)
        self._words: set[str] = set()

    def add(self, lines: list[Tokens], provided_by: TakenText | None) -> None:
        """Adds the lines of one text. `provided_by` is None for the starter."""
        for line, copies in Counter(lines).items():
            self._copies_left[line] = max(self._copies_left[line], copies)
            if line not in self._provided_by:
                self._provided_by[line] = provided_by
                self._words.update(line)
                self._by_size[len(line)].append(line)

    def keep(self, lines: Iterable[Tokens]) -> None:
        """Uses up the lines that are still in the file.

        Typing one of those again makes a new line, not a replacement.
        """
        self._copies_left.subtract(lines)

    def claim(self, line: Tokens, position: int) -> tuple[bool, TakenText | None]:
        """Whether the line repeats one provided before `position`, and from which text. Call after `add` and `keep`."""
        if len(line) not in self._sizes_left:
            return False, None
        for provided in self._by_size.pop(len(line), ()):
            self._by_shape[_shape(provided)].append(provided)
        for provided in (line, *self._by_shape.get(_shape(line), [])[:MAX_COMPARED_LINES]):
            provided_by = self._provided_by.get(provided)
            available = self._copies_left.get(provided, 0) > 0 and (
                provided_by is None or provided_by.position < position
            )
            # Only a name that is new to the file is a renaming. Swapping in an existing name changes the meaning.
            if available and all(new == old or new not in self._words for new, old in zip(line, provided, strict=True)):
                self._copies_left[provided] -= 1
                return True, provided_by
        return False, None

    @cached_property
    def _sizes_left(self) -> set[int]:
        return {len(line) for line, copies in self._copies_left.items() if copies > 0}


def _shape(line: Tokens) -> Tokens:
    return tuple(map(_blank_if_renamable, line, (*line[1:], "")))


@lru_cache(maxsize=1 << 14)
def _blank_if_renamable(token: str, following: str) -> str:
    """An empty string for a name that can be renamed freely. Keywords and built-ins, such as `min(`, are kept."""
    is_builtin = token in STANDARD_WORDS and (following == "(" or token[0].isupper())
    return "" if token.isidentifier() and token not in KEYWORDS and not is_builtin else token
