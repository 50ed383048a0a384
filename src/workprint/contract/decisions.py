"""A reviewer's decision on a session."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

Choice = Literal["approve", "reject", "needs_followup"]
# Several pages of text.
Remark = Annotated[str, Meta(max_length=20_000)]


class NewDecision(Struct):
    decision: Choice
    note: Remark | None = None


class Decision(Struct):
    session_id: str
    decision: Choice
    note: str
    reviewer: str
    decided_at: datetime
