"""Compares a text before and after a rewrite, to find the parts that did not change."""

from collections.abc import Iterator
from itertools import accumulate

from rapidfuzz.distance import Indel, Levenshtein, Postfix, Prefix

# Changes with at least this many characters of unchanged lines between them are separate hunks.
MIN_HUNK_GAP_CHARS = 200
# Tokens compared at a time, which keeps the cost of a rewrite in proportion to its size.
WINDOW_TOKENS = 3000


def hunks(old: str, new: str) -> list[tuple[int, int, int, int]]:
    """The ranges of whole lines that differ, in order: start and end in `old`, then in `new`."""
    if old == new:
        return []
    head = old.rfind("\n", 0, Prefix.similarity(old, new)) + 1
    shared = Postfix.similarity(old[head:], new[head:])
    line_end = old.find("\n", len(old) - shared)
    tail = 0 if line_end < 0 else len(old) - line_end - 1
    before, after = old[head : len(old) - tail].splitlines(True), new[head : len(new) - tail].splitlines(True)
    old_at, new_at = (list(accumulate(map(len, lines), initial=head)) for lines in (before, after))

    # Numbering the lines, rather than hashing them, gives the same answer in every process.
    numbers: dict[str, int] = {}
    old_lines, new_lines = ([numbers.setdefault(line, len(numbers)) for line in lines] for lines in (before, after))
    found, a, b = [], 0, 0
    for block in Levenshtein.editops(old_lines, new_lines, score_hint=64).as_matching_blocks():
        if not block.size or old_at[block.a + block.size] - old_at[block.a] >= MIN_HUNK_GAP_CHARS:
            if (a, b) != (block.a, block.b):
                found.append((old_at[a], old_at[block.a], new_at[b], new_at[block.b]))
            a, b = block.a + block.size, block.b + block.size
    return found


def common_runs(old: str, new: str) -> Iterator[tuple[int, int, int]]:
    """Runs that two strings of token codes share, in order: start in `old`, start in `new`, length."""
    a = b = 0
    while a < len(old) and b < len(new):
        last = len(old) - a <= WINDOW_TOKENS and len(new) - b <= WINDOW_TOKENS
        blocks = Indel.editops(old[a : a + WINDOW_TOKENS], new[b : b + WINDOW_TOKENS]).as_matching_blocks()
        # Matches near the end of a window may be wrong for lack of context, so the next window redoes them.
        kept = [block for block in blocks if block.size and (last or max(block.a, block.b) < WINDOW_TOKENS // 2)]
        yield from ((a + block.a, b + block.b, block.size) for block in kept)
        if last:
            return
        step_a, step_b = (kept[-1].a + kept[-1].size, kept[-1].b + kept[-1].size) if kept else (0, 0)
        if max(step_a, step_b) < WINDOW_TOKENS // 4:
            step_a = step_b = WINDOW_TOKENS // 4
        a, b = a + step_a, b + step_b
