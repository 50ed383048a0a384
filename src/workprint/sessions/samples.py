"""Puts the built-in synthetic sessions through the same ingest and scoring as real ones."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

import msgspec

from workprint.accounts.principals import Principal
from workprint.contract.sessions import NewSession
from workprint.server.installation import Installation
from workprint.sessions.appends import store_requests
from workprint.sessions.ingest import split_request
from workprint.sessions.lifecycle import create_session
from workprint.sessions.listing import SessionFilter, list_sessions
from workprint.sessions.scoring import submit_and_score
from workprint.store.schema import now

# Longer than any sample, so that none has events in the future.
_STARTED_AGO = timedelta(hours=2)


def replay_fixture(installation: Installation, actor: Principal, new: NewSession) -> str:
    from workprint.synthetic.samples import fixture

    return _add(installation, actor, new, fixture)


def add_demo_sessions(installation: Installation, actor: Principal) -> None:
    """Adds the demo's sample sessions, skipping those that are already stored."""
    from workprint.synthetic.samples import demo_sessions

    samples = demo_sessions()
    for sample in reversed(samples):
        same = SessionFilter(kind="synthetic", candidate_id=sample.candidate_id, status="scored")
        with installation.db.read() as connection:
            present = list_sessions(connection, *same.conditions(), limit=1)
        if not present:
            _add(installation, actor, NewSession(sample.manifest_id, sample.candidate_id, "synthetic"), sample.events)


def _add(
    installation: Installation,
    actor: Principal,
    new: NewSession,
    events: Callable[[str, datetime], list[dict[str, Any]]],
) -> str:
    session_id = create_session(installation.db, actor, new).id
    request = split_request(msgspec.json.encode({"events": events(session_id, now() - _STARTED_AGO)}), "admin")
    with installation.db.write() as connection:
        if refusal := store_requests(connection, [request])[0]:
            raise refusal
    submit_and_score(installation, actor, session_id)
    return session_id
