"""The sample sessions: the built-in replay fixture, and one for each archetype."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from workprint.contract.results import Archetype
from workprint.synthetic.builder import START, Json, SessionBuilder
from workprint.synthetic.scripts import by_hand, with_ai
from workprint.synthetic.task import STARTER, TASK_PROMPT

__all__ = ["STARTER", "TASK_PROMPT", "Sample", "demo_sessions", "fixture"]

MANIFEST_ID = "manifest-python-cli"


@dataclass(frozen=True)
class Sample:
    candidate_id: str
    script: Callable[[SessionBuilder], None]
    # What the script sets out to show. The result comes from the events alone.
    archetype: Archetype | None = None
    manifest_id: str = MANIFEST_ID
    task: str = TASK_PROMPT
    files: Mapping[str, str] = field(default_factory=STARTER.copy)

    def build(
        self,
        session_id: str = "sample",
        start: datetime = START,
        builder: Callable[..., SessionBuilder] = SessionBuilder,
    ) -> SessionBuilder:
        session = builder(
            session_id,
            start,
            files=self.files,
            streams=("desktop", "ide", "browser"),
            seconds_per_key=0.3,
            problem_statement=self.task,
            kind="synthetic",
        )
        self.script(session)
        return session.ends()

    def events(self, session_id: str, start: datetime) -> list[Json]:
        return self.build(session_id, start).events()

    @property
    def seconds(self) -> float:
        return self.build().elapsed_ms / 1000


_COLLABORATOR = Sample("Sample D", with_ai.structured_collaborator, "Structured Collaborator")


def demo_sessions() -> list[Sample]:
    return [
        Sample("Sample A", by_hand.iterative_debugger, "Iterative Debugger"),
        Sample("Sample B", with_ai.prompt_engineer_solver, "Prompt Engineer Solver"),
        Sample("Sample C", with_ai.blind_copier, "Blind Copier"),
        _COLLABORATOR,
        Sample("Sample E", by_hand.independent_solver, "Independent Solver"),
        Sample("Sample F", with_ai.ai_dependent_constructor, "AI-Dependent Constructor"),
        Sample("Sample G", by_hand.exploratory_learner, "Exploratory Learner"),
    ]


def fixture(session_id: str, start: datetime) -> list[Json]:
    """A clean session with desktop, ide and browser streams."""
    return _COLLABORATOR.events(session_id, start)
