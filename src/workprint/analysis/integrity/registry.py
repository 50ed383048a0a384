"""A flag is one small function: its name is the flag's name, and its docstring says when it is raised."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from workprint.analysis.facts import SessionFacts
from workprint.contract.results import Verdict


class RaisedFlag(NamedTuple):
    sentence: str
    # Event ids.
    evidence: Iterable[str] = ()


Check = Callable[[SessionFacts], RaisedFlag | None]


class FlagRegistry:
    def __init__(self) -> None:
        self.checks: list[tuple[Check, Verdict]] = []

    def flag(self, verdict: Verdict) -> Callable[[Check], Check]:
        def register(check: Check) -> Check:
            self.checks.append((check, verdict))
            return check

        return register
