"""Finds, once the session is over, typed text that follows a response given before it was typed."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, compress
from operator import not_

from workprint.analysis.origins.arrivals import Tracer
from workprint.analysis.origins.draft import Passage
from workprint.analysis.origins.evidence import Writing
from workprint.analysis.origins.ledger import TOOL, TYPED, Mark
from workprint.analysis.origins.tokens import Tokens, solid_flags
from workprint.languages.source import SourceFile

# Fewer characters than this cannot hold enough evidence of retyping.
SHORTEST = 40

_SPACE = re.compile(r"\s*")


def mark_retyping(tracer: Tracer, passages: Iterable[tuple[SourceFile, Passage]]) -> None:
    """Marks as `ai` what was retyped in these passages, each given with its text as source code."""
    # A response is read early when a write to disk needs it, but nobody can retype it until it has come.
    arrived = list(accumulate((response.position for response in tracer.responses.all), max))
    if arrived:
        for file, passage in passages:
            if len(passage.text) >= SHORTEST:
                _mark_passage(tracer, arrived, file, passage)


def _mark_passage(tracer: Tracer, arrived: list[int], file: SourceFile, passage: Passage) -> None:
    ledger = tracer.ledger
    born, marked = ledger.born, ledger.marked
    if born[max(passage.atoms)] < arrived[0] or TYPED not in map(marked.__getitem__, passage.atoms):
        return
    tokens = Tokens(file, tracer.vocabulary)
    solid_atoms = passage.solid_atoms
    order = [solid_atoms[start] for start in tokens.starts[:-1]]
    known = [bisect_left(arrived, born[atom]) if marked[atom] <= TOOL else 0 for atom in order]
    given = tracer.task_words.union(compress(tokens.words, map(not_, known)))
    copies = tracer.copies.in_typing(Writing(tokens, known, order, given)) if any(known) else []
    offsets = list(compress(range(len(passage.text)), solid_flags(passage.text))) if copies else []

    retyped: defaultdict[tuple[int, str | None, bool], set[int]] = defaultdict(set)
    for copy in copies:
        start, last = offsets[tokens.starts[copy.first]], offsets[tokens.starts[copy.end] - 1]
        space = _SPACE.match(passage.text, last + 1)
        source = copy.response.position
        end = last + 1 + (space[0].rfind("\n") + 1 or len(space[0]) if space else 0)
        retyped[source, copy.response.response_id, copy.probable].update(
            atom for atom in passage.atoms[start:end] if marked[atom] <= TOOL and born[atom] > source
        )
    for (source, response_id, probable), atoms in retyped.items():
        if atoms:
            number = ledger.number(Mark("ai", "retyped", response_id, probable, source, born[min(atoms)], file.path))
            ledger.mark(atoms, number)
            tracer.arrived[number] += len(atoms)
            tracer.finished[number] = born[max(atoms)]
