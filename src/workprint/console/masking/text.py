"""Finds a name in a text, in the ways that people and their machines write it.

Masking every `max()` of someone called Max would spoil the review, and give the name away besides. So the more a part
of a name looks like ordinary code, the more its surroundings must show that it is a name.
"""

import functools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
from urllib.parse import quote

from workprint.console.masking.ordinary_words import ORDINARY_WORDS

MASK = "•"
# A part of a name this long does not occur by chance, so it is masked even inside another word.
MIN_DISTINCT_LETTERS = 6
# A part shorter than this could well be a variable's name, so it is masked only where it is used as a name.
MIN_UNAMBIGUOUS_LETTERS = 3

_WORD = re.compile(r"[^\s\d!-/:-@\[-`{-~‘’“”–—…·・。、，]+")
# A generated id, whose runs of letters are nobody's name.
_HEX_ID = re.compile(r"\b(?=[a-f-]*\d)[0-9a-f-]{12,}\b")
# Letters that Unicode does not split into a base and an accent.
_PLAIN_LETTERS = dict(zip("łŁøØđĐıðÐ", "lLoOdDidD", strict=True))
_RESPELLINGS = {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "æ": "ae", "œ": "oe", "ß": "ss", "þ": "th"}

_ACCENTS = "[\u0300-\u036f]*"
_LETTER = "[a-zà-öø-ɏͰ-ԯ]"
_CAMEL_HUMP = "(?-i:(?<=[a-z])(?=[A-Z]))"
_START = rf"(?:(?<!{_LETTER})|{_CAMEL_HUMP}|(?<=\\[nt]))"
_END = f"(?:(?!{_LETTER})|{_CAMEL_HUMP})"
_BETWEEN_PARTS = "(?:%20|, |[ ._+'’-])?"
_INTRODUCTIONS = ("i am ", "i'm ", "i’m ", "name is ", "author: ", "# by ", "// by ", "hi ", "hello ", "thanks, ")
_INTRODUCED = (
    "(?:" + "|".join(rf"(?<=\b{words})" if words[0].isalpha() else f"(?<={words})" for words in _INTRODUCTIONS) + ")"
)
# A home folder's name is always masked, since it identifies the person even if it differs from their name.
_HOME_FOLDER = r"(?<=[/\\])(?-i:(?<=[/\\]Users[/\\])|(?<=\\Users\\\\)|(?<=(?<![\w}])/home/))\w[\w.~-]{0,39}"


class NameMask:
    """Replaces each character of these names with a dot. Words that `task` uses count as ordinary."""

    def __init__(self, names: Iterable[str], task: str = "", email: str | None = None) -> None:
        ordinary = ORDINARY_WORDS.union(folded_words(task))
        forms = [form for name in names for form in _forms(name, ordinary)]
        if email:
            account = email.partition("@")[0]
            forms = [_START + _spelt(email), *_part_forms(account, ordinary), *forms]
        # Most forms open alike, and testing that once for all of them makes a search several times quicker.
        words = "|".join(dict.fromkeys(form.removeprefix(_START) for form in forms if form.startswith(_START)))
        others = dict.fromkeys(form for form in forms if not form.startswith(_START))
        self._pattern = re.compile("|".join([_HOME_FOLDER, f"{_START}(?:{words or '(?!)'})", *others]), re.IGNORECASE)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        return (found.span() for found in self._pattern.finditer(without_accents(text)))

    def __call__(self, text: str) -> str:
        pieces, done = [], 0
        for start, end in self.spans(text):
            pieces += [text[done:start], MASK * (end - start)]
            done = end
        return "".join(pieces) + text[done:]


def name_parts(name: str) -> list[str]:
    """Splits a name into words. For an email address, only the part before the @ is used."""
    return _WORD.findall(_HEX_ID.sub(" ", unicodedata.normalize("NFC", name.partition("@")[0])))


def folded_words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def fold(text: str) -> str:
    return without_accents(unicodedata.normalize("NFC", text)).lower()


def without_accents(text: str) -> str:
    """Removes accents without changing the text's length, so that offsets apply to both texts."""
    return text if text.isascii() else re.sub(r"[^\x00-\x7f]", lambda found: _base_letter(found[0]), text)


def has_no_case(word: str) -> bool:
    """True of scripts such as Chinese and Thai, in which nothing marks where a word ends."""
    return word.upper() == word.lower()


@functools.lru_cache(4096)
def _base_letter(letter: str) -> str:
    decomposed = unicodedata.normalize("NFD", letter)
    base, marks = decomposed[0], decomposed[1:]
    return _PLAIN_LETTERS.get(base, base) if all(map(unicodedata.combining, marks)) else letter


def _forms(name: str, ordinary: frozenset[str]) -> Iterator[str]:
    """Yields a pattern for each way to write the name, longest first, since the first that matches is used."""
    parts = name_parts(name)
    if parts != [name] and name.strip():
        yield _START + _spelt(name.strip()) + _END
    if len(parts) > 1:
        first, last = parts[0], parts[-1]
        for run in (parts, (first, last), (last, first), *pairwise(parts)):
            if sum(map(len, run)) > MIN_UNAMBIGUOUS_LETTERS:
                yield _START + _BETWEEN_PARTS.join(map(_spelt, run)) + _END
        # Account names, such as jsmith, smithj and johns.
        accounts = [first[0] + part for part in parts[1:] if len(part) >= MIN_UNAMBIGUOUS_LETTERS]
        accounts += [
            one + other[0] for one, other in ((first, last), (last, first)) if len(one) > MIN_UNAMBIGUOUS_LETTERS
        ]
        yield from (_START + _spelt(account) + _END for account in accounts if fold(account) not in ordinary)
    for part in parts:
        yield from _part_forms(part, ordinary)


def _part_forms(part: str, ordinary: frozenset[str]) -> Iterator[str]:
    if not part:
        return
    spelt = _spelt(part)
    if has_no_case(part):
        yield spelt
        # A Chinese or Korean name is written with no space after its one character of surname.
        if len(part) == 3:
            yield _spelt(part[1:])
    elif len(part) >= MIN_UNAMBIGUOUS_LETTERS and fold(part) not in ordinary:
        yield spelt if len(part) >= MIN_DISTINCT_LETTERS else f"{_START}{spelt}s?{_END}"
        # Analysis shortens long quotes, and may do so in the middle of a name.
        for length in range(len(part) - 1, MIN_UNAMBIGUOUS_LETTERS - 1, -1)[: MIN_DISTINCT_LETTERS * 3]:
            yield f"{_START}{_spelt(part[:length])}(?=…)"
    elif len(part) > 1:
        capitalised = re.escape(without_accents(part.capitalize()))
        # Not `Math.Max`, `Max(a, b)`, `MaxHeap` or `List<Long>`.
        yield rf"{_START}(?<![\w.<])(?-i:{capitalised}){_ACCENTS}(?![\w(<]|\.\w)"
        yield rf"{_START}(?={spelt}){_INTRODUCED}{spelt}(?![\w(])"
        yield f"{_START}{spelt}(?=@)"


def _spelt(word: str) -> str:
    return "".join(map(_spellings, unicodedata.normalize("NFC", word)))


def _spellings(letter: str) -> str:
    """A pattern for one letter: with or without its accent, or escaped as in a URL or JSON."""
    if letter.isascii():
        return re.escape(letter) + _ACCENTS
    respelt = _RESPELLINGS.get(letter.lower())
    ways = [*filter(None, [respelt]), quote(letter), f"\\u{ord(letter):04x}", _base_letter(letter)]
    return f"(?:{'|'.join(map(re.escape, ways))}){_ACCENTS}"
