"""Multinomial logistic regression, by stochastic gradient descent with dropout."""

import math
import random
from collections import Counter
from collections.abc import Iterable

from workprint.analysis.intents.features import features
from workprint.analysis.intents.model import INTENTS, Model, scores, wording_share
from workprint.calibration.procedure import digest
from workprint.contract.results import Intent

Row = tuple[list[str], list[str], Intent]

EPOCHS = 5
FIRST_STEP = 0.08
# Hiding features at random keeps any one word from deciding, which helps with wording that no example has.
DROPOUT = 0.3
# A feature seen less often comes from one random slip.
LEAST_USES = 3
# Real prompts ask for a review about a third as often as the examples do. This is that ratio's logarithm.
RARER = {"review": -1.1}
# Weights are stored in hundredths, and a feature with none this large is left out.
SCALE, LEAST_WEIGHT = 100, 4


def rows_of(prompts: Iterable[tuple[str, Intent]]) -> list[Row]:
    rows = [(*features(text), intent) for text, intent in prompts]
    return [(form, sorted(wording), intent) for form, wording, intent in rows]


def fit(rows: list[Row]) -> Model:
    uses = Counter(name for form, wording, _ in rows for name in form + wording)
    weights = {name: [0.0] * len(INTENTS) for name, count in uses.items() if count >= LEAST_USES}
    chance = random.Random(0)
    for epoch in range(EPOCHS):
        for form, wording, intent in chance.sample(rows, len(rows)):
            shown = [name for name in wording if chance.random() > DROPOUT]
            _learn(weights, form, shown, intent, FIRST_STEP / (1 + epoch))
    weights["<any>"] = [weight + RARER.get(each, 0) for each, weight in zip(INTENTS, weights["<any>"], strict=True)]
    whole = {name: tuple(round(SCALE * weight) for weight in weights[name]) for name in sorted(weights)}
    return Model(1, digest(rows), {name: row for name, row in whole.items() if max(map(abs, row)) >= LEAST_WEIGHT})


def _learn(weights: dict[str, list[float]], form: list[str], wording: list[str], intent: Intent, step: float) -> None:
    scored = scores(weights, form, wording)
    odds = [math.exp(score - max(scored)) for score in scored]
    errors = [(each == intent) - odd / sum(odds) for each, odd in zip(INTENTS, odds, strict=True)]
    for names, share in ((form, 1.0), (wording, wording_share(wording))):
        moves = [step * share * error for error in errors]
        for name in names:
            if name in weights:
                weights[name] = [weight + move for weight, move in zip(weights[name], moves, strict=True)]
