"""The tables for reviewers' decisions, notes and dismissed flags."""

from sqlalchemy import BigInteger, Boolean, Column, Integer, Table, Text

from workprint.store.schema import Json, Time, metadata, serial_id, session_id

decisions = Table(
    "decisions",
    metadata,
    serial_id(),
    session_id(),
    Column("reviewer", Text, nullable=False),
    Column("decision", Text, nullable=False),
    Column("note", Json(str), nullable=False),
    Column("decided_at", Time, nullable=False),
    # False once the same reviewer has decided again.
    Column("current", Boolean, nullable=False),
    # The revision of the result that it judged, or 0 if the session had no result.
    Column("revision", Integer, nullable=False, server_default="0"),
)

notes = Table(
    "notes",
    metadata,
    serial_id(),
    session_id(),
    Column("reviewer", Text, nullable=False),
    # The moment of the recording that it is pinned to.
    Column("ms", BigInteger, nullable=False),
    Column("text", Json(str), nullable=False),
    Column("written_at", Time, nullable=False),
)

dismissals = Table(
    "dismissals",
    metadata,
    session_id(primary_key=True),
    Column("reviewer", Text, primary_key=True),
    Column("flag", Text, primary_key=True),
    Column("reason", Json(str), nullable=False),
    Column("dismissed_at", Time, nullable=False),
)
