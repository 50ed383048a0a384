"""Decides which matches with a response are strong enough to call text `ai`."""

from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct
from rapidfuzz import process
from rapidfuzz.distance import OSA

from workprint.analysis.origins.draft import Draft
from workprint.analysis.origins.evidence import STRAY_KEYS, Match, Writing
from workprint.analysis.origins.matching import Matcher
from workprint.analysis.origins.responses import FROM_PROMPT, NEW, Response, Responses
from workprint.analysis.origins.tokens import Tokens

# Responses searched for the whole of a short paste, the latest first.
RECENT = 50
# With more of its names changed than this, a match rests on structure and is shown as probable.
PROBABLE_FROM = 0.25
# Matches with one response that lie within this many tokens of each other are weighed together, each less a toll.
BESIDE, TOLL = 6, 8
# Solutions written apart share some names and not others. So a typed line with a changed name counts only where most
# names are changed, or the match is too long for chance.
DISGUISED, BEYOND_CHANCE = 0.6, 200
# A typed line that matches only in part is the response's if it has no more than one slip in this many characters.
SLIP_EVERY = 20
# Text that arrives in bulk is a response's, however weak each match, if this much of it matches.
MOST_OF_TEXT = 0.6
# Amid such text, a gap of fewer solid characters than this is a changed name or value, not another source.
ALTERED_CHARS = 40

Claims = list[tuple[Response, bool] | None]


class Standard(Struct, frozen=True):
    """The evidence that a match needs: by wording, by structure, and once its response is known to be in use."""

    wording: float
    structure: float
    further: float


# People who solve one task type much the same lines, so typing needs a long match.
TYPING = Standard(wording=30, structure=33, further=20)
# Text that arrives in bulk was not written there and then, and the question is only whose it is.
BULK = Standard(wording=24, structure=34, further=8)


class Copy(Struct):
    """The tokens from `first` up to `end` came from this response."""

    first: int
    end: int
    response: Response
    probable: bool


class Copies:
    def __init__(self, responses: Responses) -> None:
        self._responses = responses
        self._wording = Matcher(responses.all, structural=False)
        self._structure = Matcher(responses.all, structural=True)

    def in_bulk(self, draft: Draft, tokens: Tokens, response_id: str | None) -> list[Copy]:
        """Copies in text that arrived at once, and that is not the candidate's own."""
        if (whole := self._quotation(tokens, response_id)) is not None:
            return whole
        strong, weak = self._matches(Writing(tokens, [len(self._responses.all)] * len(tokens.words)), BULK)
        claims: Claims = [None] * len(tokens.words)
        for first, end, line in tokens.lines:
            if response := self._responses.by_line.get(line):
                claims[first:end] = [(response, False)] * (end - first)
        copies = _copies(_claimed(claims, weak + strong, typed=False))
        starts = tokens.starts
        found = sum(high - low for copy in copies for low, high in draft.gaps(starts[copy.first], starts[copy.end]))
        if found < MOST_OF_TEXT * draft.untraced:
            return _copies(_claimed([None] * len(claims), strong, typed=False))
        edges = zip([0, *(copy.end for copy in copies)], [*(copy.first for copy in copies), len(claims)], strict=True)
        return copies + [
            Copy(first, end, beside.response, beside.probable)
            for (first, end), beside in zip(edges, [copies[0], *copies], strict=True)
            if 0 < starts[end] - starts[first] < ALTERED_CHARS
        ]

    def in_typing(self, writing: Writing) -> list[Copy]:
        """Whole lines only: half a line in common is how code is written."""
        strong, _ = self._matches(writing, TYPING)
        if not strong:
            return []
        claims = _claimed([None] * len(writing.known), strong, typed=True)
        for first, end, line in writing.tokens.lines:
            claimed = [token for token in range(first, end) if claims[token]]
            if not claimed:
                continue
            # What was put into the line afterwards is the candidate's own change, and leaves the rest as it was.
            afterwards = max(writing.order[token] for token in claimed) + STRAY_KEYS
            if any(writing.known[t] and not claims[t] and writing.order[t] < afterwards for t in range(first, end)):
                claim = claims[claimed[0]]
                claims[first:end] = [claim if claim and _has_nearly(claim[0], line) else None] * (end - first)
        return _copies(claims)

    def _quotation(self, tokens: Tokens, response_id: str | None) -> list[Copy] | None:
        """The text as one unbroken quotation, from the response that the recorder named if that holds it."""
        latest = self._responses.all[: -RECENT - 1 : -1]
        for response in sorted(latest, key=lambda response: response.response_id != response_id):
            if (at := response.tokens.wording.codes.find(tokens.wording.codes)) >= 0:
                echo = response.echo[at : at + len(tokens.words)]
                return _copies([None if kind == FROM_PROMPT else (response, False) for kind in echo])
        return None

    def _matches(self, writing: Writing, standard: Standard) -> tuple[list[Match], list[Match]]:
        """The matches that are with a response that meets the standard, and the rest. The strongest are last."""
        worded = list(self._wording.matches(writing, standard.further))
        shaped = list(self._structure.matches(writing, standard.further * 1.5))
        in_use: dict[Response, float] = {}
        for match in (*_enough(worded, standard.wording), *_enough(shaped, standard.structure)):
            in_use[match.response] = max(match.renamed, in_use.get(match.response, 0.0))
        strong: list[Match] = []
        weak: list[Match] = []
        for match in sorted(worded + shaped, key=lambda match: match.evidence):
            # Whoever kept a response's names in one place has not changed them all in another.
            alike = match.renamed <= in_use.get(match.response, -1.0) + PROBABLE_FROM
            (strong if alike else weak).append(match)
        return strong, weak


def _enough(matches: list[Match], enough: float) -> Iterator[Match]:
    """The matches with enough evidence, alone or with those just before them in the text."""
    chains: dict[Response, tuple[int, float]] = {}
    for match in matches:
        first, last = match.pairs[0][0], match.pairs[-1][0]
        end, evidence = chains.get(match.response, (-BESIDE - 1, 0.0))
        fresh = max(0, last - max(end, first - 1)) / (last - first + 1)
        evidence = max(match.evidence, evidence + match.evidence * fresh - TOLL if first - end <= BESIDE else 0)
        chains[match.response] = (max(last, end), evidence)
        if evidence >= enough:
            yield match


def _claimed(claims: Claims, matches: list[Match], *, typed: bool) -> Claims:
    """Each match overrides those before it."""
    for match in matches:
        claim, echo = (match.response, match.renamed > PROBABLE_FROM), match.response.echo
        lenient = not typed or match.renamed >= DISGUISED or match.evidence >= BEYOND_CHANCE
        changed = set() if lenient else set(match.changed)
        for ours, theirs in match.pairs:
            if ours not in changed and (echo[theirs] == NEW or not (typed or echo[theirs] == FROM_PROMPT)):
                claims[ours] = claim
        for ours in sorted(match.slipped + (match.changed if lenient else [])):
            claims[ours] = claims[ours] or claims[ours - 1]
    return claims


def _has_nearly(response: Response, line: str) -> bool:
    slips = 1 + len(line) // SLIP_EVERY
    return process.extractOne(line, response.own_lines, scorer=OSA.distance, score_cutoff=slips) is not None


def _copies(claims: Claims) -> list[Copy]:
    copies, first = [], 0
    for claim, run in groupby(claims):
        end = first + len(list(run))
        if claim:
            copies.append(Copy(first, end, *claim))
        first = end
    return copies
