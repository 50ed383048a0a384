"""Measures how often the classifier gives real prompts their labelled intent."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean

from workprint.analysis.intents import classify
from workprint.analysis.intents.cues import by_rules
from workprint.analysis.intents.model import INTENTS
from workprint.analysis.intents.parts import parts_of
from workprint.contract.results import Intent
from workprint.evaluation.datasets import ChatTurn, DataSets
from workprint.evaluation.figures import Figure, resampled
from workprint.evaluation.intent_labels import MEASURED_LABELS, labelled_turns

# How often one person's prompts had each label and prediction.
Confusion = Counter[tuple[Intent, Intent]]

# The three whose shares are signals.
MAIN: tuple[Intent, ...] = ("clarification", "solution", "debugging")


def measure(data: DataSets) -> list[Figure]:
    return figures(labelled_turns(data, MEASURED_LABELS)[: data.limit])


def figures(labelled: list[tuple[ChatTurn, Intent]]) -> list[Figure]:
    model, rules = _confusions(labelled, classify), _confusions(labelled, lambda text: by_rules(parts_of(text)))
    counts = Counter(intent for _, intent in labelled)

    def figure(name: str, people: list[Confusion], intents: Sequence[Intent], goal: float | None = None) -> Figure:
        basis = f"{sum(counts[intent] for intent in intents)} prompts"
        return Figure(name, *resampled(people, partial(_macro_f1, intents)), basis, goal, style=".2f")

    return [
        figure("Classifier: macro-F1 over all five intents", model, INTENTS, 0.8),
        figure("Classifier: macro-F1 over clarification, solution and debugging", model, MAIN),
        *(figure(f"Classifier: F1 of {intent}", model, [intent]) for intent in INTENTS),
        figure("Keyword rules: macro-F1 over all five intents", rules, INTENTS),
        figure("Keyword rules: macro-F1 over clarification, solution and debugging", rules, MAIN),
    ]


def _confusions(labelled: list[tuple[ChatTurn, Intent]], predict: Callable[[str], Intent]) -> list[Confusion]:
    by_person: defaultdict[str, Confusion] = defaultdict(Counter)
    for turn, intent in labelled:
        by_person[turn.person][intent, predict(turn.prompt)] += 1
    return list(by_person.values())


def _macro_f1(intents: Sequence[Intent], people: Sequence[Confusion]) -> float:
    """An intent that was neither labelled nor predicted has no F1, and is left out."""
    total: Confusion = Counter()
    for person in people:
        total.update(person)
    mentions = {intent: sum(count * pair.count(intent) for pair, count in total.items()) for intent in intents}
    return fmean([2 * total[intent, intent] / count for intent, count in mentions.items() if count] or [0])
