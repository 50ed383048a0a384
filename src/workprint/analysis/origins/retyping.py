"""Finds typed text that copies an earlier AI response, and changes its origin to `ai`. Runs after the replay."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, compress
from operator import not_

from workprint.analysis.origins.characters import TOOL, TYPED, OriginMark
from workprint.analysis.origins.evidence import WrittenText
from workprint.analysis.origins.passages import Passage
from workprint.analysis.origins.tokens import Tokens, nonblank_flags
from workprint.analysis.origins.tracer import Tracer
from workprint.languages.source import SourceFile

# Fewer characters than this cannot hold enough evidence of retyping.
MIN_RETYPED_CHARS = 40

_SPACE = re.compile(r"\s*")


def mark_retyping(tracer: Tracer, passages: Iterable[tuple[SourceFile, Passage]]) -> None:
    """Marks as `ai` what was retyped in these passages, each given with its text as source code."""
    # Responses may be indexed before they finish, to explain a write to disk. Retyping counts only from their end.
    arrived = list(accumulate((response.position for response in tracer.responses.all), max))
    if arrived:
        for file, passage in passages:
            if len(passage.text) >= MIN_RETYPED_CHARS:
                _mark_passage(tracer, arrived, file, passage)


def _mark_passage(tracer: Tracer, arrived: list[int], file: SourceFile, passage: Passage) -> None:
    char_table = tracer.char_table
    inserted_at, marked = char_table.inserted_at, char_table.marked
    if inserted_at[max(passage.char_ids)] < arrived[0] or TYPED not in map(marked.__getitem__, passage.char_ids):
        return
    tokens = Tokens(file, tracer.vocabulary)
    nonblank_ids = passage.nonblank_ids
    order = [nonblank_ids[start] for start in tokens.starts[:-1]]
    responses_before = [
        bisect_left(arrived, inserted_at[char_id]) if marked[char_id] <= TOOL else 0 for char_id in order
    ]
    supplied_words = tracer.task_words.union(compress(tokens.words, map(not_, responses_before)))
    copies = (
        tracer.copies.in_typing(WrittenText(tokens, responses_before, order, supplied_words))
        if any(responses_before)
        else []
    )
    offsets = list(compress(range(len(passage.text)), nonblank_flags(passage.text))) if copies else []

    retyped: defaultdict[tuple[int, str | None, bool], set[int]] = defaultdict(set)
    for copy in copies:
        start, last = offsets[tokens.starts[copy.first]], offsets[tokens.starts[copy.end] - 1]
        space = _SPACE.match(passage.text, last + 1)
        source = copy.response.position
        end = last + 1 + (space[0].rfind("\n") + 1 or len(space[0]) if space else 0)
        retyped[source, copy.response.response_id, copy.probable].update(
            char_id
            for char_id in passage.char_ids[start:end]
            if marked[char_id] <= TOOL and inserted_at[char_id] > source
        )
    for (source, response_id, probable), char_ids in retyped.items():
        if char_ids:
            number = char_table.mark_number(
                OriginMark("ai", "retyped", response_id, probable, source, inserted_at[min(char_ids)], file.path)
            )
            char_table.mark(char_ids, number)
            tracer.arrived[number] += len(char_ids)
            tracer.finished[number] = inserted_at[max(char_ids)]
