import socket
from datetime import timedelta

import pytest
from sqlalchemy import update
from standardwebhooks import Webhook, WebhookVerificationError

from tests.support.hiring import invite, join, receiving, submit
from tests.support.parts import eventually
from workprint.contract.errors import Forbidden
from workprint.hiring.webhooks import client
from workprint.hiring.webhooks.outbox import RETRY_DELAYS
from workprint.store.schema import now
from workprint.store.tables.sessions import jobs


@pytest.fixture
def add_hook(server):
    added = []

    def add(receiver):
        answer = server.admin.post("/api/webhooks", json={"url": receiver.url, "allow_private": True})
        added.append(answer.raise_for_status().json())
        return added[-1]

    yield add
    for hook in added:
        server.admin.delete(f"/api/webhooks/{hook['id']}").raise_for_status()


def hurried(server, hook, state, **job):
    """The hook's messages once all are in `state`. Each retry is made due at once."""

    def settled():
        with server.installation.db.write() as connection:
            waiting = (jobs.c.kind == "webhook") & (jobs.c.due_at > now() + timedelta(seconds=30))
            connection.execute(update(jobs).where(waiting).values(due_at=now(), **job))
        messages = server.admin.get(f"/api/webhooks/{hook['id']}/messages").json()
        return all(each["state"] == state for each in messages) and messages

    return eventually(settled)


def test_scored_and_decided_arrive_signed_and_without_the_note(server, add_hook):
    with receiving() as receiver:
        hook = add_hook(receiver)
        link = invite(server, "Zoë", email="zoe@example.com")
        submit(server, join(server, link, practice=True).json(), wait=True)
        admitted = join(server, link).json()
        submit(server, admitted, wait=True)
        decision = {"decision": "approve", "note": "Private"}
        server.admin.post(f"/api/sessions/{admitted['session_id']}/decision", json=decision).raise_for_status()
        hurried(server, hook, "delivered")
    heard = [Webhook(hook["secret"]).verify(*request) for request in receiver.requests]
    assert "Practice" not in str(heard)
    mine = {each["type"]: each["data"] for each in heard if each["data"]["session_id"] == admitted["session_id"]}
    assert mine["session.scored"]["hidden_tests"] == {"passed": 0, "of": 1}
    assert (mine["session.decided"]["decision"], mine["session.decided"]["email"]) == ("approve", "zoe@example.com")
    assert "Private" not in str(heard)
    assert mine["session.decided"]["revision"] == mine["session.scored"]["revision"] == 1
    assert (mine["session.scored"]["haci_score"], mine["session.scored"]["predicted_archetype"]) == (None, None)
    body, headers = receiver.requests[0]
    with pytest.raises(WebhookVerificationError):
        Webhook(hook["secret"]).verify(body + b" ", headers)
    assert hook["secret"] not in server.admin.get("/api/webhooks").text


def test_a_message_is_retried_then_given_up_and_can_be_sent_again(own_server):
    server = own_server
    with receiving(500, 307, 503) as receiver:
        hook = server.admin.post("/api/webhooks", json={"url": receiver.url, "allow_private": True}).json()
        server.admin.post(f"/admin/webhooks/{hook['id']}/test")
        [failed] = hurried(server, hook, "failed", failures=len(RETRY_DELAYS))
        assert (failed["attempts"], failed["problem"]) == (3, "The receiver answered 503.")
        server.admin.post(f"/admin/webhooks/{hook['id']}/resend")
        hurried(server, hook, "delivered")
    assert [headers["webhook-id"] for _, headers in receiver.requests] == [failed["id"]] * 4


def test_a_private_address_is_refused_when_added_and_again_when_called(server):
    with receiving() as receiver:
        for host in ("127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"):
            url = f"https://{host}:{receiver.server_port}/"
            assert "private address" in server.admin.post("/api/webhooks", json={"url": url}).json()["error"]
        with pytest.raises(Forbidden):
            client.post(receiver.url, b"{}", {}, allow_private=False)
    assert receiver.requests == []
    assert server.admin.post("/api/webhooks", json={"url": "file:///x", "allow_private": True}).status_code == 400


@pytest.mark.parametrize("address", ["10.0.0.1", "100.64.0.1", "0.0.0.0", "::1", "fd00::1", "fe80::1", "fec0::1"])
def test_private_ranges_are_known(address):
    assert not client.is_public(address)


def test_an_ipv4_address_inside_an_ipv6_one_is_judged_as_itself():
    assert [client.is_public(each) for each in ("64:ff9b::a00:1", "2002:a00:1::", "64:ff9b::b00:1")] == [
        False,
        False,
        True,
    ]


def test_the_call_goes_to_the_address_that_was_checked_and_past_any_proxy(monkeypatch):
    with receiving() as receiver, receiving() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        monkeypatch.setenv("NO_PROXY", "")
        monkeypatch.setattr(client, "addresses_of", lambda *_, **__: ["127.0.0.1"])
        client.post(f"http://hooks.localhost:{receiver.server_port}/", b"{}", {}, allow_private=True)
    assert (receiver.requests[0][1]["Host"], proxy.requests) == (f"hooks.localhost:{receiver.server_port}", [])


def test_a_receiver_that_never_answers_is_given_up_on(monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(client.NotDelivered):
        client.post(f"http://127.0.0.1:{silent.getsockname()[1]}/", b"{}", {}, allow_private=True)
