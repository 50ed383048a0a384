"""Scores a match between a text and an AI's response by how unlikely it is that they were written independently.

The score is called evidence. One matching punctuation token is worth 1.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import log2

from msgspec import Struct
from rapidfuzz.distance import OSA

from workprint.analysis.origins.responses import NEW, Response
from workprint.analysis.origins.tokens import STANDARD_WORDS, Tokens, is_name

CHOSEN_NAME_EVIDENCE = 3.0  # a name that the author chose, the first time that it agrees
MISMATCH_EVIDENCE = -4.0  # a name that stands for two different ones, or a difference that is no typo
# Independent solutions share some names, at least the task's. So if every name differs, and there are at least
# `MIN_RENAMED_NAMES` of them, that suggests a deliberate disguise and adds evidence.
ALL_RENAMED_EVIDENCE, MIN_RENAMED_NAMES = 12.0, 3
# Added for each pair of neighbouring words that were not typed one after the other. People copy in order.
OUT_OF_ORDER_EVIDENCE = -12.0
# That penalty takes at most this share of the evidence, so typing a long answer out of order does not hide it.
MAX_OUT_OF_ORDER_LOSS_SHARE = 0.65
# How many extra keystrokes between two words are put down to indenting and correcting typos.
MAX_EXTRA_KEYSTROKES = 50
# People copy from recent responses, and with many responses to one problem, one may match by chance. So evidence falls
# each time the number of later responses doubles. Those on another subject count for little, and only the first
# `MAX_COMPARED_RESPONSES` are checked for their subject.
OLDER_RESPONSE_EVIDENCE, OTHER_SUBJECT_WEIGHT, MAX_COMPARED_RESPONSES = -9.0, 0.05, 64
# Tokens in the runs that are compared to tell how repetitive a match is.
REPEAT_WINDOW_TOKENS = 6


class WrittenText(Struct):
    """A text to compare with the responses, and when each of its tokens was written."""

    tokens: Tokens
    # By token: how many responses had arrived when it was written. It can only be a copy of one of those.
    responses_before: Sequence[int]
    # By token: how many characters had been entered before it. Empty for text that arrived at once.
    order: Sequence[int] = ()
    # Words that the task or the file supplied, which the writer would have used anyway.
    supplied_words: frozenset[str] = frozenset()


class Alignment(Struct):
    """Token numbers in the text and in a response: those that agree, and those in each gap between."""

    pairs: list[tuple[int, int]]
    gaps: Sequence[tuple[Sequence[int], Sequence[int]]]
    # The text's tokens as one-character codes, and the range of them that this alignment covers.
    codes: str
    covered: range

    @property
    def variety(self) -> float:
        """Of its short runs of tokens, the share that are not repeats."""
        codes = self.codes
        return len({codes[start : start + REPEAT_WINDOW_TOKENS] for start in self.covered}) / len(self.covered)


class Match(Struct):
    response: Response
    pairs: list[tuple[int, int]]
    # Tokens of the text that are the response's with a typo.
    mistyped: list[int]
    # Tokens of the text that stand where the response has something else, such as another name.
    changed: list[int]
    evidence: float
    # Of the names in it that a writer is free to choose, the share that differ from the response's.
    renamed: float


def weigh(
    written_text: WrittenText, responses: list[Response], number: int, alignment: Alignment, min_evidence: float
) -> Match | None:
    """The match, if it has at least `min_evidence` evidence."""
    response = responses[number]
    words, response_words, responses_before = (
        written_text.tokens.words,
        response.tokens.words,
        written_text.responses_before,
    )
    match = Match(response, [pair for pair in alignment.pairs if responses_before[pair[0]] > number], [], [], 0.0, 0.0)
    _weigh_pairs(match, written_text)
    # The remaining steps can only lower the evidence, so stop early.
    if match.evidence < min_evidence:
        return None

    gaps = [
        ("".join(words[a] for a in ours), "".join(response_words[b] for b in theirs)) for ours, theirs in alignment.gaps
    ]
    times = Counter(gaps)
    for (ours, _), gap in zip(alignment.gaps, gaps, strict=True):
        # A difference that occurs three times is deliberate, not a typo.
        is_typo = times[gap] < 3 and _is_typo(*gap)
        (match.mistyped if is_typo else match.changed).extend(a for a in ours if responses_before[a] > number)
        match.evidence += 0 if is_typo else MISMATCH_EVIDENCE
    # Repetitive text, such as a table, matches any other of its shape, so it counts for less.
    match.evidence *= min(1.0, 2 * alignment.variety)

    if written_text.order and match.pairs:
        # Names that were changed may have been changed later, so only the others show the order of writing.
        kept = [a for a, b in match.pairs if words[a] == response_words[b] and words[a][0].isalnum()]
        match.evidence += max(
            OUT_OF_ORDER_EVIDENCE * _out_of_order_count(written_text, kept),
            -MAX_OUT_OF_ORDER_LOSS_SHARE * abs(match.evidence),
        )
        since = range(number + 1, responses_before[match.pairs[0][0]])
        competing = (
            1
            + sum(response.resembles(responses[other]) for other in since[:MAX_COMPARED_RESPONSES])
            + OTHER_SUBJECT_WEIGHT * len(since)
        )
        match.evidence += OLDER_RESPONSE_EVIDENCE * log2(max(1, competing / 2))
    return match if match.evidence >= min_evidence else None


def _weigh_pairs(match: Match, written_text: WrittenText) -> None:
    words, response_words, echo = written_text.tokens.words, match.response.tokens.words, match.response.echo
    stands_for: dict[str, str] = {}
    written_as: dict[str, str] = {}
    free = renamed = 0
    evidence, quoted = 0.0, False
    for a, b in match.pairs:
        written, meant = words[a], response_words[b]
        quoted ^= meant in "\"'"
        if echo[b] != NEW:
            continue
        if not is_name(meant) or (written != meant and _is_misspelt(written, meant)):
            evidence += 1
            continue
        if written != meant:
            match.changed.append(a)
        if written not in stands_for and meant not in written_as:
            stands_for[written], written_as[meant] = meant, written
            chosen = meant not in STANDARD_WORDS and meant not in written_text.supplied_words
            evidence += (CHOSEN_NAME_EVIDENCE if chosen else 1) if written == meant else 0
            # Method names and words in strings are dictated by a library or the task, so are not the writer's choice.
            if meant not in STANDARD_WORDS and not quoted and response_words[b - 1] != ".":
                free, renamed = free + 1, renamed + (written != meant)
        elif written == meant or stands_for.get(written) == meant:
            evidence += 1
        elif not _is_misspelt(written, written_as.get(meant, "")):
            evidence += MISMATCH_EVIDENCE
    match.evidence = evidence + (ALL_RENAMED_EVIDENCE if renamed == free >= MIN_RENAMED_NAMES else 0)
    match.renamed = renamed / free if free else 0.0


def _out_of_order_count(written_text: WrittenText, words: list[int]) -> int:
    order, starts = written_text.order, written_text.tokens.starts
    return sum(
        not 0 < order[b] - order[a] <= 2 * (starts[b] - starts[a]) + MAX_EXTRA_KEYSTROKES for a, b in pairwise(words)
    )


def _is_typo(written: str, meant: str) -> bool:
    return OSA.distance(written, meant) <= 1 + len(meant) // 5


def _is_misspelt(written: str, meant: str) -> bool:
    """Whether it is a typo of `meant`. Names of up to three letters never are, as most are one edit from another."""
    return len(meant) > 3 and _is_typo(written, meant)
