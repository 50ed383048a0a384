"""Screenshots. They are in the database so that every node, backup and erasure covers them."""

from sqlalchemy import Column, Integer, LargeBinary, Table, Text

from workprint.store.schema import Time, metadata, serial_id, session_id

frames = Table(
    "frames",
    metadata,
    serial_id(),
    session_id(),
    Column("captured_at", Time, nullable=False),
    Column("received_at", Time, nullable=False),
    Column("window", Text, nullable=False),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("sha256", Text, nullable=False),
    Column("size", Integer, nullable=False),
    # Last, so that SQLite reads the other columns without going through it.
    Column("png", LargeBinary, nullable=False),
)
