"""What the AI gateway must remember between requests, which may reach any node."""

from sqlalchemy import BigInteger, Column, Table, Text, UniqueConstraint

from workprint.store.schema import metadata, serial_id, session_id

ai_spending = Table(
    "ai_spending",
    metadata,
    session_id(primary_key=True),
    Column("tokens", BigInteger, nullable=False),
)

# One row for each thing recorded, so that a client may send it again. It holds digests and ids, never text.
ai_recorded = Table(
    "ai_recorded",
    metadata,
    serial_id(),
    session_id(),
    Column("key", Text, nullable=False),
    # For a prompt, the conversation that it belongs to.
    Column("thread", Text),
    UniqueConstraint("session_id", "key"),
)
