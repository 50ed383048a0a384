"""The types that a run stores. They hold observations only; scores are recomputed from them and the seed."""

import secrets
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from workprint.assist.configuration import MODES, Configuration, Mode
from workprint.assist.screens import Action
from workprint.assist.workload import Scenario, scenario
from workprint.calibration.procedure import AwareDatetime
from workprint.capture.receipts import CaptureReceipt
from workprint.capture.wire import Sha256

# The largest whole number that every JSON reader keeps exactly.
MAX_SEED = 2**53 - 1
MAX_SAMPLES = 100_000

Seed = Annotated[int, Meta(ge=0, le=MAX_SEED)]


def new_seed() -> int:
    """A random seed, from a range too large for an assistant to search for the one that produced a screen."""
    return secrets.randbelow(MAX_SEED + 1)


class Plan(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Fixed before the first sample. `samples` is for each mode.

    Without a `seed`, each scenario draws its own, which is written down only once the scenario is over. Nothing on
    disk then tells an assistant an answer that is still to come, even across a pause or a crash.
    """

    format: Literal[1] = 1
    purpose: Literal["calibration", "qualification"]
    started_at: AwareDatetime
    seed: Seed | None
    samples: Annotated[int, Meta(ge=1, le=MAX_SAMPLES)]
    configuration: Configuration

    @property
    def scenarios(self) -> int:
        return self.samples * len(MODES)

    def draw_scenario_seed(self) -> int | UnsetType:
        """A seed for the next scenario, or UNSET if the plan's own seed determines every scenario."""
        return new_seed() if self.seed is None else UNSET

    def scenario(self, index: int, scenario_seed: int | UnsetType) -> Scenario:
        seed = self.seed if scenario_seed is UNSET else scenario_seed
        assert seed is not None
        return scenario(seed, index)


def mode_of(index: int) -> Mode:
    """Modes take turns, so that a machine that drifts affects them alike. No scenario is shown twice."""
    return MODES[index % len(MODES)]


class Failure(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Literal["timeout", "crash"]
    detail: str


class Exchange(Struct, kw_only=True, forbid_unknown_fields=True):
    """One request, and what came of it. Moments are milliseconds on the harness's clock."""

    frame: Sha256
    request_at: float
    first_token_at: float | None = None
    final_token_at: float | None = None
    action_at: float | None = None
    reply: str = ""
    tool_reply: str | None = None
    received: Action | None = None
    failure: Failure | None = None


class StepRecord(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The record of one step.

    The last exchange answered the question, or failed. Earlier ones were about screens that needed no action.
    """

    state_at: float
    evidence_at: float
    frame: Sha256
    exchanges: Annotated[list[Exchange], Meta(min_length=1)]
    strays: list[Action]


class ScenarioRecord(Struct, frozen=True, kw_only=True, tag="sample", forbid_unknown_fields=True):
    """`plan` and `scenario` are digests. A scenario ends early only at a time-out or crash."""

    plan: Sha256
    capture: str
    index: int
    mode: Mode
    scenario: Sha256
    steps: Annotated[list[StepRecord], Meta(min_length=1)]
    # Set only if the plan has no seed of its own.
    seed: Seed | UnsetType = UNSET

    @property
    def failure(self) -> Failure | None:
        return self.steps[-1].exchanges[-1].failure


class CaptureBegan(Struct, frozen=True, tag="capture-began", forbid_unknown_fields=True):
    plan: Sha256
    capture: str
    at: AwareDatetime


class CaptureEnded(Struct, frozen=True, tag="capture-ended", forbid_unknown_fields=True):
    """`cpu_percent` is how busy the whole machine was meanwhile, whoever was using it."""

    plan: Sha256
    capture: str
    receipt: CaptureReceipt
    cpu_percent: float
    # Only for an assistant that is the operator's program.
    sandboxed: bool | UnsetType = UNSET


Entry = CaptureBegan | ScenarioRecord | CaptureEnded
