"""Runs tree-sitter, with a bound on its work that does not depend on a clock."""

import pkgutil
import re
from functools import cache

import tree_sitter

# A longer file is data or was generated.
MAX_PARSED_CHARS = 1_000_000
# The parser is given the text in pieces. Ordinary code needs each piece a few times, as the parser looks ahead.
_PIECE_CHARS = 1024
_MAX_READS_PER_PIECE = 30

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


@cache
def load_grammar(name: str) -> tree_sitter.Language:
    return tree_sitter.Language(pkgutil.resolve_name(name)())


@cache
def compile_query(grammar: str, query: str) -> tree_sitter.Query:
    return tree_sitter.Query(load_grammar(grammar), query)


def parse(grammar: str, text: str) -> tree_sitter.Tree | None:
    """The syntax tree, whose byte offsets are offsets into `text`. None if the text has an error or is too costly.

    A tree with an error is no use: while it recovers, tree-sitter finds comments inside strings, and the reverse.
    """
    if len(text) > MAX_PARSED_CHARS:
        return None
    # A letter stands in for each other character, so that a character is one byte.
    source = (text if text.isascii() else _NOT_ASCII.sub("x", text.replace("\ufeff", " "))).encode()
    reads_left = _MAX_READS_PER_PIECE * (len(source) // _PIECE_CHARS + 10)

    def read(offset: int, _point: tree_sitter.Point) -> bytes:
        nonlocal reads_left
        reads_left -= 1
        return source[offset : offset + _PIECE_CHARS] if reads_left > 0 else b""

    try:
        tree = tree_sitter.Parser(load_grammar(grammar)).parse(read, progress_callback=lambda _, has_error: has_error)
    except ValueError:
        return None
    return None if tree.root_node.has_error or reads_left <= 0 else tree
