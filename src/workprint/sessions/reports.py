"""Gathers a stored session and its result for `workprint report`."""

from typing import Any

import msgspec
from msgspec import Struct

from workprint.accounts.audit import audit_view
from workprint.accounts.principals import Principal
from workprint.contract.errors import NotFound
from workprint.contract.results import Result
from workprint.contract.sessions import Session
from workprint.server.installation import Installation
from workprint.sessions.lifecycle import is_abandoned
from workprint.sessions.listing import get_session, latest_session_id
from workprint.sessions.results import get_result
from workprint.sessions.scoring import score_session


class SessionReport(Struct):
    session: Session
    result: Result | None

    def flattened(self) -> dict[str, Any]:
        """The result's fields, as `workprint score --json` gives them, and the session beside them."""
        fields = msgspec.structs.asdict(self.result) if self.result else {"session_id": self.session.id}
        return {**fields, "session": self.session}


def named_session(installation: Installation, name: str) -> Session:
    """`name` is an id, or `latest`: the newest session with a result, or else the newest."""
    with installation.db.read() as connection:
        if name != "latest":
            return get_session(connection, name)
        if latest := latest_session_id(connection, scored=True) or latest_session_id(connection, scored=False):
            return get_session(connection, latest)
    raise NotFound(f"There are no sessions in {installation.settings.data} yet. `workprint demo` adds samples.")


def session_report(installation: Installation, actor: Principal, name: str) -> SessionReport:
    session = named_session(installation, name)
    if session.submitted_at and session.status != "failed" and not is_abandoned(session):
        # The server may have stopped before it scored this session.
        score_session(installation, session.id)
    audit_view(installation.db, actor, "session.result_read", session.id)
    with installation.db.read() as connection:
        session = get_session(connection, session.id)
        return SessionReport(session, get_result(connection, session.id) if session.has_scoring else None)
