"""One stream for a session, however many nodes write it and however they end."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest
from sqlalchemy import func, select

from tests.support.parts import eventually
from tests.support.server import serving
from tests.support.upstream import Reply
from workprint.sessions.listing import stream_health
from workprint.store.tables.gateway import ai_charges, ai_recorded
from workprint.synthetic.builder import SessionBuilder


@pytest.mark.slow
def test_two_nodes_and_a_crash_leave_each_turn_once_and_no_gap(new_database, new_candidate, upstream, tmp_path):
    database, settings = new_database(), upstream.settings()
    with serving(tmp_path, database, **settings) as one, serving(tmp_path, database, **settings) as other:
        candidate = new_candidate(one)
        nodes = [candidate.http, other.client(candidate.token)]
        typed = SessionBuilder(session_id=candidate.id).types("print('hello')\n").saves().events()

        def ask_both(number):
            for node in nodes[:: 1 if number % 2 else -1]:
                body = {"model": "m", "stream": True, "input": f"Question {number // 2}"}
                node.post("/ai/v1/responses", json=body).raise_for_status()
                one.admin.post("/api/events", json={"events": typed}).raise_for_status()

        with ThreadPoolExecutor(8) as threads:
            list(threads.map(ask_both, range(20)))
        assert sorted(candidate.recorded("ai.prompt", "prompt_text")) == [f"Question {n}" for n in range(10)]
        assert candidate.offer()["tokens_left"] == 5_000_000 - 40 * 120

        slow = Reply("Half\nof it\n", pause_after="Half")
        upstream.script(slow)
        cut = {"model": "m", "stream": True, "input": "Cut off"}
        with suppress(httpx.TransportError), nodes[1].stream("POST", "/ai/v1/responses", json=cut):
            eventually(lambda: "Cut off" in candidate.recorded("ai.prompt", "prompt_text"))
            other.kill()
        slow.resume.set()
        nodes[0].post("/ai/v1/responses", json=cut).raise_for_status()

        with one.installation.db.read() as connection:
            streams = [stream.runs for stream in stream_health(connection, candidate.id) if stream.source == "ai"]
        assert streams == [[(1, 11 + 41)]]
        result = one.admin.post(f"/api/sessions/{candidate.id}/score").json()
        assert len(result["prompts"]) == 11
        assert not {"sequence_gap_detected", "tamper_signal_detected"} & set(result["integrity"]["flags"])

        one.admin.delete(f"/api/sessions/{candidate.id}").raise_for_status()
        with one.installation.db.read() as connection:
            assert [connection.scalar(select(func.count()).select_from(t)) for t in (ai_charges, ai_recorded)] == [
                0,
                0,
            ]


def test_a_session_erased_in_the_middle_of_a_reply_stays_erased(candidate, upstream):
    slow = Reply("Half\nof it\n", pause_after="Half")
    upstream.script(slow)
    with candidate.streaming("messages") as answer:
        candidate.server.admin.delete(f"/api/sessions/{candidate.id}").raise_for_status()
        slow.resume.set()
        assert b"message_stop" in answer.read()
    with candidate.server.installation.db.read() as connection:
        assert connection.scalar(select(ai_charges.c.tokens).where(ai_charges.c.session_id == candidate.id)) is None
    assert "not recorded" not in candidate.server.log.read_text()
