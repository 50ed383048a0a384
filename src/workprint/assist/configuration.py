"""The configuration of a run: everything that its result depends on. Thresholds apply to one configuration."""

from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from workprint.assist import workload
from workprint.assist.assistants.identity import Choice, ModelIdentity, identify
from workprint.assist.assistants.protocol import PROMPT
from workprint.assist.desktop.drawing import HEIGHT, WIDTH
from workprint.assist.system import Resources, System, these_resources, this_system
from workprint.calibration.procedure import digest
from workprint.capture.local import own_contract

Mode = Literal["on-demand", "periodic", "continuous"]
MODES: tuple[Mode, ...] = get_args(Mode)

LatencyName = Literal["first_token", "final_token", "action"]
LATENCIES: dict[LatencyName, str] = {
    "first_token": "From the admission of the first frame that shows the question, to the reply's first text.",
    "final_token": "From the admission of the first frame that shows the question, to the end of the reply.",
    "action": "From the order to change the screen, to the window's report that it received an action, right or wrong.",
}
RateName = Literal["grounding", "correctness", "completion"]
RATES: dict[RateName, str] = {
    "grounding": "The reply named the right row, at one step of the scenario that the seed picks.",
    "correctness": "The window received the right action at that step.",
    "completion": "The window received the right action at every step, and nothing else.",
}
SAMPLING = (
    "A scenario is one sample, and its latency is that of its slowest step. A time-out or crash fails all three rates. "
    "It, or a reply with no action for the action latency, counts as the time limit."
)
# A two-sided 90% interval gives a one-sided 95% bound at each end, and a threshold is compared with one end.
CONFIDENCE = 0.9

# A grab of an unchanged window costs about a millisecond, and at this rate a change waits 5 ms for one on average.
GRABS_PER_SECOND = 100
UNCHANGED_FRAMES_PER_SECOND = 2
# Enough scenarios to meet every branch of every family.
_FINGERPRINT_SCENARIOS = 50


class Setup(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The options that the operator chooses.

    A virtual machine cannot inspect its own image or its host, so `guest_image` and `host_reserve` are not verified.
    """

    assistant: Choice
    interval_ms: Annotated[int, Meta(gt=0)] = 500
    timeout_ms: Annotated[int, Meta(gt=0)] = 30_000
    on_screen: bool = False
    guest_image: str | None = None
    host_reserve: str | None = None


class CaptureSettings(Struct, frozen=True, forbid_unknown_fields=True):
    server: str
    width: int
    height: int
    rate: int
    unchanged_rate: int


class Method(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    workload_version: int
    workload_digest: str
    prompt: str
    capture: CaptureSettings
    latencies: dict[LatencyName, str]
    rates: dict[RateName, str]
    sampling: str
    confidence: float


class Configuration(Struct, frozen=True, forbid_unknown_fields=True):
    setup: Setup
    model: ModelIdentity
    method: Method
    system: System
    resources: Resources

    @property
    def method_digest(self) -> str:
        return digest([self.setup, self.method, self.system, self.resources])


def this_method() -> Method:
    source = own_contract().pin.source
    server = f"{source.server_name} {source.server_version}"
    return Method(
        workload_version=workload.VERSION,
        workload_digest=workload.sequence_digest(0, _FINGERPRINT_SCENARIOS),
        prompt=PROMPT,
        capture=CaptureSettings(server, WIDTH, HEIGHT, GRABS_PER_SECOND, UNCHANGED_FRAMES_PER_SECOND),
        latencies=LATENCIES,
        rates=RATES,
        sampling=SAMPLING,
        confidence=CONFIDENCE,
    )


def configure(setup: Setup) -> Configuration:
    """Combines the operator's options with the model, method and system as they are on this machine now."""
    return Configuration(setup, identify(setup.assistant), this_method(), this_system(), these_resources())


def differences(then: object, now: object) -> list[str]:
    """The dotted names of the fields that differ between two Structs."""
    return _differing("", msgspec.json.decode(msgspec.json.encode(then)), msgspec.json.decode(msgspec.json.encode(now)))


def _differing(path: str, then: Any, now: Any) -> list[str]:
    if isinstance(then, dict) and isinstance(now, dict) and then.keys() == now.keys():
        return [name for key in then for name in _differing(f"{path}.{key}", then[key], now[key])]
    return [] if then == now else [path.removeprefix(".")]
