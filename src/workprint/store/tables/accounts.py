"""The tables for users, tokens, login attempts and the audit log."""

from sqlalchemy import Boolean, Column, ForeignKey, Integer, Table, Text

from workprint.store.schema import Time, metadata, serial_id, session_id

users = Table(
    "users",
    metadata,
    Column("name", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("password_hash", Text),
    Column("disabled", Boolean, nullable=False),
    Column("created_at", Time, nullable=False),
)

# A token belongs to a user or to a session. Only its digest is stored.
tokens = Table(
    "tokens",
    metadata,
    Column("sha256", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("user_name", Text, ForeignKey("users.name", ondelete="CASCADE"), index=True),
    session_id(nullable=True),
    Column("label", Text, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("expires_at", Time),
    Column("client_no", Integer, nullable=False, server_default="0"),
)

login_attempts = Table(
    "login_attempts",
    metadata,
    serial_id(),
    # Stored as a digest, because people sometimes type their password into the name field.
    Column("name_sha256", Text, nullable=False, index=True),
    Column("address", Text, nullable=False, index=True),
    Column("at", Time, nullable=False),
)

# It outlives an erased session, so it holds ids and never a candidate's name or words.
audit_log = Table(
    "audit_log",
    metadata,
    serial_id(),
    Column("at", Time, nullable=False),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("subject", Text, nullable=False, index=True),
)
