"""Model-written labels for RealHumanEval's prompts. They hold each prompt's row and fingerprint, and not its text."""

import csv
import hashlib
import re
from pathlib import Path

import msgspec
from msgspec import Struct

from workprint.contract.errors import BadInput
from workprint.contract.results import Intent
from workprint.evaluation.datasets import ChatTurn, DataSets

MEASURED_LABELS = Path(__file__).with_name("intent-labels.csv")


class Label(Struct):
    row: int
    fingerprint: str
    intent: Intent


def fingerprint(prompt: str) -> str:
    """The same whatever the prompt's case, spacing and punctuation."""
    return hashlib.sha256(re.sub(r"\W", "", prompt.lower()).encode()).hexdigest()[:12]


def read_labels(path: Path) -> list[Label]:
    return msgspec.convert(list(csv.DictReader(path.read_text("utf-8").splitlines())), list[Label], strict=False)


def labelled_turns(data: DataSets, path: Path) -> list[tuple[ChatTurn, Intent]]:
    labels = read_labels(path)
    for label in labels:
        if label.row >= len(data.turns) or fingerprint(data.turns[label.row].prompt) != label.fingerprint:
            raise BadInput(
                f"Row {label.row} of RealHumanEval's chat data is not the one that was labelled. Fetch it again."
            )
    return [(data.turns[label.row], label.intent) for label in labels]
