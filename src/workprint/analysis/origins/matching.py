"""Finds the parts of a text that match an AI's response, in exact wording or in structure with names ignored.

It looks up short runs of tokens, called seeds, in an index of the responses. Each hit is extended in both directions,
skipping typos, and then scored in evidence.py.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import compress, pairwise, repeat

from rapidfuzz.distance import Prefix

from workprint.analysis.origins.evidence import Alignment, Match, WrittenText, weigh
from workprint.analysis.origins.responses import Response
from workprint.analysis.origins.tokens import NAME, Tokens, TokenView

# Tokens in a seed. Structure needs more, since all code shares short runs of it.
WORDING_SEED_TOKENS, STRUCTURE_SEED_TOKENS = 4, 10
# How many of a seed's latest occurrences are tried. If the right one is missed, a rarer seed nearby will find it.
MAX_RESPONSES_PER_SEED = 8
# After a typo, this many tokens must agree again.
RESUME_TOKENS = 3
# The tokens that a typo may span in the text and in the response, the likeliest first.
_TYPO_SIZES = sorted(((a, b) for a in range(5) for b in range(5) if a or b), key=lambda slip: (max(slip), -min(slip)))
# A match grows back no further than this over text that an earlier match has covered.
MAX_OVERLAP_TOKENS = 150

Run = tuple[int, int, int]


class Matcher:
    """An index of the responses' seeds in one view, extended as they arrive."""

    def __init__(self, responses: list[Response], *, structural: bool) -> None:
        self._responses = responses
        self._structural = structural
        self._seed = STRUCTURE_SEED_TOKENS if structural else WORDING_SEED_TOKENS
        self._places: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        # The token view of each response that has been indexed so far.
        self._views: list[TokenView] = []

    def matches(self, written_text: WrittenText, min_evidence: float) -> Iterator[Match]:
        """Matches with at least `min_evidence` evidence."""
        self._index()
        view, size, places = self._view(written_text.tokens), self._seed, self._places
        codes, responses_before = view.codes, written_text.responses_before
        seeds = [codes[start : start + size] for start in range(len(codes) - size + 1)]
        resume = covered = 0
        for start in compress(range(len(seeds)), map(places.__contains__, seeds)):
            if start < resume:
                continue
            found = places[seeds[start]]
            end = bisect_left(found, (responses_before[view.numbers[start]], 0))
            if not end:
                continue
            response, at = self._likeliest(view, start, found[max(0, end - MAX_RESPONSES_PER_SEED) : end])
            other = self._views[response]
            runs = _grow(view, start, other, at, covered - MAX_OVERLAP_TOKENS)
            covered = max(covered, runs[-1][0] + runs[-1][2])
            # Skip the seeds that lie wholly within this match.
            resume = covered - size + 1
            if sum([length for _, _, length in runs]) * 2 < min_evidence:
                continue
            if match := weigh(written_text, self._responses, response, _alignment(view, other, runs), min_evidence):
                yield match

    def _view(self, tokens: Tokens) -> TokenView:
        return tokens.structure if self._structural else tokens.wording

    def _index(self) -> None:
        size, places = self._seed, self._places
        for number in range(len(self._views), len(self._responses)):
            self._views.append(self._view(self._responses[number].tokens))
            codes = self._views[number].codes
            for start in range(len(codes) - size + 1):
                seed = codes[start : start + size]
                # Prose is one name after another, and has no structure to match.
                if NAME * 4 not in seed:
                    places[seed].append((number, start))

    def _likeliest(self, view: TokenView, start: int, places: list[tuple[int, int]]) -> tuple[int, int]:
        if len(places) == 1:
            return places[0]
        ahead = view.codes[start : start + 80]
        theirs = [self._views[number].codes[at : at + 80] for number, at in places]
        return max(zip(map(Prefix.similarity, repeat(ahead), theirs), places, strict=True))[1]


def _alignment(view: TokenView, other: TokenView, runs: list[Run]) -> Alignment:
    ours, theirs = view.numbers, other.numbers
    pairs: list[tuple[int, int]] = []
    for a, b, length in runs:
        pairs += zip(ours[a : a + length], theirs[b : b + length], strict=True)
    gaps = [(ours[a + size : to_a], theirs[b + size : to_b]) for (a, b, size), (to_a, to_b, _) in pairwise(runs)]
    return Alignment(pairs, gaps, view.codes, range(runs[0][0], runs[-1][0] + runs[-1][2]))


def _grow(view: TokenView, start: int, other: TokenView, at: int, floor: int) -> list[Run]:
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
        near = other[b : b + 4 + RESUME_TOKENS]
        aheads = [codes[start : start + RESUME_TOKENS] for start in range(a, a + 5)]
        for skip, other_skip in _TYPO_SIZES if any(map(near.__contains__, aheads)) else ():
            if len(aheads[skip]) == RESUME_TOKENS and near.startswith(aheads[skip], other_skip):
                a, b = a + skip, b + other_skip
                break
        else:
            break
    return runs
