"""Turns a prompt into the features that the intent classifier uses."""

import re
from itertools import pairwise

from workprint.analysis.intents.cues import cues_in
from workprint.analysis.intents.parts import parts_of

# Character n-grams of this length still match across misspellings, word endings and related languages.
NGRAM_CHARS = 4
# How many words are used from each end of the prompt's prose.
EDGE_WORDS = 24

# Chinese, Japanese and Thai are written without spaces, and a Korean syllable says as much as a short word.
_BY_CHARACTER = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_BY_CHARACTER}§?]|\d+|(?:[^\W\d{_BY_CHARACTER}]|[\u0900-\u0dff]){{1,16}}")


def features(prompt_text: str) -> tuple[list[str], list[str]]:
    """The features of the prompt's form (length, cues, pasted code) and of its wording, which are weighted by count."""
    parts = parts_of(prompt_text)
    found = ["0" if word.isdigit() else word for word in _WORD.findall(parts.prose)]
    words = found[:EDGE_WORDS] + found[EDGE_WORDS:][-EDGE_WORDS:]
    length = f"<length {sum(word not in '§0' for word in words).bit_length()}>"
    cues = cues_in(parts)
    form = ["<any>", length, f"<first cue {cues[:1]}>", *(f"<{cue}>" for cue in cues)]
    form += [f"<{name}>" for name in ("has_code", "has_report", "has_stub") if getattr(parts, name)]
    form.append(f"{length}{'<pasted>' * parts.has_code}{'<cued>' * bool(cues)}.")

    wording = [*words, *map(" ".join, pairwise(["^", *words, "$"])), " ".join(["^", *words[:2]])]
    for word in set(words):
        if len(word) >= NGRAM_CHARS:
            marked = f"-{word}-"
            wording += [f"~{marked[at : at + NGRAM_CHARS]}" for at in range(len(marked) - NGRAM_CHARS + 1)]
            # The word with its letters sorted, apart from the first, still matches when two letters are swapped.
            wording.append(f"={word[0]}{''.join(sorted(word[1:]))}")
    return form, list(dict.fromkeys(wording))
