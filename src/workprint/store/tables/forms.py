"""The table of submitted forms, which stops a double click or a reload from acting twice."""

from sqlalchemy import Column, Table, Text

from workprint.store.schema import Time, metadata

sent_forms = Table(
    "sent_forms",
    metadata,
    Column("id", Text, primary_key=True),
    Column("sent_at", Time, nullable=False),
    # Encrypted with a key that only the sender's login cookie gives. Null while the form is being handled.
    Column("answer", Text),
)
