"""Reduces a text to its terms: the stems of its meaningful words, so that grammar and typos do not affect matching."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from workprint.analysis.facts.syntax import KEYWORDS

# Words that would fit a prompt about any program, and so name nothing in this one.
_GENERIC = KEYWORDS | frozenset(
    """
    about above add after again all also always another answer any anything approach are ask back bad because been
    before being below best better both bug but call can cannot care change check clear code complete constraint
    context correct could debug detail did didn does doesn doing don done each edge else error even every exactly
    example expect explain fail failure fine finish first fix follow full get give going good got great had handle has
    have hello help here hey how implement improve input instead isn issue its just keep know like line look main make
    may mean might more most much must name need never next nothing now off okay once one only other our out output
    over pls please problem program python question really reason requirement result review right run same say see
    should show simple solution solve some something sorry start step still such sure take task tell test than thank
    that the their them then there these they thing think those too two understand value verify very want was way well
    were what whether which who whole why will without work would write wrong yes you your
    """.split()
)

# Scripts written without spaces are read two characters at a time.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]+|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z{_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|er|e)?(?:(?<!s)s)?$")

# Stems are cut to this length, which drops endings and any typos late in a word.
STEM_CHARS = 6
# In a shorter word one typo often makes another real word, so only a swap of two letters is taken for a typo.
MIN_TYPO_WORD_CHARS = 6


def words(text: str) -> list[str]:
    """Lower-case words, with identifiers split into their parts."""
    found = _WORD.findall(text)
    if text.isascii():
        return [word.lower() for word in found]
    return [
        piece
        for word in found
        for piece in (
            [word[at : at + 2] for at in range(max(len(word) - 1, 1))] if _IS_UNSPACED.match(word) else [word.lower()]
        )
    ]


def _stem(word: str) -> str:
    return _ENDING.sub("", word[: STEM_CHARS + 4], count=1)[:STEM_CHARS]


_GENERIC_STEMS = frozenset(map(_stem, _GENERIC))


def _unordered(word: str) -> str:
    return word[0] + "".join(sorted(word[1:]))


_QUESTION_WORDS = frozenset(
    map(_unordered, "why what whats how explain explanation understand mean means meaning walk review check".split())
)


@lru_cache(maxsize=1 << 15)
def _term(word: str) -> str | None:
    stem = _stem(word)
    too_short = len(word) < 3 and not _IS_UNSPACED.match(word)
    return None if too_short or stem in _GENERIC_STEMS else stem


def terms(found: Iterable[str]) -> set[str]:
    """The stems of the words that name something."""
    return set(filter(None, map(_term, found)))


def has_question_word(found: Iterable[str]) -> bool:
    """Whether one of the words asks to be told something, even with a typo in it."""
    return not _QUESTION_WORDS.isdisjoint(map(_unordered, found))


class FuzzyVocabulary:
    """Recognises some known words, even with a typo in them."""

    def __init__(self, known: set[str]) -> None:
        self.terms = terms(known)
        # Each known word and stem, by its first letter, with its term.
        self._spellings: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for word in sorted(known):
            if term := _term(word):
                self._spellings[word[0]].update(dict.fromkeys((word, term, word.removesuffix("s"), f"{word}s"), term))
        self._found: dict[str, set[str]] = {}

    def known(self, word: str) -> set[str]:
        """The known term that the word stands for, if any."""
        if word not in self._found:
            term = _term(word)
            found = term and (term if term in self.terms else self._near(word) or self._near(term))
            self._found[word] = {found} if found else set()
        return self._found[word]

    def _near(self, spelling: str) -> str | None:
        spellings = self._spellings[spelling[0]]
        for near, _, _ in process.extract(spelling, spellings.keys(), scorer=OSA.distance, score_cutoff=1, limit=None):
            if len(near) >= MIN_TYPO_WORD_CHARS or (len(spelling) > 3 and sorted(near) == sorted(spelling)):
                return spellings[near]
        return None
