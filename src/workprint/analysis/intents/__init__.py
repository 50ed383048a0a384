"""Classifies a prompt by what it asks of the AI: a solution, debugging, clarification, a review or something else."""

from workprint.analysis.intents.features import features
from workprint.analysis.intents.model import INTENTS, load_model, scores
from workprint.contract.results import Intent


def classify(prompt_text: str) -> Intent:
    scored = scores(load_model().weights, *features(prompt_text))
    return INTENTS[scored.index(max(scored))]
