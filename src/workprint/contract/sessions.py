"""A session as the API shows it."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from workprint.contract.events import Source
from workprint.contract.manifests import Identifier, Label, Manifest
from workprint.contract.results import Archetype, Recommendation, Verdict

Status = Literal["created", "active", "submitted", "scored", "invalid", "failed"]

# remote: the server is out of the candidate's reach. supervised: it ran under the candidate's own account.
# synthetic: made by a program, as a sample. practice: a candidate's warm-up, which nobody reviews.
# trial: a task's author trying it as a candidate.
Kind = Literal["remote", "supervised", "synthetic", "practice", "trial"]
# These stay out of the review queue and its counts.
UNREVIEWED_KINDS = ("practice", "trial")


class NewSession(Struct):
    manifest_id: Identifier
    candidate_id: Label
    kind: Kind = "remote"


class StatusChange(Struct):
    status: Status
    reason: Label | None = None


class Session(Struct):
    id: str
    manifest_id: str
    manifest_name: str
    candidate_id: str
    kind: Kind
    created_at: datetime
    updated_at: datetime
    submitted_at: datetime | None
    deadline_at: datetime | None
    status: Status
    has_scoring: bool
    required_streams: list[Source]
    present_streams: list[Source]
    missing_streams: list[Source]
    event_counts_by_source: dict[Source, int]
    first_event_at: datetime | None
    last_event_at: datetime | None
    integrity_verdict: Verdict | None
    policy_recommendation: Recommendation | None
    invalidation_reasons: list[str]
    haci_score: float | None
    predicted_archetype: Archetype | None


class CreatedSession(Session):
    """A new session with its token, which no later response includes."""

    session_token: str


class Bootstrap(Struct):
    """What a recorder needs to know. The session's own token may read it."""

    session_id: str
    manifest_id: str
    control_plane_url: str
    ingestion_event_endpoint: str
    reviewer_url: str
    allowed_ai_providers: list[str]
    allowed_sites: list[str]
    required_streams: list[Source]
    manifest: Manifest
    status: Status
    server_time: datetime
    deadline_at: datetime | None
    # Which of the session's clients the token belongs to.
    client_no: int = 0


class Runtime(Struct):
    control_plane_url: str
    ingestion_url: str
    analytics_url: str
    reviewer_url: str
    admin_url: str
    latest_session_id: str | None
    latest_scored_session_id: str | None
    assessment_data_dir: str
