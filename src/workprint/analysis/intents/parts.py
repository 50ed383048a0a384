"""Separates a prompt's own prose from the code and error reports that were pasted into it."""

import re
import unicodedata
from typing import NamedTuple

# A prompt says what it wants at its start or its end; between them is pasted material.
EDGE_CHARS = 700
EDGE_LINES = 12
# How much of the prose is kept from each end.
PROSE_EDGE_CHARS = 160

_REPORT = re.compile(
    r"""^Traceback|^File\ ".*",\ line\ \d|^at\ \S++\ ?\(?\S*:\d|^Exception\ in\ thread|^FAIL(?:ED|:)|^not\ ok\ \d
    |^(?:[Ff]atal(?:\ error)?|panic|[Ee]rror|ERROR)(?:\[\w++\])?:|^npm\ ERR|^\S+?\.\w++:\d++:|:\ error\b
    |(?<=[a-zA-Z])(?:Error|Exception|Warning)(?::\ \S|$)""",
    re.VERBOSE,
)
_CODE_LINE = re.compile(
    r"""(?:import\ [\w.]++(?:\ as\ \w++)?$|from\ \S++\ import\ |\#|//|/\*|\*\ ?@|```|\"\"\"|'''|>>>|</?\w++[\ >]|[\])}]
    |(?:except|raise|throw|assert|elif|SELECT|FROM|WHERE|GROUP|INSERT)\b|(?:if|for|while|with|else|try)\b[^?]*[:{]$
    |return(?:\ \S++(?:\ \S++)?)?$|(?:pass|break|end)$|[\w.]++(?:\[.*?\])?(?:,\ ?\w++)*+\ ?[-+*/:]?=[^=]|.*[{;]$)""",
    re.VERBOSE,
)
# Code may also start in the middle of a line, after the writer's words.
_DEFINITION = re.compile(
    r"\b(?:(?:def|fn|func|function) \w++\(|class [A-Z]\w*+ ?[:({]|(?:const|let|var) \w++ =|public (?:static|class))|```"
)
_STUB = re.compile(r"todo\b|(?:code|solution)(?: goes)? here|notimplemented|begin solution|fill in this|\n\s+pass\s*$")
_PLAIN_WORDS = re.compile(r"[\w\s,'’?!]+\.?")
_LETTERS = re.compile(r"[^\W\d_]")
_ACCENTS = re.compile("[\u0300-\u036f'’]")
# Code or data inside a sentence.
_SNIPPET = re.compile(r"`[^`]*+`|(?<!\S)[!-~]*?(?:\w[(\[_=]|[a-z]\.[a-z]|[<>*%{}\[\]=])[!->@-~]*+")


class PromptParts(NamedTuple):
    # In lower case without accents or apostrophes, with § for each snippet of code.
    prose: str
    has_code: bool
    has_report: bool
    has_stub: bool


def parts_of(prompt_text: str) -> PromptParts:
    text = _ends(prompt_text, EDGE_CHARS).strip()
    lines = [line for line in text.splitlines() if line.strip()]
    # An editor indents whatever is typed after pasted code.
    if lines and _PLAIN_WORDS.fullmatch(lines[-1]):
        lines[-1] = lines[-1].strip()
    prose, has_code, has_report = [], False, False
    for line in lines[:EDGE_LINES] + lines[EDGE_LINES:][-EDGE_LINES:]:
        bare = line.strip()
        is_indented = (has_code or has_report) and line.startswith(("  ", "\t"))
        is_code = not bare.endswith("?") and bool(_CODE_LINE.match(bare))
        if not is_code and not (has_code and is_indented) and _REPORT.search(bare):
            has_report = True
        elif start := _DEFINITION.search(bare):
            has_code = True
            prose.append("" if is_indented else bare[: start.start()])
        elif is_indented or is_code or not _LETTERS.search(bare):
            has_code = True
        else:
            prose.append(bare)
    words = _ends(" ".join(prose).strip(), PROSE_EDGE_CHARS).lower()
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", words)))
    plain = _SNIPPET.sub(" § ", _ends(plain, PROSE_EDGE_CHARS)).strip()
    if plain and not _LETTERS.search(plain):
        plain, has_code = "", True
    return PromptParts(plain, has_code, has_report, has_code and bool(_STUB.search(text.lower())))


def _ends(text: str, chars: int) -> str:
    """The text's start and end. The break between them is indented, so that half a line of code is still code."""
    return text if len(text) <= 2 * chars else f"{text[:chars]}\n  {text[-chars:]}"
