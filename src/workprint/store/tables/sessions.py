"""The tables for sessions, their events, their results and background jobs."""

from sqlalchemy import BigInteger, Boolean, Column, Float, Index, Integer, LargeBinary, Table, Text, false

from workprint.contract.events import Source
from workprint.contract.manifests import Manifest
from workprint.contract.records import SessionContext
from workprint.store.schema import Json, Time, metadata, serial_id, session_id

manifests = Table(
    "manifests",
    metadata,
    Column("id", Text, primary_key=True),
    Column("manifest", Json(Manifest), nullable=False),
)

sessions = Table(
    "sessions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("manifest_id", Text, nullable=False, index=True),
    Column("manifest_name", Text, nullable=False),
    Column("candidate_id", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("updated_at", Time, nullable=False),
    Column("submitted_at", Time),
    Column("submitted_by_candidate", Boolean, nullable=False, server_default=false()),
    Column("deadline_at", Time),
    Column("required_streams", Json(list[Source]), nullable=False),
    # The newest result's headline, copied here so that a list reads no result.
    Column("integrity_verdict", Text),
    Column("policy_recommendation", Text),
    Column("invalidation_reasons", Json(list[str]), nullable=False),
    Column("haci_score", Float),
    Column("predicted_archetype", Text),
    Column("model_version", Text),
    # An imported session keeps the context that it came with, the digest of its file, and the key that sealed it.
    Column("import_sha256", Text, unique=True),
    Column("import_key", Text),
    Column("import_context", Json(SessionContext)),
    Column("manifest", Json(Manifest), nullable=False),
    # Only tokens with this number may act on the session. It goes up when another client takes over.
    Column("client_no", Integer, nullable=False, server_default="0"),
    Index("ix_sessions_newest", "created_at", "id"),
    Index("ix_sessions_due", "status", "deadline_at"),
)

# Apart from `sessions`, because every delivery rewrites this row and a manifest can be long.
tallies = Table(
    "tallies",
    metadata,
    session_id(primary_key=True),
    # The record's length before compression. It only grows, so it also serves as the record's version.
    Column("record_bytes", BigInteger, nullable=False),
    Column("tally", LargeBinary, nullable=False),
)

# In id order, a session's batches decompress to its record: see workprint.sessions.deliveries.
batches = Table(
    "batches",
    metadata,
    serial_id(),
    session_id(),
    Column("data", LargeBinary, nullable=False),
)

results = Table(
    "results",
    metadata,
    session_id(primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("scored_at", Time, nullable=False),
    # The seal: a signature over the record's first `record_bytes` bytes.
    Column("record_bytes", BigInteger, nullable=False),
    Column("signature", Text, nullable=False),
    Column("context", Json(SessionContext), nullable=False),
    Column("result", LargeBinary, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    # Never reused, so that a slow worker cannot finish a newer job by mistake.
    Column("id", Text, primary_key=True),
    session_id(nullable=True),
    Column("kind", Text, nullable=False),
    Column("argument", Text, nullable=False),
    Column("due_at", Time, nullable=False, index=True),
    Column("failures", Integer, nullable=False),
)

secrets = Table(
    "secrets",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
