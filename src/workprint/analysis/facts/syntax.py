"""Tells a line of code from keyboard noise and prose, in any common language."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from workprint.analysis.origins import tokens

# Keywords, with common type names and SQL's words. Several of these in a row are code, not prose.
KEYWORDS = frozenset(map(str.lower, tokens.KEYWORDS)) | frozenset(
    """
    auto boolean final global include len list mod namespace override print range self str string super this type
    unsigned using val when where select join on group order by having insert into update set delete create table values
    """.split()
)
_FAMILIAR = KEYWORDS | frozenset(map(str.lower, tokens.STANDARD_WORDS))

NAME = re.compile(r"[^\W\d]\w*")
_WORDS_IN_A_ROW = re.compile(r"\b\w++(?: ++\w++){2,}+")
_PROPERTY = re.compile(r" +[\w-]+: [^:]+[;,]\s*")
_USE = re.compile(r"\s*\w+(?:\.\w\w|\[| = )")
# An operator, a bracket, a member, or an item alone on its line.
_STRUCTURE = re.compile(r"[=()\[\]{}<>:+*\"]|\w\.\w|^\s+\w+,?\s*$")

# Shorter names turn up twice by chance in random text.
MIN_DISTINCTIVE_NAME_CHARS = 3
# `Widget widget` declares something; three plain words in a row are prose.
MAX_PLAIN_WORDS_IN_A_ROW = 2


def recurring(names_by_line: Iterable[tuple[str, ...]]) -> set[str]:
    """The names used on more than one different line. Code refers to what it defines; noise does not."""
    uses = Counter(chain.from_iterable(map(set, set(names_by_line))))
    return {name for name, lines in uses.items() if lines > 1}


def reads_as_code(line: str, names: tuple[str, ...], used_elsewhere: set[str]) -> bool:
    if _PROPERTY.fullmatch(line) or (len(names[0]) > 1 and names[0] in used_elsewhere and _USE.match(line)):
        return True
    distinctive = [name for name in names if len(name) >= MIN_DISTINCTIVE_NAME_CHARS]
    if distinctive and used_elsewhere.isdisjoint(distinctive) and _FAMILIAR.isdisjoint(map(str.lower, distinctive)):
        return False
    if not distinctive and not all(name in used_elsewhere or name in KEYWORDS for name in names):
        return False
    if not _STRUCTURE.search(line) and names[0].lower() not in KEYWORDS:
        return False
    return not any(map(_is_prose, _WORDS_IN_A_ROW.findall(line)))


def _is_prose(row: str) -> bool:
    plain = 0
    for word in row.lower().split():
        plain = 0 if word in KEYWORDS else plain + 1
        if plain > MAX_PLAIN_WORDS_IN_A_ROW:
            return True
    return False
