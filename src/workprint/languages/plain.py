"""Finds comments and literals by their delimiters, for text that no grammar can parse.

That is code in a language with no file in supported/, code with a syntax error, and code that is half typed.
A delimiter that is never closed hides no more than the rest of its line.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

Kind = Literal["comment", "literal"]

# How much of the line before a delimiter is looked at.
_CONTEXT_CHARS = 60


class TextRange(NamedTuple):
    """A comment, or the text of a string, template or regular expression."""

    start: int
    end: int
    kind: Kind


class Delimiter(NamedTuple):
    """Three regular expressions. Start `opener` with a plain character, which makes searching for it quick."""

    kind: Kind
    opener: str
    # What follows the opener. It may fail to match only when the closing delimiter is missing from the whole text.
    rest: str = ""
    # What the line must end with before the opener, spaces apart.
    after: str = ""


def quoted(quote: str, *, multiline: bool = False, escapes: bool = True) -> Delimiter:
    mark = re.escape(quote)
    character = r"[^\\]" if escapes else r"[\s\S]"
    escape = r"\\\r\n|\\[\s\S]|" if escapes else ""
    if multiline:
        return Delimiter("literal", mark, rf"(?:{escape}(?!{mark}){character})*+{mark}")
    return Delimiter("literal", mark, rf"(?:{escape}[^{mark}\n])*+{mark}?")


def line_comment(opener: str, after: str = "") -> Delimiter:
    return Delimiter("comment", opener, r"[^\n]*", after)


def docstring(quote: str) -> Delimiter:
    return quoted(quote, multiline=True)._replace(kind="comment", after=r"^[ \t]*[rRuU]?")


def _nested_comment_body(depth: int) -> str:
    inner = rf"/\*{_nested_comment_body(depth - 1)}|" if depth else ""
    return rf"(?:{inner}(?!\*/|/\*)[\s\S])*+\*/"


BLOCK_COMMENT = Delimiter("comment", r"/\*", r"[\s\S]*?\*/")
NESTING_BLOCK_COMMENT = BLOCK_COMMENT._replace(rest=_nested_comment_body(depth=4))
C_COMMENTS = (line_comment("//"), BLOCK_COMMENT)
QUOTES = (quoted('"'), quoted("'"))
TRIPLE_QUOTES = (quoted('"""', multiline=True), quoted("'''", multiline=True))

# For languages with literals that delimiters cannot find, such as JSX text: `data/*.json` opens no comment.
UNATTACHED_BLOCK_COMMENT = BLOCK_COMMENT._replace(opener=r"/\*(?<![\w.*/\\]/\*)")
HASH_STYLE = (line_comment(r"#(?<![\w$]#)(?!\{)"), *TRIPLE_QUOTES, *QUOTES)
SLASH_STYLE = (
    line_comment(r"//(?<![:\\]//)"),
    UNATTACHED_BLOCK_COMMENT,
    Delimiter("comment", "<!--", r"[\s\S]*?-->"),
    *TRIPLE_QUOTES,
    *QUOTES,
    quoted("`", multiline=True),
)
# Prose and code of any language together, as in an AI's answer. A quote that its line does not close is an apostrophe.
ANY_STYLE = (
    docstring('"""'),
    docstring("'''"),
    UNATTACHED_BLOCK_COMMENT,
    # Elsewhere it may be Python's division.
    line_comment("//", after="^|[;{},]"),
    line_comment(r"#(?<![\w.&$]#)(?![\[!{]|include|define)"),
    *TRIPLE_QUOTES,
    *(Delimiter("literal", rf"{quote}(?:[^{quote}\\\n]|\\.){{0,300}}+{quote}") for quote in "\"'`"),
)


class Scanner:
    """Where two delimiters could open at one place, the first in the list wins."""

    def __init__(self, delimiters: tuple[Delimiter, ...]) -> None:
        self._any_opener = re.compile("|".join(each.opener for each in delimiters))
        self._comment_opener = re.compile("|".join(each.opener for each in delimiters if each.kind == "comment"))
        self._delimiters = [
            (
                each.kind,
                re.compile(each.opener),
                re.compile(each.opener + each.rest),
                re.compile(rf"(?:{each.after})[ \t]*\Z", re.MULTILINE) if each.after else None,
            )
            for each in delimiters
        ]

    def may_hold_comment(self, text: str) -> bool:
        return self._comment_opener.search(text) is not None

    def ranges(self, text: str, position: int = 0) -> Iterator[TextRange]:
        """From a position that is in no comment or literal."""
        # A closer that is missing once is missing for the rest of the text, and is not searched for again.
        unclosed: set[re.Pattern[str]] = set()
        while found := self._any_opener.search(text, position):
            start = found.start()
            position = start + 1
            for kind, opener, whole, after in self._delimiters:
                if not opener.match(text, start) or opener in unclosed:
                    continue
                if after and not after.search(text, max(start - _CONTEXT_CHARS, 0), start):
                    continue
                if closed := whole.match(text, start):
                    position = closed.end()
                    yield TextRange(start, position, kind)
                    break
                unclosed.add(opener)


@cache
def scanner_for(delimiters: tuple[Delimiter, ...]) -> Scanner:
    return Scanner(delimiters)
