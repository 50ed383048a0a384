"""Phrases that suggest a prompt's intent. They are features for the classifier, and a baseline to measure it by."""

import re

from workprint.analysis.intents.parts import PromptParts
from workprint.contract.results import Intent

_FAULT = "(?:bugs?|errors?|issues?|problems?|mistakes?|flaws?|wrong)"
# Each starts at the start of a word, in lower case with no accents or apostrophes.
_PHRASES: dict[str, tuple[Intent, str]] = {
    "asks whether it is right": (
        "review",
        rf"(?:any(?:thing)?|see an?|is there an?)(?: \w+)? {_FAULT}|(?:did|have|am) i (?:miss|forg|cover|handl|do)"
        r"|(?:is|does|are) (?:this|that|it|my)(?: \w+){0,2} (?:right|correct|ok|okay|good|fine)\b"
        r"|w(?:ill|ould) (?:this|my)|(?<!why )(?<!how )(?<!what )does (?:this code|my)|are you sure",
    ),
    "asks for a check": (
        "review",
        r"review|revis[ae]|verif|double.check|feedback|critique|audit|(?:check|test) (?:this|my|it|that)\b|look over"
        r"|(?:edge|corner|test) cases?|(?:unit|write|add|more) tests?|uberpruf|провер",
    ),
    "asks for a fix": ("debugging", r"fix\b|debug|repair|correct (?:the|my|this|code)|corrig|arregl|beheb|исправ"),
    "says it fails": (
        "debugging",
        r"err(?:or|eur|ore|o)s?\b(?! handling)|fehler|ошибк|fail|bug|crash|wrong|incorrect|broke|invalid|undefined"
        r"|(?:not|[a-z]+nt) (?:\w+ )?(?:work|run|compil|pass|defined|correct|right)|hangs|tim(?:es|ing) out|unexpected",
    ),
    "is surprised": (
        "debugging",
        r"why (?:\w+ ){1,4}not\b|why [a-z]+nt\b|still\b|(?:it|that) (?:says|gives|keeps)|(?:im|am i|i am|keep) getting"
        r"|(?:but|instead) (?:it|i) (?:got|get|gives|returns|prints|expect)|not what i",
    ),
    "asks to be told": (
        "clarification",
        r"expl(?:ain|ic|iq)|erklar|объясн|understand|why\b|dif+eren|meaning|what (?:does|is|are|do)\b|whats\b|how does"
        r"|walk me|syntax|is there an? (?:\w+ )?(?:function|method|library|built)",
    ),
    "asks for code": (
        "solution",
        r"write|rewrite|implement|generate|solve|refactor|modify|complete|give me|code (?:to|for|that)",
    ),
    "sets a requirement": (
        "solution",
        r"given\b|(?:function|method|program|script) (?:that|which)|i (?:need|want)|instead|without|should\b|must\b"
        r"|make (?:it|this)",
    ),
    "asks how": ("clarification", r"how (?:to|do|can|would|should)|is there|way to"),
    "gives an order": ("solution", r"(?:make|create|add|change|use|build|return|now|do it|update)\b"),
    "names a tool": (
        "clarification",
        r"python|java|typescript|js\b|rust|golang|ruby|php|kotlin|sql|bash|pandas|numpy|react|dataframe|df\b|regex",
    ),
}
_CUES = {name: re.compile(rf"\b(?:{phrases})") for name, (_, phrases) in _PHRASES.items()}
# Fewer words than this, with no cue, are more often a greeting than a search.
MIN_SEARCH_WORDS = 3


def cues_in(parts: PromptParts) -> list[str]:
    return [name for name, cue in _CUES.items() if cue.search(parts.prose)]


def by_rules(parts: PromptParts) -> Intent:
    """The baseline: classifies by the first phrase that matches, without the trained model."""
    if parts.has_report:
        return "debugging"
    if cues := cues_in(parts):
        return _PHRASES[cues[0]][0]
    if parts.has_stub:
        return "solution"
    return "other" if parts.has_code or len(parts.prose.split()) < MIN_SEARCH_WORDS else "clarification"
