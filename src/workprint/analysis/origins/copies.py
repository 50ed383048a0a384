"""Decides which matches with a response are strong enough to call text `ai`."""

from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct

from workprint.analysis.origins.matching import Match, Matcher
from workprint.analysis.origins.responses import FROM_PROMPT, NEW, Response
from workprint.analysis.origins.tokens import Tokens

# Responses searched for the whole of a short paste, the latest first.
RECENT = 50
# With more of its names changed than this, a match rests on structure and is shown as probable.
PROBABLE_FROM = 0.25


class Standard(Struct, frozen=True):
    """The evidence that a match needs: by wording, by structure, and once its response is known to be in use."""

    wording: float
    structure: float
    further: float


# People who solve one task type much the same lines, so typing needs a long match.
TYPING = Standard(wording=40, structure=60, further=20)
# Text that arrives in bulk was not written there and then, and the question is only whose it is.
BULK = Standard(wording=24, structure=36, further=8)


class Copy(Struct):
    """The tokens from `first` up to `end` came from this response."""

    first: int
    end: int
    response: Response
    probable: bool


class Copies:
    def __init__(self, responses: list[Response]) -> None:
        self._responses = responses
        self._wording = Matcher(responses, structural=False)
        self._structure = Matcher(responses, structural=True)

    def whole(self, tokens: Tokens, response_id: str | None) -> list[Copy] | None:
        """The text as one unbroken quotation, from the response that the recorder named if that holds it."""
        latest = self._responses[: -RECENT - 1 : -1]
        for response in sorted(latest, key=lambda response: response.response_id != response_id):
            if (at := response.tokens.wording.codes.find(tokens.wording.codes)) >= 0:
                echo = response.echo[at : at + len(tokens.words)]
                return _copies([None if kind == FROM_PROMPT else (response, False) for kind in echo])
        return None

    def within(self, tokens: Tokens, known: Sequence[int], standard: Standard) -> list[Copy]:
        """`known` says for each token how many of the responses it can have come from."""
        claims: list[tuple[Response, bool] | None] = [None] * len(tokens.words)
        worded = list(self._wording.matches(tokens, known, standard.further))
        shaped = list(self._structure.matches(tokens, known, standard.further * 1.5))
        strong = [match for match in worded if match.evidence >= standard.wording]
        strong += [match for match in shaped if match.evidence >= standard.structure]
        in_use = {match.response for match in strong}
        taken = [match for match in worded + shaped if match.response in in_use]
        # The strongest match has the last word.
        for match in sorted(taken, key=lambda match: match.evidence):
            _claim(claims, match, typed=standard is TYPING)
        return _copies(claims)


def _claim(claims: list[tuple[Response, bool] | None], match: Match, *, typed: bool) -> None:
    claim, echo = (match.response, match.renamed > PROBABLE_FROM), match.response.echo
    for ours, theirs in match.pairs:
        if echo[theirs] == NEW or not (typed or echo[theirs] == FROM_PROMPT):
            claims[ours] = claim
    for ours in match.slipped:
        claims[ours] = claim


def _copies(claims: Sequence[tuple[Response, bool] | None]) -> list[Copy]:
    copies, first = [], 0
    for claim, run in groupby(claims):
        end = first + len(list(run))
        if claim:
            copies.append(Copy(first, end, *claim))
        first = end
    return copies
