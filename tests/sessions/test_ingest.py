import gzip
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import update

from tests.support.events import event
from workprint.server import backpressure
from workprint.sessions import appends
from workprint.store.schema import now
from workprint.store.tables.sessions import sessions, tallies


@pytest.fixture
def live(server):
    class Live:
        session = server.new_session()
        id = session["id"]
        client = server.client(session["session_token"])

        def send(self, *events):
            return self.client.post("/api/events", json={"events": events})

        def stored(self):
            return server.admin.get(f"/api/sessions/{self.id}/events").json()["events"]

        def summary(self):
            return server.admin.get(f"/api/sessions/{self.id}").json()

        def change(self, table, **values):
            key = table.c.id if table is sessions else table.c.session_id
            with server.installation.db.write() as connection:
                connection.execute(update(table).where(key == self.id).values(values))

    return Live()


def test_the_first_event_starts_the_session_and_is_counted(live):
    answer = live.client.post("/api/events", json={"event": event(live.id, 1)})
    assert answer.json() == {"received": 1, "session_ids": [live.id]}
    assert live.stored() == [event(live.id, 1)]
    summary = live.summary()
    assert (summary["status"], summary["event_counts_by_source"]) == ("active", {"ide": 1})
    assert (summary["present_streams"], summary["missing_streams"]) == (["ide"], ["desktop"])
    assert summary["first_event_at"] == summary["last_event_at"] == "2026-11-03T09:00:01Z"


def test_repeats_count_once_however_they_are_spelt(live):
    events = [event(live.id, number) for number in range(1, 6)]
    live.send(*events[2:])
    live.send(*events[:4])
    live.client.post("/api/events", content=json.dumps({"events": events}, indent=2, sort_keys=True))
    assert sorted(live.stored(), key=lambda each: each["sequence_no"]) == events
    assert live.summary()["event_counts_by_source"] == {"ide": 5}


def test_one_number_with_two_contents_is_kept_and_flagged(live, server):
    live.send(event(live.id, 1, "desktop"), event(live.id, 1, payload={"command_id": "a"}))
    live.send(event(live.id, 1, payload={"command_id": "b"}))
    assert len(live.stored()) == 3
    assert "tamper_signal_detected" in server.admin.post(f"/api/sessions/{live.id}/score").json()["integrity"]["flags"]


def test_unknown_types_and_keys_are_kept_and_scored_around(live, server):
    odd = event(live.id, 1, event_type="plugin.note", payload={"text": {"nested": [1]}}, policy_context={"a": 1})
    extra = event(live.id, 2, payload={"command_id": "save", "colour": "red"})
    live.send(odd, extra).raise_for_status()
    assert live.stored() == [odd, extra]
    assert server.admin.post(f"/api/sessions/{live.id}/score").status_code == 200


@pytest.mark.parametrize(
    ("fault", "field"),
    [
        ({"sequence_no": -1}, "sequence_no"),
        ({"sequence_no": "7"}, "sequence_no"),
        ({"timestamp_utc": "yesterday"}, "timestamp_utc"),
        ({"timestamp_utc": "2026-11-03T09:00:00"}, "timestamp_utc"),
        ({"source": "phone"}, "source"),
        ({"payload": []}, "payload"),
        ({"event_type": "ide.document.changed", "payload": {"changes": [{"offset": -3}]}}, "changes[0].offset"),
    ],
)
def test_a_malformed_event_is_named_with_its_field_and_nothing_is_stored(live, fault, field):
    answer = live.send(event(live.id, 1), {**event(live.id, 2), **fault})
    assert answer.status_code == 400
    assert "ide-2" in answer.json()["error"]
    assert field in answer.json()["error"]
    assert live.stored() == []


@pytest.mark.parametrize(
    "body",
    [b"", b"{}", b"[]", b'{"events": [3]}', b'{"events": [', b"\xff", b'{"x":' + b"[" * 100_000],
    ids=lambda body: repr(body[:16]),
)
def test_a_body_that_is_no_batch_is_refused(live, body):
    assert live.client.post("/api/events", content=body).status_code == 400


@pytest.mark.parametrize("value", [b"[" * 400 + b"]" * 400, b'"\xff"', b"1e999"], ids=["deep", "not-utf8", "huge"])
def test_what_is_acknowledged_can_be_read_and_scored(live, server, value):
    body = json.dumps({"event": event(live.id, 1, payload={"unknown": 0})}).encode().replace(b": 0}", b": %b}" % value)
    answer = live.client.post("/api/events", content=body)
    assert answer.status_code in (200, 400)
    assert (
        server.admin.get(f"/api/sessions/{live.id}/events").raise_for_status().text.count("ide-1") == answer.is_success
    )
    assert server.admin.post(f"/api/sessions/{live.id}/score").status_code == 200


def test_a_wildly_wrong_clock_loses_nothing_and_breaks_no_list(live, server):
    times = ["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00"]
    live.send(*(event(live.id, n, timestamp_utc=time) for n, time in enumerate(times))).raise_for_status()
    assert live.summary()["event_counts_by_source"] == {"ide": 2}
    assert server.admin.post(f"/api/sessions/{live.id}/score").status_code == 200


def test_a_session_token_writes_only_its_own_session_and_never_as_the_gateway(live, server):
    other = server.new_session()["id"]
    assert live.send(event(live.id, 1), event(other, 1)).status_code == 403
    assert live.send(event(live.id, 1, "ai")).status_code == 403
    assert live.stored() == []


def test_an_admin_writes_several_sessions_whole_or_not_at_all(live, server):
    other = server.new_session()["id"]
    for unknown in ("nowhere", "nul\0"):
        events = [event(live.id, 1), event(unknown, 1)]
        assert server.admin.post("/api/events", json={"events": events}).status_code == 404
    assert live.stored() == []
    answer = server.admin.post("/api/events", json={"events": [event(live.id, 1), event(other, 1), event(live.id, 2)]})
    assert answer.json() == {"received": 3, "session_ids": [live.id, other]}
    assert live.stored() == [event(live.id, 1), event(live.id, 2)]


def test_concurrent_senders_lose_nothing(live):
    with ThreadPoolExecutor(16) as senders:
        answers = list(senders.map(lambda number: live.send(event(live.id, number % 100)).status_code, range(200)))
    assert set(answers) == {200}
    assert len(live.stored()) == live.summary()["event_counts_by_source"]["ide"] == 100


def test_a_spool_is_taken_for_a_day_after_the_end(live):
    live.client.post(f"/api/sessions/{live.id}/status", json={"status": "invalid"})
    live.change(sessions, submitted_at=now() - timedelta(hours=23))
    assert live.send(event(live.id, 1)).status_code == 200
    live.change(sessions, submitted_at=now() - timedelta(hours=25))
    assert live.send(event(live.id, 2)).status_code == 409
    assert len(live.stored()) == 1


def test_gzip_is_read_and_a_bomb_is_refused(live):
    def send(body):
        return live.client.post("/api/events", content=body, headers={"Content-Encoding": "gzip"}).status_code

    whole = gzip.compress(json.dumps({"event": event(live.id, 1)}).encode())
    assert send(whole) == 200
    assert send(whole[:-9]) == 400
    assert send(gzip.compress(b" " * (backpressure.MAX_REQUEST_BYTES + 1), 1)) == 413


def test_an_oversized_request_is_refused_before_its_body_is_sent(live, server):
    head = f"POST /api/events HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {server.token}\r\n"
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(f"{head}Content-Length: {backpressure.MAX_REQUEST_BYTES + 1}\r\n\r\n".encode())
        assert connection.recv(1000).startswith(b"HTTP/1.1 413")


def test_a_session_at_its_size_limit_takes_no_more(live):
    live.change(tallies, record_bytes=appends.MAX_SESSION_BYTES)
    answer = live.send(event(live.id, 1))
    assert (answer.status_code, "limit" in answer.json()["error"]) == (413, True)
