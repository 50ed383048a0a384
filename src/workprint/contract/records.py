"""A record is everything that analysis is given about one session."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field

from workprint.contract.events import Event, Source
from workprint.contract.manifests import DecisionPolicy
from workprint.contract.results import Bands, HiddenTests
from workprint.contract.sessions import Kind

# session: the candidate's machine. admin: an import, exempt from receipt-time checks. server: the gateway.
Writer = Literal["session", "admin", "server"]


class SessionContext(Struct, frozen=True, kw_only=True):
    session_id: str | None = None
    problem_statement: str = ""
    # None restricts nothing; an empty list allows nothing.
    allowed_ai_providers: list[str] | None = None
    allowed_sites: list[str] | None = None
    required_streams: list[Source] = []

    kind: Kind = "remote"
    # Host names of this installation, whose pages are never an unlisted site.
    own_hosts: list[str] = []
    created_at: datetime | None = None
    submitted_at: datetime | None = None
    # False where the deadline or an admin ended the session.
    submitted_by_candidate: bool = False
    decision_policy: DecisionPolicy = field(default_factory=DecisionPolicy)
    bands: Bands = field(default_factory=Bands)
    hidden_tests: HiddenTests | None = None
    # Set if changes arrived late: the hidden tests' results on the files as they were without those changes.
    hidden_tests_on_time: HiddenTests | None = None


class Receipt(Struct, array_like=True, gc=False):
    """The server's note of one delivery, which covers the record's next `count` events."""

    count: int
    received_at: datetime
    writer: Writer
    # It arrived after the session was submitted.
    late: bool = False


class Record(Struct):
    """Events stand in the order of arrival, repeats included. A plain session file has no receipts."""

    session_context: SessionContext = field(default_factory=SessionContext)
    events: list[Event] = []
    receipts: list[Receipt] = []
    # What a client delivered after another had taken the session over. It is for the reviewer, and is not scored.
    set_aside: list[Event] = []
