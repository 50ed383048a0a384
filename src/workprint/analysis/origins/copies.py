"""Decides which parts of a text match an AI's response closely enough to be given the origin `ai`."""

from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct
from rapidfuzz import process
from rapidfuzz.distance import OSA

from workprint.analysis.origins.evidence import MAX_EXTRA_KEYSTROKES, Match, WrittenText
from workprint.analysis.origins.matching import Matcher
from workprint.analysis.origins.passages import IncomingText
from workprint.analysis.origins.responses import FROM_PROMPT, NEW, Response, Responses
from workprint.analysis.origins.tokens import Tokens

# How many of the latest responses are searched for an exact copy of the whole text.
MAX_SEARCHED_RESPONSES = 50
# If a larger share of its names differ, a match rests on structure alone and is shown as only probable.
MAX_CERTAIN_RENAMED_SHARE = 0.25
# Matches with one response that are within this many tokens of each other add up their evidence, less a penalty for
# each gap.
MAX_CHAIN_GAP_TOKENS, CHAIN_PENALTY = 6, 8
# Independent solutions also differ in some names. So a typed token with a changed name counts as copied only if this
# share of names changed, which suggests a disguise, or the match has too much evidence to be chance.
MIN_DISGUISED_RENAMED_SHARE, CONCLUSIVE_EVIDENCE = 0.6, 200
# A typed line that partly matches counts as copied if it has at most one typo, plus one for each this many characters.
CHARS_PER_TYPO = 20
# If this share of a bulk insertion matches responses, even its weak matches count as copied.
MIN_MATCHED_SHARE = 0.6
# In such an insertion, an unmatched gap shorter than this is taken as a changed name or value, and counts as copied.
MAX_ALTERED_GAP_CHARS = 40

Claims = list[tuple[Response, bool] | None]


class EvidenceThresholds(Struct, frozen=True):
    """The evidence that a match needs: on wording, on structure, or after another match with the same response."""

    wording: float
    structure: float
    follow_up: float


# Different people type similar lines for the same task, so typed text needs a long match to count as copied.
TYPED_THRESHOLDS = EvidenceThresholds(wording=30, structure=33, follow_up=20)
# Text inserted at once was certainly copied from somewhere, so a shorter match is enough.
BULK_THRESHOLDS = EvidenceThresholds(wording=24, structure=34, follow_up=8)


class CopiedRange(Struct):
    """The tokens from `first` up to `end` came from this response."""

    first: int
    end: int
    response: Response
    probable: bool


class CopyFinder:
    def __init__(self, responses: Responses) -> None:
        self._responses = responses
        self._wording = Matcher(responses.all, structural=False)
        self._structure = Matcher(responses.all, structural=True)

    def in_bulk(self, incoming: IncomingText, tokens: Tokens, response_id: str | None) -> list[CopiedRange]:
        """Copies in text that arrived at once, and that is not the candidate's own."""
        if (whole := self._quotation(tokens, response_id)) is not None:
            return whole
        strong, weak = self._matches(
            WrittenText(tokens, [len(self._responses.all)] * len(tokens.words)), BULK_THRESHOLDS
        )
        claims: Claims = [None] * len(tokens.words)
        for first, end, line in tokens.lines:
            if response := self._responses.by_line.get(line):
                claims[first:end] = [(response, False)] * (end - first)
        copies = _copies(_claimed(claims, weak + strong, typed=False))
        starts = tokens.starts
        found = sum(high - low for copy in copies for low, high in incoming.gaps(starts[copy.first], starts[copy.end]))
        if found < MIN_MATCHED_SHARE * incoming.untraced:
            return _copies(_claimed([None] * len(claims), strong, typed=False))
        edges = zip([0, *(copy.end for copy in copies)], [*(copy.first for copy in copies), len(claims)], strict=True)
        return copies + [
            CopiedRange(first, end, beside.response, beside.probable)
            for (first, end), beside in zip(edges, [copies[0], *copies], strict=True)
            if 0 < starts[end] - starts[first] < MAX_ALTERED_GAP_CHARS
        ]

    def in_typing(self, written_text: WrittenText) -> list[CopiedRange]:
        """Copies in typed text. Only whole lines count, since independent code often shares part of a line."""
        strong, _ = self._matches(written_text, TYPED_THRESHOLDS)
        if not strong:
            return []
        claims = _claimed([None] * len(written_text.responses_before), strong, typed=True)
        for first, end, line in written_text.tokens.lines:
            claimed = [token for token in range(first, end) if claims[token]]
            if not claimed:
                continue
            # Text added to the line later is the candidate's own change, and does not stop the rest from being a copy.
            afterwards = max(written_text.order[token] for token in claimed) + MAX_EXTRA_KEYSTROKES
            if any(
                written_text.responses_before[t] and not claims[t] and written_text.order[t] < afterwards
                for t in range(first, end)
            ):
                claim = claims[claimed[0]]
                claims[first:end] = [claim if claim and _has_nearly(claim[0], line) else None] * (end - first)
        return _copies(claims)

    def _quotation(self, tokens: Tokens, response_id: str | None) -> list[CopiedRange] | None:
        """Looks for the whole text in one response, trying first the response that the recorder named."""
        latest = self._responses.all[: -MAX_SEARCHED_RESPONSES - 1 : -1]
        for response in sorted(latest, key=lambda response: response.response_id != response_id):
            if (at := response.tokens.wording.codes.find(tokens.wording.codes)) >= 0:
                echo = response.echo[at : at + len(tokens.words)]
                return _copies([None if kind == FROM_PROMPT else (response, False) for kind in echo])
        return None

    def _matches(self, written_text: WrittenText, thresholds: EvidenceThresholds) -> tuple[list[Match], list[Match]]:
        """Splits the matches into strong (their response met a threshold somewhere) and weak.

        Each list ends with its best.
        """
        by_wording = list(self._wording.matches(written_text, thresholds.follow_up))
        by_structure = list(self._structure.matches(written_text, thresholds.follow_up * 1.5))
        in_use: dict[Response, float] = {}
        for match in (*_enough(by_wording, thresholds.wording), *_enough(by_structure, thresholds.structure)):
            in_use[match.response] = max(match.renamed, in_use.get(match.response, 0.0))
        strong: list[Match] = []
        weak: list[Match] = []
        for match in sorted(by_wording + by_structure, key=lambda match: match.evidence):
            # A match with many more names changed than the response's strong matches is probably a coincidence.
            alike = match.renamed <= in_use.get(match.response, -1.0) + MAX_CERTAIN_RENAMED_SHARE
            (strong if alike else weak).append(match)
        return strong, weak


def _enough(matches: list[Match], enough: float) -> Iterator[Match]:
    """The matches with enough evidence, alone or with those just before them in the text."""
    chains: dict[Response, tuple[int, float]] = {}
    for match in matches:
        first, last = match.pairs[0][0], match.pairs[-1][0]
        end, evidence = chains.get(match.response, (-MAX_CHAIN_GAP_TOKENS - 1, 0.0))
        fresh = max(0, last - max(end, first - 1)) / (last - first + 1)
        evidence = max(
            match.evidence,
            evidence + match.evidence * fresh - CHAIN_PENALTY if first - end <= MAX_CHAIN_GAP_TOKENS else 0,
        )
        chains[match.response] = (max(last, end), evidence)
        if evidence >= enough:
            yield match


def _claimed(claims: Claims, matches: list[Match], *, typed: bool) -> Claims:
    """Assigns each matched token to its response. A later match overrides an earlier one."""
    for match in matches:
        claim, echo = (match.response, match.renamed > MAX_CERTAIN_RENAMED_SHARE), match.response.echo
        lenient = not typed or match.renamed >= MIN_DISGUISED_RENAMED_SHARE or match.evidence >= CONCLUSIVE_EVIDENCE
        changed = set() if lenient else set(match.changed)
        for ours, theirs in match.pairs:
            if ours not in changed and (echo[theirs] == NEW or not (typed or echo[theirs] == FROM_PROMPT)):
                claims[ours] = claim
        for ours in sorted(match.mistyped + (match.changed if lenient else [])):
            claims[ours] = claims[ours] or claims[ours - 1]
    return claims


def _has_nearly(response: Response, line: str) -> bool:
    max_typos = 1 + len(line) // CHARS_PER_TYPO
    return process.extractOne(line, response.own_lines, scorer=OSA.distance, score_cutoff=max_typos) is not None


def _copies(claims: Claims) -> list[CopiedRange]:
    copies, first = [], 0
    for claim, run in groupby(claims):
        end = first + len(list(run))
        if claim:
            copies.append(CopiedRange(first, end, *claim))
        first = end
    return copies
