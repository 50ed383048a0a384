"""What analysis says about a session."""

from typing import Literal

from msgspec import Struct

from workprint.contract.events import Source

Origin = Literal["starter", "typed", "ai", "external", "tool"]
Via = Literal["applied", "pasted", "retyped", "agent"]
Verdict = Literal["clean", "review", "invalid"]
Band = Literal["high", "medium", "low"]
Recommendation = Literal["auto-advance", "human-review", "invalid-session"]
Completeness = Literal["complete", "partial", "missing"]
Intent = Literal["clarification", "solution", "debugging", "review", "other"]
Archetype = Literal[
    "Independent Solver",
    "Structured Collaborator",
    "Prompt Engineer Solver",
    "Iterative Debugger",
    "AI-Dependent Constructor",
    "Blind Copier",
    "Exploratory Learner",
]


class Span(Struct, gc=False):
    """A run of the final text with one origin, in UTF-16 units."""

    start: int
    end: int
    origin: Origin
    via: Via | None = None
    response_id: str | None = None
    # Matched to a response by structure alone.
    probable: bool = False


class FileResult(Struct):
    sha256: str | None
    replay: Literal["exact", "drifted", "unavailable"]
    chars_by_origin: dict[Origin, int]
    spans: list[Span]


class Finding(Struct):
    """One raised flag: the fact in a sentence, and the events that show it."""

    flag: str
    verdict: Verdict
    fact: str
    evidence: list[str]


class Integrity(Struct):
    verdict: Verdict
    flags: list[str]
    required_streams_present: list[Source]
    missing_streams: list[Source]
    notes: list[str]
    findings: list[Finding]
    unsupported_sites: list[str] = []
    # Which numbers of which stream are missing or were sent twice.
    sequence_hints: list[str] = []


class Signal(Struct):
    name: str
    category: str
    classification: str
    value: float | None
    completeness: Completeness
    provenance: list[Source]
    description: str
    unit: str
    evidence: list[str]


class FeatureVector(Struct):
    session_id: str
    signal_values: dict[str, float | None]
    signals: list[Signal]
    completeness: Completeness


class Dimension(Struct):
    """One dimension of the score. `score` is null if nothing in the session could show it."""

    score: float | None
    evidence: list[str]
    reason: str


class Dimensions(Struct):
    direction: Dimension
    verification: Dimension
    ownership: Dimension
    debugging: Dimension


class PromptIntent(Struct):
    event_id: str
    intent: Intent


class Contribution(Struct):
    name: str
    contribution: float


class Bands(Struct, frozen=True):
    """Where the high and medium bands start. `version` is set once a team has frozen its own."""

    high: float = 70
    medium: float = 40
    version: str | None = None

    def band_of(self, score: float) -> Band:
        return "high" if score >= self.high else "medium" if score >= self.medium else "low"


class TestOutcome(Struct, frozen=True):
    __test__ = False

    name: str
    passed: bool
    detail: str = ""


class HiddenTests(Struct, frozen=True):
    """The server's own run of a task's hidden tests. `not_run` says why there was none."""

    outcomes: list[TestOutcome] = []
    not_run: str | None = None

    @property
    def all_passed(self) -> bool:
        return bool(self.outcomes) and all(outcome.passed for outcome in self.outcomes)


class Result(Struct):
    session_id: str
    model_version: str
    scoring_mode: str
    haci_score: float | None
    haci_reason: str | None
    haci_band: Band | None
    bands: Bands
    predicted_archetype: Archetype
    archetype_probabilities: dict[Archetype, float]
    confidence: float
    top_features: list[Contribution]
    policy_recommendation: Recommendation
    review_required: bool
    integrity: Integrity
    feature_vector: FeatureVector
    dimensions: Dimensions
    prompts: list[PromptIntent]
    files: dict[str, FileResult]
    hidden_tests: HiddenTests | None
    # Events from each source, repeats left out.
    source_mix: dict[Source, int] = {}
    # The final characters of the source files that were changed.
    code_by_origin: dict[Origin, int] = {}
    # Set if changes arrived late: the hidden tests' results on the files as they were without those changes.
    hidden_tests_on_time: HiddenTests | None = None
