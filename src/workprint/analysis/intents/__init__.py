"""What a prompt asks of the AI."""

import re

from workprint.contract.results import Intent

# A prompt says what it wants at its start or its end; between them is pasted material.
_EDGE_CHARS = 1000

# The first rule that matches decides.
_RULES: list[tuple[Intent, re.Pattern[str]]] = [
    ("debugging", re.compile(r"traceback|\w*error\b|\bfail|\bbug|\bdebug|\bcrash|\bwrong\b|(not|n'?t) work")),
    (
        "review",
        re.compile(r"\breview|\bcheck\b|\bverify|edge cases?|\bdid i miss|\bis (this|it|my \w+) (right|correct)"),
    ),
    ("clarification", re.compile(r"\bexplain|\bwhy\b|\bwhat (is|are|does|do)\b|\bhow does|\bdifference|\bunderstand")),
    ("solution", re.compile(r"\b(write|implement|create|make|add|change|give|solve|generate|refactor|use|fix|how)\b")),
]


def classify(prompt_text: str) -> Intent:
    text = f"{prompt_text[:_EDGE_CHARS]} {prompt_text[_EDGE_CHARS:][-_EDGE_CHARS:]}".lower()
    return next((intent for intent, rule in _RULES if rule.search(text)), "other")
