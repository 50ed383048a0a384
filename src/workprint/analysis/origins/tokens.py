"""Reads text of any language as tokens, for matching that ignores layout."""

import builtins
import keyword
import re
from bisect import bisect_left
from functools import cached_property, lru_cache
from itertools import accumulate, compress

from workprint.languages.source import Text

_TOKEN = re.compile(r"\w+|\S")
_SPACES = bytes(code for code in range(128) if chr(code).isspace())
_SPACES_IN_LINE = _SPACES.replace(b"\n", b"")
_IS_NONBLANK = bytes(code not in _SPACES for code in range(256))
_OTHER_SPACE = re.compile(r"[^\S\x00-\x7f]")

# Words that give code its structure, in the languages that interviews are held in. Renaming leaves them alone.
_KEYWORDS = """
    and as assert async await bool break case catch char class const continue def default defer del do double elif
    else enum except export extends false False final finally float fn for from func function go if impl implements
    import in instanceof int interface is lambda let long loop match mut new nil None not null or package pass private
    protected pub public raise return static struct switch throw throws trait true True try typeof undefined use var
    void while with yield
"""
KEYWORDS = frozenset(_KEYWORDS.split())

# Keywords and common library names. Two texts that share these need not be copies.
_LIBRARY = """
    self this main args add append clear close console copy count extend filter find forEach get includes index insert
    items join keys length log lower map Math out pop println push put read reduce remove replace size slice sort split
    startswith endswith String strip System toString update upper values write i j k n x y _ __init__ __name__ __main__
"""
STANDARD_WORDS = (
    KEYWORDS | frozenset(_LIBRARY.split()) | {name for name in dir(builtins) if not keyword.iskeyword(name)}
)

NAME = "\0"


@lru_cache(maxsize=1 << 15)
def is_name(word: str) -> bool:
    return (word[0].isalpha() or word[0] == "_") and word not in KEYWORDS


def without_whitespace(text: str) -> str:
    """The text with all white space removed."""
    return text.encode().translate(None, _SPACES).decode() if text.isascii() else "".join(text.split())


def lines_without_whitespace(text: str) -> list[str]:
    if text.isascii():
        return text.encode().translate(None, _SPACES_IN_LINE).decode().split("\n")
    return list(map("".join, map(str.split, text.split("\n"))))


def nonblank_flags(text: str) -> bytes:
    """For each character, 1 if it is non-blank."""
    plain = text if text.isascii() else _OTHER_SPACE.sub(" ", text)
    return plain.encode("ascii", "replace").translate(_IS_NONBLANK)


class Vocabulary(dict[str, str]):
    """Gives each word a one-character code, so that a run of tokens is a string and is compared at C speed."""

    def __init__(self) -> None:
        super().__init__()
        self.shapes: dict[int, str] = {}

    def __missing__(self, word: str) -> str:
        # Either kind of quote is the same token: formatters and people swap them freely.
        code = self[word] = self['"'] if word == "'" else chr(1 + len(self) % 0x10FFFF)
        self.shapes[ord(code)] = NAME if is_name(word) else code
        return code


class TokenView:
    """Some of a text's tokens as a string of codes, with the number of the token that each stands for."""

    def __init__(self, codes: str, numbers: "range | list[int]") -> None:
        self.codes = codes
        self.numbers = numbers

    @cached_property
    def backwards(self) -> str:
        return self.codes[::-1]


class Tokens:
    def __init__(self, source: Text, vocabulary: Vocabulary) -> None:
        self.text = source.text
        self.words: list[str] = _TOKEN.findall(self.text)
        self._source = source
        self._vocabulary = vocabulary
        self.wording = TokenView("".join(map(vocabulary.__getitem__, self.words)), range(len(self.words)))

    @cached_property
    def starts(self) -> list[int]:
        """Where each token starts among the non-blank characters, and last where they end."""
        return list(accumulate(map(len, self.words), initial=0))

    @cached_property
    def lines(self) -> list[tuple[int, int, str]]:
        """Each line that is not blank: its first token, the token after its last, and its non-blank characters."""
        lines = list(filter(None, lines_without_whitespace(self.text)))
        firsts = [bisect_left(self.starts, start) for start in accumulate(map(len, lines), initial=0)]
        return list(zip(firsts, firsts[1:], lines, strict=False))

    @cached_property
    def structure(self) -> TokenView:
        """The tokens without comments and with one code for all names, so that renamed code still matches."""
        code = without_whitespace(self._source.with_comments_masked())
        kept = [code[start] != "\0" for start in self.starts[:-1]]
        codes = "".join(compress(self.wording.codes, kept))
        return TokenView(codes.translate(self._vocabulary.shapes), list(compress(range(len(kept)), kept)))
