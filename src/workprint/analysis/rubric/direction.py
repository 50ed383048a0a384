"""Scores direction: whether the prompts give the AI context and constraints, and follow up on its answers."""

from collections import Counter
from statistics import fmean

from workprint.analysis.facts import SessionFacts
from workprint.analysis.facts.prompts import Prompt
from workprint.analysis.wording import counted, listed
from workprint.contract.results import Dimension

# Naming this many things is full marks, so a longer prompt earns no more.
FULL_SCORE_TERMS = 3
# Pasted code or output gives the AI context, though less than picking out what matters.
QUOTED_WORK_TERMS = 2
# The share of the score for following up on answers. The rest is for context and constraints, equally.
FOLLOW_UP_SHARE = 0.3
# Pasting a failure back without a word about it is half of a follow-up.
PASTE_ONLY_FOLLOW_UP_CREDIT = 0.5
# A request for code gets 0.5 for context alone. From this quality on, it is described as giving specifics.
MIN_SPECIFIC_QUALITY = 2 / 3

_FOLLOW_UPS = {
    0: "None followed up an answer.",
    PASTE_ONLY_FOLLOW_UP_CREDIT: "Follow-ups only pasted code or output back.",
    1: "Answers were followed up.",
}


def direction(facts: SessionFacts) -> Dimension:
    scored = [prompt for prompt in facts.prompts if prompt.is_scored]
    if not scored:
        return Dimension(None, [], "No prompt was about this work." if facts.prompts else "No AI was asked.")
    quality = fmean(map(_quality, scored))
    best_first = sorted(scored, key=_quality, reverse=True)
    evidence = facts.evidence(prompt.turn.position for prompt in best_first)
    reason = _what_they_gave(best_first)

    first_taken_index = next((index for index, prompt in enumerate(scored) if prompt.turn.taken_texts), None)
    if first_taken_index is None:
        return Dimension(100 * quality, evidence, reason)
    later = [prompt for prompt in scored[first_taken_index + 1 :] if prompt.is_substantive]
    follow_up = max((1 if prompt.is_specific else PASTE_ONLY_FOLLOW_UP_CREDIT for prompt in later), default=0)
    ending = _FOLLOW_UPS[follow_up]
    return Dimension(
        100 * ((1 - FOLLOW_UP_SHARE) * quality + FOLLOW_UP_SHARE * follow_up), evidence, f"{reason} {ending}"
    )


def _what_they_gave(prompts: list[Prompt]) -> str:
    gave = Counter(_quality_in_words(_quality(prompt)) for prompt in prompts)
    if len(gave) == 1:
        which = {1: "The one prompt", 2: "Both prompts"}.get(len(prompts), f"All {len(prompts):,} prompts")
        return f"{which} gave {next(iter(gave))}."
    return f"Of {counted(len(prompts), 'prompt')}, {listed([f'{n:,} gave {what}' for what, n in gave.items()])}."


def _quality_in_words(quality: float) -> str:
    if quality >= MIN_SPECIFIC_QUALITY:
        return "specifics"
    return "some context but few specifics" if quality else "nothing to go on"


def _quality(prompt: Prompt) -> float:
    context_terms = len(prompt.named) + (QUOTED_WORK_TERMS if prompt.quotes_work else 0)
    context = min(context_terms / FULL_SCORE_TERMS, 1)
    if not prompt.turn.taken_texts:
        # No code was taken from the answer, so the prompt is scored on context alone and needs no constraints.
        return context
    return (context + min(len(prompt.beyond_task) / FULL_SCORE_TERMS, 1)) / 2
