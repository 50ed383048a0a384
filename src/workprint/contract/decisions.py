"""A reviewer's decision on a session."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

Choice = Literal["approve", "reject", "needs_followup"]
# A reviewer's free text. The limit allows several pages.
Remark = Annotated[str, Meta(max_length=20_000)]


class NewDecision(Struct):
    decision: Choice
    note: Remark | None = None
    # The revision of the result that the reviewer looked at. By default, the newest.
    revision: Annotated[int, Meta(ge=0)] | None = None


class Decision(Struct):
    session_id: str
    decision: Choice
    note: str
    reviewer: str
    decided_at: datetime
    # The revision of the result that it judged, or 0 if the session had no result.
    revision: int
    # True if the session has been scored again since this decision.
    outdated: bool
