import asyncio
import json
import resource
from types import SimpleNamespace

import pytest

from tests.support.events import event
from tests.support.limits import past_each_limit
from workprint.accounts.principals import OWNER, Principal
from workprint.contract.errors import TooFast, Unavailable
from workprint.contract.sessions import NewSession
from workprint.server import backpressure
from workprint.server.refusals import explain
from workprint.server.uploads import Upload
from workprint.sessions import ingest
from workprint.sessions.lifecycle import create_session
from workprint.sessions.listing import get_session


@pytest.mark.parametrize(
    ("limit", "refusal"), [("MAX_HELD_BYTES_PER_SESSION", TooFast), ("MAX_HELD_BYTES", Unavailable)]
)
def test_past_its_capacity_ingest_says_when_to_retry_and_then_takes_the_rest(installation, monkeypatch, limit, refusal):
    monkeypatch.setattr(backpressure, limit, 5 * backpressure.MIN_COST_BYTES)
    session_id = create_session(installation.db, OWNER, NewSession("manifest-python-cli", "Candidate")).id
    candidate = Principal("candidate", "candidate", session_id)

    def arriving(body):
        async def receive():
            return {"type": "http.request", "body": body}

        return Upload(receive, len(body))

    async def flood():
        receiver, refusals = ingest.Ingest(installation.db), []
        spool = [json.dumps({"event": event(session_id, number)}).encode() for number in range(20)]
        while spool:
            answers = await asyncio.gather(
                *(receiver.accept(candidate, arriving(body)) for body in spool), return_exceptions=True
            )
            refusals += [answer for answer in answers if isinstance(answer, Exception)]
            spool = [body for body, answer in zip(spool, answers, strict=True) if isinstance(answer, Exception)]
        await receiver.close()
        return refusals

    refusals = asyncio.run(flood())

    assert {type(each) for each in refusals} == {refusal}
    assert "Retry-After" in explain(refusals[0])[2]
    with installation.db.read() as connection:
        assert get_session(connection, session_id).event_counts_by_source == {"ide": 20}


def test_a_session_past_its_rate_waits_for_the_next_second_and_holds_up_no_other(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 7.1)
    monkeypatch.setattr(backpressure, "time", clock)
    limiter = backpressure.Backpressure()

    def send(session_id):
        limiter.hold(session_id, backpressure.MIN_COST_BYTES)
        limiter.release(session_id, backpressure.MIN_COST_BYTES)

    for _ in range(2048):
        send("hasty")
    with pytest.raises(TooFast, match="in one second"):
        send("hasty")
    send("another")
    clock.monotonic = lambda: 8.0
    send("hasty")


def test_input_past_each_limit_is_refused_under_a_memory_cap(own_server):
    session_id = own_server.new_session()["id"]
    cap = own_server.process.memory_info().data + 200 * 2**20
    own_server.process.rlimit(resource.RLIMIT_DATA, (cap, cap))
    for name, (path, body, headers, status) in past_each_limit(session_id).items():
        assert own_server.admin.post(path, content=body(), headers=headers).status_code == status, name
    assert own_server.admin.post("/api/events", json={"event": event(session_id, 1)}).is_success
