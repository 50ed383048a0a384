"""The records and addresses of the active-capture protocol, shared by the producer and the consumer."""

import json
import math
from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from workprint.capture.receipts import CaptureError, State, require

SESSION_SCHEMA = "labview-benchmark-actor/active-capture-session@1"
BATCH_SCHEMA = "active-capture-evidence-batch@1"
STATUS_URI = "lba-capture://session/{runId}"
EVIDENCE = ("frames", "resource-samples")
JSON, PNG = "application/json", "image/png"

MAX_BATCH = 12
MAX_DISKS = 32
MAX_FRAME_BYTES = 8 * 1024 * 1024
MAX_TEXT_CHARS = 128 * 1024
MAX_BLOB_CHARS = 4 * math.ceil(MAX_FRAME_BYTES / 3)
MAX_TIME_CHARS = 40

RUN_ID = r"[0-9a-f]{8}-[0-9a-f]{4}-[1-8][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"

RunId = Annotated[str, Meta(pattern=rf"\A{RUN_ID}\Z")]
Sha256 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
Count = Annotated[int, Meta(ge=0, le=10**9)]
Ordinal = Annotated[int, Meta(ge=1, le=10**9)]
Time = Annotated[datetime, Meta(tz=True)]
Metric = int | float | None
Workload = Literal["labview-launch", "desktop-capture"]
Plane = Literal["WIN", "LINUX"]


class StrictRecord(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """A record with camelCase keys, which refuses unknown ones."""


class Position(StrictRecord, frozen=True):
    frame: Count
    sample: Count


class Watermarks(StrictRecord, frozen=True):
    frame_sequence: Count
    sample_sequence: Count


class Status(StrictRecord, frozen=True):
    schema: str
    run_id: RunId
    workload: Workload
    state: State
    plane: Plane
    source: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9._-]{1,80}\Z")]
    started_at: Time
    updated_at: Time
    stopped_at: Time | None
    available_evidence: tuple[str, ...]
    watermarks: Watermarks
    incomplete: bool


class FrameRecord(StrictRecord, frozen=True):
    sequence: Ordinal
    captured_at: Time
    size_bytes: Ordinal
    sha256: Sha256
    uri: str


class Disk(StrictRecord, frozen=True):
    name: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9 _.-]{1,64}\Z")]
    write_mbs: Metric = msgspec.field(name="writeMBs")
    read_mbs: Metric = msgspec.field(name="readMBs")


class ResourceSample(StrictRecord, frozen=True):
    sequence: Ordinal
    captured_at: Time
    cpu_pct: Metric
    ram_mb: Metric
    disk_pct: Metric
    disks: Annotated[list[Disk], Meta(max_length=MAX_DISKS)]


class FrameGap(StrictRecord, frozen=True):
    first: Ordinal = msgspec.field(name="from")
    last: Ordinal = msgspec.field(name="to")


class EvidenceBatch(StrictRecord, frozen=True):
    schema: str
    run_id: RunId
    state: State
    after: Position
    next: Position
    watermarks: Position
    frames: list[FrameRecord]
    samples: list[ResourceSample]
    frame_gaps: Annotated[list[FrameGap], Meta(max_length=MAX_BATCH)]
    incomplete_frames: Annotated[list[Ordinal], Meta(max_length=MAX_BATCH)]
    incomplete_samples: Annotated[list[Ordinal], Meta(max_length=MAX_BATCH)]
    sample_tail_incomplete: bool
    sample_log_unavailable: bool
    incomplete: bool


def status_uri(run_id: str) -> str:
    return STATUS_URI.format(runId=run_id)


def batch_uri(run_id: str, after: Position, limit: int) -> str:
    return f"{status_uri(run_id)}/batch?afterFrame={after.frame}&afterSample={after.sample}&limit={limit}"


def frame_uri(run_id: str, sequence: int, sha256: str) -> str:
    return f"{status_uri(run_id)}/frame/{sequence}?sha256={sha256}"


Answer = TypeVar("Answer", Status, EvidenceBatch)


def decode(text: str, shape: type[Answer]) -> Answer:
    found = strict_json(text)
    require(isinstance(found, dict), "malformed")
    require(found.get("schema") == (SESSION_SCHEMA if shape is Status else BATCH_SCHEMA), "schema_drift")
    try:
        return msgspec.convert(found, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        other_fields = str(error).startswith(("Object contains unknown field", "Object missing required field"))
        raise CaptureError("schema_drift" if other_fields else "malformed") from None


def strict_json(text: str | bytes) -> Any:
    """Refuses what two parsers could read differently: repeated keys, and numbers that are not finite."""
    try:
        return json.loads(text, object_pairs_hook=_checked_object, parse_float=_finite, parse_constant=_finite)
    except (ValueError, RecursionError):
        raise CaptureError("malformed") from None


def _checked_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    require(len(found) == len(pairs), "malformed")
    # The protocol limits a timestamp's length, which can be checked only while it is still text.
    for key in ("capturedAt", "startedAt", "updatedAt", "stoppedAt"):
        require(not isinstance(found.get(key), str) or len(found[key]) <= MAX_TIME_CHARS, "malformed")
    return found


def _finite(text: str) -> float:
    number = float(text)
    require(math.isfinite(number), "malformed")
    return number
