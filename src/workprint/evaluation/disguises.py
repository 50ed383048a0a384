"""Alters an AI's code as a person might when copying it. For a fair test, it shares no code with the matcher."""

import builtins
import keyword
import random
import re
import string

_PYTHON = re.compile(
    r"""(?P<docstring>^[ \t]*(?:\"\"\"[\s\S]*?\"\"\"|'''[\s\S]*?'''))
      | (?P<text>[fr]?(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'))
      | (?P<comment>[ \t]*\#.*)
      | (?P<name>\.?\b[A-Za-z_]\w*)""",
    re.MULTILINE | re.VERBOSE,
)
_SYLLABLES = ("val", "tmp", "acc", "res", "cur", "buf", "idx", "num", "item", "my", "the", "data", "part", "node")
# The shares of keystrokes that are a typo which is corrected, and a typo which is left in.
CORRECTED_TYPO_SHARE, UNCORRECTED_TYPO_SHARE = 0.03, 0.02
BACKSPACE = "\b"


def reindented(code: str, rng: random.Random) -> str:
    unit, depth = rng.choice(["\t", "  ", "    "]), rng.randint(1, 2)
    return re.sub(r"(?m)^( *)(?=\S)", lambda indent: unit * (len(indent[1]) // 4 + depth), code)


def renamed(code: str, rng: random.Random, share: float = 1.0) -> str:
    """Changes that share of the names which the author was free to choose."""
    names: dict[str, str] = {}

    def rename(found: re.Match[str]) -> str:
        name = found["name"]
        if not name or name[0] == "." or name == "self" or keyword.iskeyword(name) or hasattr(builtins, name):
            return found[0]
        if name not in names:
            new = f"{rng.choice(_SYLLABLES)}_{rng.choice(_SYLLABLES)}"
            new += str(len(names)) if new in names.values() else ""
            names[name] = new if rng.random() < share else name
        return names[name]

    return _PYTHON.sub(rename, code)


def uncommented(code: str) -> str:
    bare = _PYTHON.sub(lambda found: "" if found["comment"] or found["docstring"] else found[0], code)
    return "".join(line for line in bare.splitlines(True) if line.strip())


def partly(code: str, rng: random.Random) -> str:
    """A third to two thirds of the lines, in one piece."""
    lines = code.splitlines(True)
    count = max(1, round(len(lines) * rng.uniform(1 / 3, 2 / 3)))
    first = rng.randint(0, len(lines) - count)
    return "".join(lines[first : first + count])


def reordered(code: str, rng: random.Random) -> str:
    """Pieces of one to four lines, shuffled."""
    lines, pieces = code.splitlines(True), []
    while lines:
        count = rng.randint(1, 4)
        pieces.append("".join(lines[:count]))
        del lines[:count]
    rng.shuffle(pieces)
    return "".join(pieces)


def keys_with_typos(code: str, rng: random.Random) -> str:
    """The keys that someone presses to copy this out, with BACKSPACE for each correction."""
    keys = []
    for character in code:
        draw, wrong = rng.random(), rng.choice(string.ascii_lowercase)
        if draw < CORRECTED_TYPO_SHARE:
            keys.append(wrong + BACKSPACE + character)
        elif draw < CORRECTED_TYPO_SHARE + UNCORRECTED_TYPO_SHARE and not character.isspace():
            keys.append(rng.choice(["", wrong, character * 2, character + wrong]))
        else:
            keys.append(character)
    return "".join(keys)
