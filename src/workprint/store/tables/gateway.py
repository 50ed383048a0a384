"""The AI gateway's tables. Its state is in the database because a session's requests may reach any node."""

from sqlalchemy import BigInteger, Column, ForeignKey, LargeBinary, Table, Text, UniqueConstraint

from workprint.store.schema import Time, metadata, serial_id, session_id

# One row for each request to a provider. A budget has spent the sum of its rows' tokens.
ai_charges = Table(
    "ai_charges",
    metadata,
    serial_id(),
    # A practice run is charged to its invitation, so that erasing the run does not refund its tokens. Any other request
    # is charged to its session.
    session_id(nullable=True),
    Column("invitation_id", Text, ForeignKey("invitations.id", ondelete="CASCADE"), index=True),
    # The most that the request can cost until it is settled, and then what it did cost.
    Column("tokens", BigInteger, nullable=False),
    # Null once settled.
    Column("reserved_at", Time),
    # The provider's token counts, and digests of the request's parts, used to estimate a later request's size.
    Column("input_tokens", BigInteger),
    Column("output_tokens", BigInteger),
    Column("part_digests", LargeBinary),
    Column("provider_response_id", Text),
)

# One row for each item that the gateway has recorded, so that an item which a client resends is not recorded twice. It
# holds digests and ids, never text.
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
