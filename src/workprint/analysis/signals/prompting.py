"""What was asked of the AI, and what became of its answers."""

from collections import Counter
from itertools import pairwise
from math import log

from workprint.analysis.signals.evolution import edit_distance
from workprint.analysis.signals.registry import Category, Reading, count, mean, positions, ratio
from workprint.analysis.work import Work
from workprint.analysis.work.terms import words
from workprint.contract.results import Intent

PROMPTING = Category("AI Prompt Interaction", "ai", "ide", "browser")

# A prompt that shares this much of its words with the one before is another try at the same request.
REFINEMENT_OVERLAP = 1 / 3


@PROMPTING.signal("controlled-only", "prompts")
def total_prompts_sent(work: Work) -> Reading:
    """Prompts sent through the gateway, the editor or the managed browser. One seen by two of them counts once."""
    return count(work.conversation.turns)


@PROMPTING.signal("controlled-only", "characters")
def avg_prompt_length(work: Work) -> Reading | None:
    """The mean length of a prompt."""
    return mean([len(turn.text) for turn in work.conversation.turns], positions(work.conversation.turns))


@PROMPTING.signal("controlled-only", "characters")
def max_prompt_length(work: Work) -> Reading | None:
    """The length of the longest prompt."""
    longest = max(work.conversation.turns, key=lambda turn: len(turn.text), default=None)
    return None if longest is None else Reading(len(longest.text), [longest.position])


@PROMPTING.signal("inferred", "share")
def prompt_similarity_to_problem(work: Work) -> Reading | None:
    """The mean overlap of a prompt with the task statement: the words in both, over the words in either."""
    task = set(words(work.context.problem_statement))
    if not task:
        return None
    return mean([_overlap(set(prompt.words), task) for prompt in work.prompts], positions(work.conversation.turns))


@PROMPTING.signal("inferred", "prompts")
def prompt_refinement_count(work: Work) -> Reading | None:
    """Prompts that overlap the one before by a third or more, measured in the same way, without repeating it."""
    refinements = [
        prompt.turn
        for before, prompt in pairwise(work.prompts)
        if REFINEMENT_OVERLAP <= _overlap(set(before.words), set(prompt.words)) < 1
    ]
    return count(refinements) if work.prompts else None


@PROMPTING.signal("derived", "share")
def prompt_entropy(work: Work) -> Reading | None:
    """The entropy of the words of all prompts, over the most possible for that many words. 1 if no word recurs."""
    uses = Counter(word for prompt in work.prompts for word in prompt.words)
    total = uses.total()
    if total < 2:
        return None
    entropy = sum(times / total * log(total / times) for times in uses.values())
    return Reading(entropy / log(total), positions(work.conversation.turns))


@PROMPTING.signal("inferred", "share")
def clarification_prompt_ratio(work: Work) -> Reading | None:
    """The share of prompts that want to understand something."""
    return _share_of(work, "clarification")


@PROMPTING.signal("inferred", "share")
def solution_request_ratio(work: Work) -> Reading | None:
    """The share of prompts that want code written or changed."""
    return _share_of(work, "solution")


@PROMPTING.signal("inferred", "share")
def debugging_prompt_ratio(work: Work) -> Reading | None:
    """The share of prompts that report a failure."""
    return _share_of(work, "debugging")


@PROMPTING.signal("controlled-only", "share")
def ai_response_acceptance_rate(work: Work) -> Reading | None:
    """The share of responses from which code reached a file: applied, pasted, retyped or written by an agent."""
    accepted = _distances(work)
    return ratio(len(accepted), len(work.conversation.responses), accepted)


@PROMPTING.signal("controlled-only", "characters")
def ai_output_edit_distance(work: Work) -> Reading | None:
    """For each response that code was taken from, the characters that the candidate changed in that code. The mean."""
    distances = _distances(work)
    return mean(list(distances.values()), distances)


@PROMPTING.signal("controlled-only", "seconds")
def prompt_to_code_latency(work: Work) -> Reading | None:
    """The mean time from a prompt to the next edit, for prompts that an edit followed before the next prompt."""
    edits, turns = work.replay.edits, work.conversation.turns
    waits = {}
    for turn, limit in zip(turns, [*positions(turns[1:]), len(work.timeline.events)], strict=False):
        if (edit := edits.between(turn.position, limit)) is not None:
            waits[turn.position] = work.seconds_at(edit) - work.seconds_at(turn.position)
    return mean(list(waits.values()), waits)


def _overlap(first: set[str], second: set[str]) -> float:
    shared = len(first & second)
    return shared and shared / (len(first) + len(second) - shared)


def _share_of(work: Work, wanted: Intent) -> Reading | None:
    turns = work.conversation.turns
    matching = [turn.position for turn, intent in zip(turns, work.intents, strict=True) if intent == wanted]
    return ratio(len(matching), len(turns), matching)


def _distances(work: Work) -> dict[int, int]:
    """For each accepted response, by position, how much was changed: later in the file, or while accepting it."""
    conversation = work.conversation
    distances = {at: sum(intake.reworked for intake in intakes) for at, intakes in conversation.taken.items()}
    by_id = {work.payload(position).response_id: position for position in conversation.responses}
    for accepted in map(work.payload, work.timeline.of("ide.ai.accepted")):
        if (position := by_id.get(accepted.response_id)) is not None:
            offered = accepted.accepted_text or ""
            distances[position] = max(
                distances.get(position, 0), edit_distance(offered, accepted.final_text or offered)[0]
            )
    return distances
