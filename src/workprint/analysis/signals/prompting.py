"""Signals about the prompts sent to the AI and the use made of its answers."""

from collections import Counter
from itertools import pairwise
from math import log

from workprint.analysis.facts import SessionFacts
from workprint.analysis.facts.terms import words
from workprint.analysis.signals.evolution import edit_distance
from workprint.analysis.signals.registry import Category, Measurement, count, mean, positions, ratio
from workprint.contract.results import Intent

PROMPTING = Category("AI Prompt Interaction", "ai", "ide", "browser")

# A prompt that shares this much of its words with the one before is another try at the same request.
MIN_REFINEMENT_OVERLAP_SHARE = 1 / 3


@PROMPTING.signal("controlled-only", "prompts")
def total_prompts_sent(facts: SessionFacts) -> Measurement:
    """Prompts sent through the gateway, the editor or the managed browser. One seen by two of them counts once."""
    return count(facts.conversation.turns)


@PROMPTING.signal("controlled-only", "characters")
def avg_prompt_length(facts: SessionFacts) -> Measurement | None:
    """The mean length of a prompt."""
    return mean([len(turn.text) for turn in facts.conversation.turns], positions(facts.conversation.turns))


@PROMPTING.signal("controlled-only", "characters")
def max_prompt_length(facts: SessionFacts) -> Measurement | None:
    """The length of the longest prompt."""
    longest = max(facts.conversation.turns, key=lambda turn: len(turn.text), default=None)
    return None if longest is None else Measurement(len(longest.text), [longest.position])


@PROMPTING.signal("inferred", "share")
def prompt_similarity_to_problem(facts: SessionFacts) -> Measurement | None:
    """The mean overlap of a prompt with the task statement: the words in both, over the words in either."""
    task = set(words(facts.context.problem_statement))
    if not task:
        return None
    return mean([_overlap(set(prompt.words), task) for prompt in facts.prompts], positions(facts.conversation.turns))


@PROMPTING.signal("inferred", "prompts")
def prompt_refinement_count(facts: SessionFacts) -> Measurement | None:
    """Prompts that overlap the one before by a third or more, measured in the same way, without repeating it."""
    refinements = [
        prompt.turn
        for before, prompt in pairwise(facts.prompts)
        if MIN_REFINEMENT_OVERLAP_SHARE <= _overlap(set(before.words), set(prompt.words)) < 1
    ]
    return count(refinements) if facts.prompts else None


@PROMPTING.signal("derived", "share")
def prompt_entropy(facts: SessionFacts) -> Measurement | None:
    """The entropy of the words of all prompts, over the most possible for that many words. 1 if no word recurs."""
    uses = Counter(word for prompt in facts.prompts for word in prompt.words)
    total = uses.total()
    if total < 2:
        return None
    entropy = sum(times / total * log(total / times) for times in uses.values())
    return Measurement(entropy / log(total), positions(facts.conversation.turns))


@PROMPTING.signal("inferred", "share")
def clarification_prompt_ratio(facts: SessionFacts) -> Measurement | None:
    """The share of prompts that want to understand something."""
    return _share_of(facts, "clarification")


@PROMPTING.signal("inferred", "share")
def solution_request_ratio(facts: SessionFacts) -> Measurement | None:
    """The share of prompts that want code written or changed."""
    return _share_of(facts, "solution")


@PROMPTING.signal("inferred", "share")
def debugging_prompt_ratio(facts: SessionFacts) -> Measurement | None:
    """The share of prompts that report a failure."""
    return _share_of(facts, "debugging")


@PROMPTING.signal("controlled-only", "share")
def ai_response_acceptance_rate(facts: SessionFacts) -> Measurement | None:
    """The share of responses from which code reached a file: applied, pasted, retyped or written by an agent."""
    accepted = _distances(facts)
    return ratio(len(accepted), len(facts.conversation.responses), accepted)


@PROMPTING.signal("controlled-only", "characters")
def ai_output_edit_distance(facts: SessionFacts) -> Measurement | None:
    """For each response that code was taken from, the characters that the candidate changed in that code. The mean."""
    distances = _distances(facts)
    return mean(list(distances.values()), distances)


@PROMPTING.signal("controlled-only", "seconds")
def prompt_to_code_latency(facts: SessionFacts) -> Measurement | None:
    """The mean time from a prompt to the next edit, for prompts that an edit followed before the next prompt."""
    edits, turns = facts.replay.edits, facts.conversation.turns
    waits = {}
    for turn, limit in zip(turns, [*positions(turns[1:]), len(facts.timeline.events)], strict=False):
        if (edit := edits.between(turn.position, limit)) is not None:
            waits[turn.position] = facts.seconds_at(edit) - facts.seconds_at(turn.position)
    return mean(list(waits.values()), waits)


def _overlap(first: set[str], second: set[str]) -> float:
    shared = len(first & second)
    return shared and shared / (len(first) + len(second) - shared)


def _share_of(facts: SessionFacts, wanted: Intent) -> Measurement | None:
    turns = facts.conversation.turns
    matching = [turn.position for turn, intent in zip(turns, facts.intents, strict=True) if intent == wanted]
    return ratio(len(matching), len(turns), matching)


def _distances(facts: SessionFacts) -> dict[int, int]:
    """For each accepted response, by position, how much was changed: later in the file, or while accepting it."""
    conversation = facts.conversation
    distances = {
        at: sum(taken_text.reworked for taken_text in taken_texts) for at, taken_texts in conversation.taken.items()
    }
    by_id = {facts.payload(position).response_id: position for position in conversation.responses}
    for accepted in map(facts.payload, facts.timeline.of("ide.ai.accepted")):
        if (position := by_id.get(accepted.response_id)) is not None:
            offered = accepted.accepted_text or ""
            distances[position] = max(
                distances.get(position, 0), edit_distance(offered, accepted.final_text or offered)[0]
            )
    return distances
