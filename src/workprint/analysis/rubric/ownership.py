"""Scores ownership: the share of the final code that the candidate wrote, corrected or asked about.

A "taken" line is one that came from an AI or from outside. A "position" is an event's index in the timeline, and an
"index" is a line's place in `facts.lines`.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from workprint.analysis.facts import SessionFacts
from workprint.analysis.facts.lines import Line
from workprint.analysis.facts.terms import terms, words
from workprint.analysis.wording import counted
from workprint.contract.results import Dimension

# The credit for a taken line, against 1 for a typed one, if the candidate corrected a line near it, asked about it, or
# asked the AI to fix it.
CORRECTED_NEARBY_CREDIT = 0.8
ASKED_ABOUT_CREDIT = 0.7
ASKED_FOR_FIX_CREDIT = 0.5
# How many lines on each side share the credit. A correction takes reading its neighbours; a question covers a function.
CORRECTION_RADIUS_LINES = 2
QUESTION_RADIUS_LINES = 7
# A term on more lines than this does not point at any of them.
MAX_LINES_PER_TERM = 200


class Engagement(NamedTuple):
    """A correction or a prompt that earns the candidate partial credit for a taken line."""

    credit: float
    # The index in the timeline of the correction or the prompt.
    position: int


def ownership(facts: SessionFacts, engaged: dict[int, Engagement]) -> Dimension:
    lines = facts.lines
    own = [line for line in lines if line.own]
    earned = sum(line.weight for line in own) + sum(lines[index].weight * act.credit for index, act in engaged.items())
    untouched = [line for index, line in enumerate(lines) if not line.own and index not in engaged]
    # Cite up to four corrections or prompts, the first untouched line, and up to four evenly spaced own lines.
    engaged_positions = list(dict.fromkeys(act.position for act in engaged.values()))
    cited_lines = untouched[:1] + own[:: len(own) // 4 + 1]
    evidence = engaged_positions[:4] + [line.last_position for line in cited_lines]

    reason = f"The candidate wrote or corrected {len(own):,} of {counted(len(lines), 'added line')}."
    if taken := len(lines) - len(own):
        which = f"the other {taken:,}" if own else "them"
        if 0 < len(engaged) < taken:
            which = f"{len(engaged):,} of {which}"
        did = "asked about, or made changes near," if engaged else "neither changed nor asked about"
        reason += f" They {did} {which}."
    return Dimension(100 * earned / (sum(line.weight for line in lines) or 1), facts.evidence(evidence), reason)


def engagement(facts: SessionFacts) -> dict[int, Engagement]:
    """The taken lines that earn partial credit for being near a correction or the subject of a prompt, by index.

    A corrected line is not among them: it is the candidate's own, and earns full credit.
    """
    lines = facts.lines
    engaged: dict[int, Engagement] = {}
    for centre, radius, act in (*_corrections(lines), *_questions(facts)):
        for index in range(max(centre - radius, 0), min(centre + radius + 1, len(lines))):
            if not lines[index].own and lines[index].path == lines[centre].path:
                engaged[index] = max(engaged.get(index, act), act)
    return engaged


def _corrections(lines: list[Line]) -> Iterator[tuple[int, int, Engagement]]:
    """Yields (line index, radius, engagement) for each taken line that was corrected, or line typed into taken code."""
    if all(line.taken is None for line in lines):
        return
    for index, line in enumerate(lines):
        neighbours = (other.taken for other in lines[max(index - 1, 0) : index + 2] if other.path == line.path)
        # `reworked` is about a whole insertion, which was edited somewhere. `corrected` is about this one line.
        is_typed_into_taken = line.own and any(
            taken and taken.reworked and taken.last_position < line.last_position for taken in neighbours
        )
        if line.corrected or is_typed_into_taken:
            yield index, CORRECTION_RADIUS_LINES, Engagement(CORRECTED_NEARBY_CREDIT, line.last_position)


def _questions(facts: SessionFacts) -> Iterator[tuple[int, int, Engagement]]:
    """Yields (line index, radius, engagement) for each prompt about taken code, at the line that it best matches."""
    first_taken = min((taken_text.position for taken_text in facts.replay.taken_texts), default=None)
    prompts = [
        prompt
        for prompt in facts.prompts
        if first_taken is not None
        and prompt.turn.position > first_taken
        and prompt.is_substantive
        and prompt.is_specific
    ]
    if not prompts:
        return
    by_term = defaultdict(list)
    for index, line in enumerate(facts.lines):
        if line.taken:
            for term in terms(words(" ".join(line.names))):
                by_term[term].append(index)

    for prompt in prompts:
        asked_at = prompt.turn.position
        # A prompt that brought new code earns credit only if it followed a failure, and so asked for a fix.
        if prompt.turn.taken_texts and not _is_failing(facts, asked_at):
            continue
        until = max((taken_text.last_position for taken_text in prompt.turn.taken_texts), default=asked_at)
        closeness: Counter[int] = Counter()
        for term in sorted(prompt.about):
            if len(by_term[term]) > MAX_LINES_PER_TERM:
                continue
            for index in by_term[term]:
                taken = facts.lines[index].taken
                if taken and taken.position <= until:
                    # The fewer lines a term is on, the more surely it points at this one.
                    closeness[index] += MAX_LINES_PER_TERM // len(by_term[term])
        if closeness:
            act = Engagement(ASKED_FOR_FIX_CREDIT if prompt.turn.taken_texts else ASKED_ABOUT_CREDIT, asked_at)
            yield closeness.most_common(1)[0][0], QUESTION_RADIUS_LINES, act


def _is_failing(facts: SessionFacts, position: int) -> bool:
    earlier_runs = bisect_left(facts.own_runs, position, key=lambda run: run.position)
    if earlier_runs and not facts.own_runs[earlier_runs - 1].counts_as_passed:
        return True
    # If runs may have gone unseen, assume in the candidate's favour that there was a failure to fix.
    return facts.may_have_run_unseen(position)
