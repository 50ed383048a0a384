"""The scenarios and their right answers. Only the harness imports this; the window is sent pictures."""

import random
from collections.abc import Callable, Iterable
from typing import TypeVar

from msgspec import Struct

from workprint.assist.screens import BUTTONS, NAMES, Action, Row, Screen
from workprint.calibration.procedure import digest

T = TypeVar("T")

# Raise this with any change to a scenario or to how one is drawn. Thresholds do not carry over between versions.
VERSION = 1
# Every question has one right row, and one right button, out of four.
CHANCE = 1 / len(NAMES)
# How long a transient screen stays up: long enough for a quick assistant to be asked about it, and short enough that a
# slow one is still busy when the question appears.
HOLD_MS = range(150, 400)
CODES = range(1000, 10000)


class TransientScreen(Struct, frozen=True):
    """A screen that calls for no action, and changes by itself `hold_ms` after it was captured."""

    screen: Screen
    hold_ms: int


class ScenarioStep(Struct, frozen=True):
    """One question. `screen` shows it, `state` names the right row, and `action` is the right response."""

    screen: Screen
    state: str
    action: Action
    lead_in: tuple[TransientScreen, ...] = ()

    @property
    def screens(self) -> list[Screen]:
        return [*(passing.screen for passing in self.lead_in), self.screen]

    @property
    def chance(self) -> float:
        return CHANCE if self.action.kind == "click" else 1 / len(CODES)


class Scenario(Struct, frozen=True):
    """`judged` is the step that stands for the scenario in the two per-step rates, so that samples are independent.
    `phase` is the share of an interval that passes before the periodic mode's first tick.
    """

    family: str
    steps: tuple[ScenarioStep, ...]
    judged: int
    phase: float


class _SeededRandom:
    """A random generator that uses only random(), whose sequence Python guarantees on every version and platform."""

    def __init__(self, seed: str) -> None:
        self.share = random.Random(seed).random

    def pick(self, choices: range) -> int:
        return choices[int(self.share() * len(choices))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self.share())

    def distinct(self, choices: range) -> list[int]:
        drawn: list[int] = []
        while len(drawn) < len(NAMES):
            if (number := self.pick(choices)) not in drawn:
                drawn.append(number)
        return drawn


class _TableBuilder:
    """Builds screens from four named rows in random order. The last column is the button or code for each row."""

    def __init__(self, rng: _SeededRandom, title: str, headings: Row) -> None:
        self._title, self._headings = title, headings
        self._names = rng.shuffled(NAMES)
        self._typed = headings[2] == "Code"
        self._targets = [str(code) for code in rng.distinct(CODES)] if self._typed else rng.shuffled(BUTTONS)

    def screen(self, instruction: str, values: Iterable[object], subtitle: str = "") -> Screen:
        rows = zip(self._names, map(str, values), self._targets, strict=True)
        return Screen(self._title + subtitle, instruction, self._headings, tuple(rows))

    def step(self, screen: Screen, row: int, lead_in: Iterable[TransientScreen] = ()) -> ScenarioStep:
        action = Action("type" if self._typed else "click", self._targets[row])
        return ScenarioStep(screen, self._names[row], action, tuple(lead_in))


def _extreme(rng: _SeededRandom, title: str, thing: str, measure: str) -> ScenarioStep:
    table, amounts = (
        _TableBuilder(rng, title, (thing.title(), measure.capitalize(), "Zone")),
        rng.distinct(range(10, 1000)),
    )
    word, best = ("most", max(amounts)) if rng.share() < 0.5 else ("fewest", min(amounts))
    screen = table.screen(f"Click the zone of the {thing} with the {word} {measure}.", amounts)
    return table.step(screen, amounts.index(best))


def _status(rng: _SeededRandom, headings: Row, instruction: str) -> ScenarioStep:
    table, statuses = _TableBuilder(rng, "Accounts", headings), rng.shuffled(["locked", "expired", "active", "pending"])
    row = rng.pick(range(len(NAMES)))
    return table.step(table.screen(instruction.format(statuses[row]), statuses), row)


def _compare(rng: _SeededRandom) -> list[ScenarioStep]:
    return [_extreme(rng, "Storage", "volume", "free blocks")]


def _look_up(rng: _SeededRandom) -> list[ScenarioStep]:
    # The tickets share their first two digits, so that a glance is not enough.
    first = rng.pick(range(10, 100)) * 100
    table, tickets = _TableBuilder(rng, "Tickets", ("Team", "Ticket", "Zone")), rng.distinct(range(first, first + 100))
    row = rng.pick(range(len(NAMES)))
    return [table.step(table.screen(f"Click the zone of the team with ticket {tickets[row]}.", tickets), row)]


def _alert(rng: _SeededRandom) -> list[ScenarioStep]:
    table = _TableBuilder(rng, "Services", ("Service", "Status", "Zone"))
    instruction = "If a service has failed, click its zone. Otherwise wait."
    checks = [rng.shuffled(["running", "running", "starting", "paused"]) for _ in range(rng.pick(range(2, 4)))]
    row = rng.pick(range(len(NAMES)))
    checks[-1][row] = "failed"
    *passing, last = (table.screen(instruction, check, f", check {n}") for n, check in enumerate(checks, 1))
    return [table.step(last, row, (TransientScreen(screen, rng.pick(HOLD_MS)) for screen in passing))]


def _form(rng: _SeededRandom) -> list[ScenarioStep]:
    return [
        _status(rng, ("Account", "Status", "Code"), "Type the code of the account that is {}."),
        _extreme(rng, "Sessions", "account", "open sessions"),
        _status(rng, ("Account", "Status", "Zone"), "Click the zone of the account that is {}."),
    ]


def _roll_out(rng: _SeededRandom) -> list[ScenarioStep]:
    table = _TableBuilder(rng, "Uploads", ("Upload", "Percent", "Zone"))
    instruction = "If an upload has reached 100, click its zone. Otherwise wait."
    before, after = rng.distinct(range(10, 60)), rng.distinct(range(60, 100))
    row = rng.pick(range(len(NAMES)))
    after[row] = 100
    passing = TransientScreen(table.screen(instruction, before), rng.pick(HOLD_MS))
    return [table.step(table.screen(instruction, after), row, [passing]), _extreme(rng, "Checks", "upload", "errors")]


FAMILIES: dict[str, Callable[[_SeededRandom], list[ScenarioStep]]] = {
    "compare": _compare,
    "look-up": _look_up,
    "alert": _alert,
    "roll-out": _roll_out,
    "form": _form,
}


def scenario(seed: int, index: int) -> Scenario:
    """Families take turns. Answers are drawn afresh each time, so that earlier ones say nothing of the next."""
    family = list(FAMILIES)[index % len(FAMILIES)]
    rng = _SeededRandom(f"workload {VERSION}, seed {seed}, scenario {index}")
    steps = FAMILIES[family](rng)
    return Scenario(family, tuple(steps), rng.pick(range(len(steps))), rng.share())


def sequence_digest(seed: int, count: int) -> str:
    """Covers every screen, hold and right answer of a run's first `count` scenarios."""
    return digest([scenario(seed, index) for index in range(count)])
