"""A linear classifier, whose weights are whole numbers in a JSON file."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Literal, get_args

import msgspec
from msgspec import Struct

from workprint.contract.results import Intent

INTENTS: tuple[Intent, ...] = get_args(Intent)
WEIGHTS_FILE = files("workprint.analysis.intents") / "weights.json"


class Model(Struct):
    format: Literal[1]
    # The digest of the features and labels that it was trained on.
    trained_on: str
    # Each feature's weight for each intent, in the order of INTENTS.
    weights: dict[str, tuple[int, ...]]


@cache
def load_model() -> Model:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Model)


def wording_share(wording: list[str]) -> float:
    """The weight of each wording feature, against 1 for a form feature. It falls as the prompt gets longer."""
    return float(4 / (len(wording) + 4) ** 0.5)


def scores(weights: Mapping[str, Sequence[float]], form: list[str], wording: list[str]) -> list[float]:
    def summed(names: list[str]) -> Iterator[float]:
        return map(sum, zip([0] * len(INTENTS), *filter(None, map(weights.get, names)), strict=True))

    share = wording_share(wording)
    return [whole + share * part for whole, part in zip(summed(form), summed(wording), strict=True)]
