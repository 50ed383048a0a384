"""Makes training prompts from the examples: fills their placeholders, and types them as people do."""

import random
import re
import string
import tomllib
from collections.abc import Iterator
from pathlib import Path

from workprint.analysis.intents.model import INTENTS
from workprint.contract.results import Intent
from workprint.evaluation.intent_labels import MEASURED_LABELS, fingerprint, read_labels

FOLDER = Path(__file__).parent
# An example with a placeholder stands for many prompts, and one about a step, a job or a topic for most.
COPIES, FILLED_COPIES, OPEN_COPIES = 5, 10, 60

_FILLERS: dict[str, list[str]] = tomllib.loads((FOLDER / "fillers.toml").read_text("utf-8"))
_PLACEHOLDER = re.compile(r" ?\{(\w+)\} ?")
_PASTED = ("code", "stub", "error", "data", "task")
_OPENINGS = ("hi, ", "hey ", "ok ", "ok so ", "thanks. ", "great, now ", "please ", "pls ", "sorry, ", "so ", "and ")
_CLOSINGS = ("?", "?", ".", " please", " thanks", "!", "??")
_SMALL_WORDS = re.compile(r"\b(?:the|an?|is|are|does|do|of|to) ")


def examples() -> list[tuple[str, Intent]]:
    return [
        (line, intent)
        for intent in INTENTS
        for line in (FOLDER / "examples" / f"{intent}.txt").read_text("utf-8").splitlines()
    ]


def prompts(written: list[tuple[str, Intent]], seed: int = 0) -> Iterator[tuple[str, Intent]]:
    chance = random.Random(seed)
    measured = {label.fingerprint for label in read_labels(MEASURED_LABELS)}
    for example, intent in written:
        is_open = re.search(r"\{(step|job|topic|task|complaint|noise)\}", example)
        for copy in range(OPEN_COPIES if is_open else FILLED_COPIES if "{" in example else COPIES):
            text = _filled(example, chance)
            text = _roughened(text, intent, chance) if copy else text
            # People type "hi" and "fix it" too. No prompt that is measured may be trained on, even by coincidence.
            if fingerprint(text) not in measured:
                yield text, intent


def _filled(example: str, chance: random.Random) -> str:
    def filler(found: re.Match[str]) -> str:
        if found[1] == "noise":
            return "".join(chance.choices(string.ascii_lowercase + "   ;1", k=chance.randint(2, 30)))
        text = chance.choice(_FILLERS[found[1]])
        if found[1] not in _PASTED:
            text = _PLACEHOLDER.sub(filler, text)
        return f"\n{text}\n" if found[1] in _PASTED else found[0].replace(f"{{{found[1]}}}", text)

    return _PLACEHOLDER.sub(filler, example).strip()


def _roughened(text: str, intent: Intent, chance: random.Random) -> str:
    if "\n" in text:
        return text if chance.random() < 0.8 else re.sub(r"\n[ \t]+", "\n", text)
    if chance.random() < 0.2:
        text = _SMALL_WORDS.sub("", text)
    if chance.random() < 0.4:
        text = re.sub(r"\b[a-z]{4,}\b", lambda word: _misspelt(word[0], chance), text)
    if chance.random() < 0.3:
        text = text.rstrip("?.!")
    if text.isascii() and chance.random() < 0.12:
        text = chance.choice(_OPENINGS) + text
    if chance.random() < 0.15:
        text += chance.choice(_CLOSINGS)
    if intent != "other" and chance.random() < 0.15:
        pieces = [text, chance.choice(_FILLERS["code"])]
        text = "\n".join(chance.sample(pieces, 2))
    return text


def _misspelt(word: str, chance: random.Random) -> str:
    if chance.random() > 0.25:
        return word
    at = chance.randrange(1, len(word) - 1)
    slips = (
        word[at + 1] + word[at],
        word[at + 1],
        word[at] * 2 + word[at + 1],
        chance.choice("aeinrst") + word[at + 1],
    )
    return word[:at] + chance.choice(slips) + word[at + 2 :]
