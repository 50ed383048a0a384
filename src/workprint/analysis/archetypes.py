"""Which way of working a session is most like.

Five questions form a tree. Each is answered by a degree from 0 to 1, so a session that sits between two answers is
shared between their archetypes and gets a low confidence.
"""

from typing import get_args

from workprint.analysis.facts import SessionFacts
from workprint.analysis.rubric import Assessment
from workprint.contract.results import Archetype

ARCHETYPES: tuple[Archetype, ...] = get_args(Archetype)

# Each range gives the value at which the answer to a question is 0 (no), and the value at which it is 1 (yes).
# The share of the added code that came from an AI or from outside.
TAKEN_SHARE_RANGE = (0.1, 0.4)
# Runs that failed, each on changed code. One or two are part of any work.
FAILED_RUNS_RANGE = (1.5, 4)
# Questions to the AI, and half a point for each search or page.
QUESTIONS_RANGE = (1.5, 4)
# The share of the added code that the candidate wrote, corrected or asked about.
ENGAGED_SHARE_RANGE = (0.2, 0.5)
# The scores for verification and direction.
VERIFICATION_SCORE_RANGE = (10, 40)
DIRECTION_SCORE_RANGE = (40, 70)
# The names and keywords in the added code: from two lines to about twenty.
CODE_WEIGHT_RANGE = (8, 80)
# The number of runs, prompts and saves. Code alone does not show how someone works.
ACTION_COUNT_RANGE = (0, 5)
# This share of the probability is always spread evenly over the seven archetypes, so confidence is never 1.
MIN_UNCERTAINTY_SHARE = 0.04


def probabilities(facts: SessionFacts, assessment: Assessment) -> dict[Archetype, float]:
    """Seven shares that add up to 1. The largest is the confidence."""
    lines, dimensions = facts.lines, assessment.dimensions
    code = sum(line.weight for line in lines)
    own = sum(line.weight for line in lines if line.own)
    taken = sum(line.weight for line in lines if line.taken)
    questions = sum(prompt.is_substantive and not prompt.turn.taken_texts for prompt in facts.prompts)
    lookups = {
        facts.payload(at).query or facts.payload(at).url
        for at in facts.timeline.of("browser.search", "browser.navigation")
    }

    took = _degree(taken / (code or 1), TAKEN_SHARE_RANGE)
    failing = _degree(sum(len(episode.failures) for episode in assessment.episodes), FAILED_RUNS_RANGE)
    explored = _degree(questions + len(lookups) / 2, QUESTIONS_RANGE)
    engaged = _degree(
        (own + sum(lines[index].weight for index in assessment.engaged)) / (code or 1), ENGAGED_SHARE_RANGE
    )
    # Where runs could not be seen, no archetype may say that the code was not run.
    is_unmeasured = dimensions.verification.score is None and facts.unseen_runs is not None
    checked = 1 if is_unmeasured else _degree(dimensions.verification.score or 0, VERIFICATION_SCORE_RANGE)
    steered = _degree(dimensions.direction.score or 0, DIRECTION_SCORE_RANGE)

    shares: dict[Archetype, float] = {
        "Independent Solver": (1 - took) * (1 - failing) * (1 - explored),
        "Structured Collaborator": took * engaged * checked,
        "Prompt Engineer Solver": took * (1 - engaged) * checked * steered,
        "Iterative Debugger": (1 - took) * failing,
        "AI-Dependent Constructor": took * (1 - engaged) * checked * (1 - steered),
        "Blind Copier": took * (1 - engaged) * (1 - checked),
        "Exploratory Learner": (1 - took) * (1 - failing) * explored + took * engaged * (1 - checked),
    }
    actions = len(facts.runs_after_edits) + len(facts.revisions) + sum(prompt.is_scored for prompt in facts.prompts)
    # `trust` never falls to 0, so that a session with little evidence still has a most likely archetype.
    trust = max(
        _degree(code, CODE_WEIGHT_RANGE) ** 0.5
        * _degree(actions, ACTION_COUNT_RANGE) ** 0.5
        * (1 - MIN_UNCERTAINTY_SHARE),
        MIN_UNCERTAINTY_SHARE,
    )
    return {name: trust * shares[name] + (1 - trust) / len(ARCHETYPES) for name in ARCHETYPES}


def _degree(value: float, limits: tuple[float, float]) -> float:
    start, full = limits
    return min(max((value - start) / (full - start), 0.0), 1.0)
