"""A signal is one small function: its name is the signal's name, and its docstring the signal's definition."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from inspect import getdoc
from typing import Literal, NamedTuple, Protocol

from workprint.analysis.facts import SessionFacts
from workprint.contract.events import Source

# direct: counted. derived: calculated. inferred: rests on a judgement. controlled-only: seen only in recorded tools.
Classification = Literal["direct", "derived", "inferred", "controlled-only"]


class Measurement(NamedTuple):
    """A signal's value. `evidence` has event positions, the most relevant first. `partial` marks an estimate."""

    value: float
    evidence: Iterable[int] = ()
    partial: bool = False


Measure = Callable[[SessionFacts], Measurement | None]


@dataclass(frozen=True)
class SignalDefinition:
    name: str
    category: str
    classification: Classification
    unit: str
    # The signal is null unless one of these streams was recorded.
    sources: tuple[Source, ...]
    description: str
    measure: Measure


class Category:
    def __init__(self, name: str, *sources: Source) -> None:
        self.name = name
        self.sources = sources
        self.definitions: list[SignalDefinition] = []

    def signal(self, classification: Classification, unit: str, *sources: Source) -> Callable[[Measure], Measure]:
        def register(measure: Measure) -> Measure:
            self.definitions.append(
                SignalDefinition(
                    measure.__name__,
                    self.name,
                    classification,
                    unit,
                    sources or self.sources,
                    described(measure),
                    measure,
                )
            )
            return measure

        return register


def described(function: Callable[..., object]) -> str:
    return " ".join((getdoc(function) or "").split())


class _HasPosition(Protocol):
    @property
    def position(self) -> int: ...


def positions(things: Iterable[_HasPosition]) -> Iterable[int]:
    return (thing.position for thing in things)


def count(things: Sequence[_HasPosition]) -> Measurement:
    return Measurement(len(things), positions(things))


def count_of_runs(facts: SessionFacts, runs: Sequence[_HasPosition]) -> Measurement | None:
    """Where runs may have gone unseen, a count is only a lower bound, and 0 says nothing."""
    if facts.unseen_runs and not runs:
        return None
    return Measurement(len(runs), positions(runs), partial=facts.unseen_runs is not None)


def ratio(part: float, whole: float, evidence: Iterable[int] = ()) -> Measurement | None:
    return Measurement(part / whole, evidence) if whole else None


def mean(values: Sequence[float], evidence: Iterable[int] = ()) -> Measurement | None:
    return ratio(sum(values), len(values), evidence)
