"""Finds stretches of a text that follow a response, by their wording or by their structure.

A short run of tokens in common is a seed. It is grown both ways across slips, and the result is weighed.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise
from math import log2

from msgspec import Struct
from rapidfuzz.distance import OSA, Prefix

from workprint.analysis.origins.responses import NEW, Response
from workprint.analysis.origins.tokens import NAME, STOCK_WORDS, Tokens, View, is_name

# Tokens in a seed. Structure needs more, since all code shares short runs of it.
WORDING_SEED, STRUCTURE_SEED = 4, 10
# Responses tried for one seed, the latest first. A common seed is no loss: a rarer one nearby finds the same match.
TRIED = 8
# After a slip, this many tokens must agree again.
RESUME = 3
# The tokens that a slip may span in the text and in the response, the likeliest first.
_SLIPS = sorted(((a, b) for a in range(5) for b in range(5) if a or b), key=lambda slip: (max(slip), -min(slip)))
# A match grows back no further than this over text that an earlier match has covered.
OVERLAP = 150

# Evidence, in units of one token of punctuation.
OWN_WORD = 3.0  # a name that the author chose, the first time that it agrees
USED_AGAIN = 1.0  # a name that comes again in the same role
CONTRADICTION = -4.0  # a name that stands for two different ones, or a difference that is no slip
DETOUR = -12.0  # the writer went back, or did other work, between one word and the next: copying goes straight through
# Detours take no more than this share of the evidence, so typing a long answer out of order does not hide it.
MOST_LOST = 0.65
# People copy from a recent answer, and the more answers there are to one problem, the likelier that one agrees by
# chance. This is the cost of each doubling of those that have come since. One on another subject counts for less.
STALE, OTHER_SUBJECT, COMPARED = -9.0, 0.05, 64
# Keys between two words, beyond the text between them, that indenting and corrected slips account for.
STRAY_KEYS = 50

Run = tuple[int, int, int]


class Writing(Struct):
    """How a text came to be written."""

    tokens: Tokens
    # By token: how many of the responses it can have come from.
    known: Sequence[int]
    # By token: how many characters had been entered before it. Empty for text that arrived at once.
    order: Sequence[int] = ()
    # Words that the task or the file supplied, which the writer would have used anyway.
    given: frozenset[str] = frozenset()


class Match(Struct):
    response: Response
    # Pairs of token numbers, in the text and in the response.
    pairs: list[tuple[int, int]]
    # Tokens of the text that are the response's with a slip.
    slipped: list[int]
    evidence: float
    # Of the chosen names in it, the share that differ from the response's.
    renamed: float


class Matcher:
    """An index of the responses' seeds in one view, extended as they arrive."""

    def __init__(self, responses: list[Response], *, structural: bool) -> None:
        self._responses = responses
        self._structural = structural
        self._seed = STRUCTURE_SEED if structural else WORDING_SEED
        self._places: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self._indexed = 0

    def matches(self, writing: Writing, least: float) -> Iterator[Match]:
        """Matches with at least `least` evidence."""
        self._index()
        view, size, places = self._view(writing.tokens), self._seed, self._places
        codes, known = view.codes, writing.known
        seeds = [codes[start : start + size] for start in range(len(codes) - size + 1)]
        resume = covered = 0
        for start in compress(range(len(seeds)), map(places.__contains__, seeds)):
            if start < resume:
                continue
            found = places[seeds[start]]
            end = bisect_left(found, (known[view.numbers[start]], 0))
            if not end:
                continue
            response, at = self._likeliest(view, start, found[max(0, end - TRIED) : end])
            runs = _grow(view, start, self._view(self._responses[response].tokens), at, covered - OVERLAP)
            covered = max(covered, runs[-1][0] + runs[-1][2])
            # The next seed takes in the token at which this match broke off.
            resume = covered - size + 1
            if sum(length for _, _, length in runs) * OWN_WORD >= least:
                match = self._weigh(writing, response, runs)
                if match.evidence >= least:
                    yield match

    def _view(self, tokens: Tokens) -> View:
        return tokens.structure if self._structural else tokens.wording

    def _index(self) -> None:
        size, places = self._seed, self._places
        for number in range(self._indexed, len(self._responses)):
            codes = self._view(self._responses[number].tokens).codes
            for start in range(len(codes) - size + 1):
                seed = codes[start : start + size]
                # Prose is one name after another, and has no structure to match.
                if NAME * 4 not in seed:
                    places[seed].append((number, start))
        self._indexed = len(self._responses)

    def _likeliest(self, view: View, start: int, places: list[tuple[int, int]]) -> tuple[int, int]:
        if len(places) == 1:
            return places[0]
        ahead = view.codes[start : start + 80]
        views = [self._view(self._responses[number].tokens) for number, _ in places]
        lengths = [
            Prefix.similarity(ahead, other.codes[at : at + 80]) for other, (_, at) in zip(views, places, strict=True)
        ]
        return max(zip(lengths, places, strict=True))[1]

    def _rivals(self, number: int, end: int) -> float:
        response, since = self._responses[number], self._responses[number + 1 : min(end, number + COMPARED)]
        return 1 + sum(map(response.resembles, since)) + OTHER_SUBJECT * (end - number - 1)

    def _weigh(self, writing: Writing, number: int, runs: list[Run]) -> Match:
        response, tokens, known = self._responses[number], writing.tokens, writing.known
        ours, theirs = self._view(tokens).numbers, self._view(response.tokens).numbers
        words, said = tokens.words, response.tokens.words
        pairs = [
            pair
            for a, b, length in runs
            for pair in zip(ours[a : a + length], theirs[b : b + length], strict=True)
            if known[pair[0]] > number
        ]
        evidence, renamed = _evidence([(words[a], said[b]) for a, b in pairs if response.echo[b] == NEW], writing.given)
        if writing.order and pairs:
            # Names that were changed may have been changed later, so only the others show the order of writing.
            kept = [a for a, b in pairs if words[a] == said[b] and words[a][0].isalnum()]
            evidence += max(DETOUR * _detours(writing, kept), -MOST_LOST * abs(evidence))
            evidence += STALE * log2(max(1, self._rivals(number, known[pairs[0][0]]) / 2))
        slipped: list[int] = []
        for (a, b, length), (next_a, next_b, _) in pairwise(runs):
            between = ours[a + length : next_a]
            written = "".join(words[token] for token in between)
            meant = "".join(said[token] for token in theirs[b + length : next_b])
            if self._structural or _is_slip(written, meant):
                slipped += (token for token in between if known[token] > number and response.echo[theirs[b]] == NEW)
            if not _is_slip(written, meant):
                evidence += CONTRADICTION
        return Match(response, pairs, slipped, evidence, renamed)


def _detours(writing: Writing, words: list[int]) -> int:
    order, starts = writing.order, writing.tokens.starts
    return sum(not 0 < order[b] - order[a] <= 2 * (starts[b] - starts[a]) + STRAY_KEYS for a, b in pairwise(words))


def _is_slip(written: str, meant: str) -> bool:
    return OSA.distance(written, meant) <= 1 + len(meant) // 5


def _is_misspelt(written: str, meant: str) -> bool:
    """Any short name is a slip away from another, so only longer ones can be told from a renaming."""
    return len(meant) > 3 and _is_slip(written, meant)


def _evidence(pairs: list[tuple[str, str]], given: frozenset[str]) -> tuple[float, float]:
    """How much these agreeing tokens say, and the share of chosen names among them that were changed."""
    evidence = 0.0
    stands_for: dict[str, str] = {}
    written_as: dict[str, str] = {}
    chosen = changed = 0
    for written, meant in pairs:
        if not is_name(meant) or (written != meant and _is_misspelt(written, meant)):
            evidence += 1
        elif written not in stands_for and meant not in written_as:
            stands_for[written], written_as[meant] = meant, written
            own = meant not in STOCK_WORDS
            chosen += own
            changed += own and written != meant
            evidence += (OWN_WORD if own and meant not in given else 1) if written == meant else 0
        elif stands_for.get(written) == meant or written == meant:
            evidence += USED_AGAIN
        elif not _is_misspelt(written, written_as.get(meant, "")):
            evidence += CONTRADICTION
    return evidence, changed / chosen if chosen else 0.0


def _grow(view: View, start: int, other: View, at: int, floor: int) -> list[Run]:
    """The runs that agree around a seed, in order: start in the text, start in the response, length."""
    size, other_size = len(view.codes), len(other.codes)
    back = _follow(view.backwards, size - start, other.backwards, other_size - at, size - max(floor, 0))
    runs = [(size - a - length, other_size - b - length, length) for a, b, length in reversed(back)]
    return runs + _follow(view.codes, start, other.codes, at, size)


def _follow(codes: str, a: int, other: str, b: int, limit: int) -> list[Run]:
    runs = []
    while a < limit:
        length = Prefix.similarity(codes[a : a + 256], other[b : b + 256])
        if length:
            runs.append((a, b, length))
            a, b = a + length, b + length
        if length == 256:
            continue
        near = other[b : b + 4 + RESUME]
        for skip, other_skip in _SLIPS:
            ahead = codes[a + skip : a + skip + RESUME]
            if len(ahead) == RESUME and near.startswith(ahead, other_skip):
                a, b = a + skip, b + other_skip
                break
        else:
            break
    return runs
