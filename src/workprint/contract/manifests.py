"""A manifest says what a session is about, what is allowed in it, and what must be recorded."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from workprint.contract.events import Source

DEFAULT_MANIFEST_ID = "manifest-python-cli-live-desktop-ide"

Identifier = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}\Z")]
# Text that goes into a database column: PostgreSQL cannot hold a NUL there.
Label = Annotated[str, Meta(min_length=1, max_length=200, pattern=r"^[^\x00]*\Z")]
# What an AI provider can do beyond answering. Each costs extra, reaches the web or keeps data, so it is off by default.
AiFeature = Literal["web_search", "web_fetch", "mcp", "other_tools", "store", "priority"]


class EvidenceSettings(Struct, frozen=True):
    screenshots_enabled: bool = False
    screen_recording_metadata_only: bool = True


class DecisionPolicy(Struct, frozen=True):
    auto_advance_min_confidence: Annotated[float, Meta(ge=0, le=1)] = 0.9
    require_full_completeness: bool = True
    auto_reject_enabled: bool = False

    def __post_init__(self) -> None:
        if self.auto_reject_enabled:
            raise ValueError("auto_reject_enabled must be false, because only a person rejects a candidate")


class Manifest(Struct, frozen=True):
    id: Identifier
    name: Label
    task_prompt: str
    language: str
    allowed_ai_providers: list[str]
    allowed_sites: list[str]
    required_streams: list[Source]
    evidence_settings: EvidenceSettings = field(default_factory=EvidenceSettings)
    decision_policy: DecisionPolicy = field(default_factory=DecisionPolicy)
    # The models that the gateway serves in this session. Empty means the one that the server names, or else any.
    allowed_models: list[str] = []
    allowed_ai_features: list[AiFeature] = []
    # Tokens, in and out, that one session may spend through the gateway.
    ai_token_budget: Annotated[int, Meta(ge=0, le=2**53)] = 5_000_000
