"""A renewed link that is used elsewhere shuts the earlier client out."""

import json

import pytest

from tests.support import hiring
from tests.support.events import event
from tests.support.server import workprint


def renewed(server, candidate):
    invitation = server.admin.get("/api/invitations", params={"search": candidate}).json()[0]
    return server.admin.post(f"/api/invitations/{invitation['id']}/link").json()["link"]


@pytest.fixture
def two_clients(server, request):
    first = hiring.join(server, hiring.invite(server, request.node.name)).json()
    return first, hiring.join(server, renewed(server, request.node.name)).json()


def test_a_replaced_token_can_do_nothing_more(server, two_clients):
    first, second = two_clients
    old, session = server.client(first["session_token"]), f"/api/sessions/{first['session_id']}"

    answers = [
        old.get(f"{session}/bootstrap"),
        old.get(f"{session}/own-record"),
        old.post(f"{session}/test-runs", json={"files": {}}),
        old.post(f"{session}/status", json={"status": "submitted"}),
        old.post(f"{session}/status", json={"status": "invalid"}),
        old.post("/ai/v1/chat/completions", json={"messages": []}),
    ]

    assert [answer.status_code for answer in answers] == [410] * 6
    assert all("continued in another browser" in answer.text for answer in answers)
    assert (first["client_no"], second["client_no"]) == (0, 1)
    assert server.client(second["session_token"]).get(f"{session}/bootstrap").json()["status"] == "created"


def test_renewing_alone_shuts_nobody_out_and_neither_does_coming_back(server):
    first = hiring.join(server, hiring.invite(server, "Stays put")).json()
    bootstrap = f"/api/sessions/{first['session_id']}/bootstrap"

    link = renewed(server, "Stays put")
    assert server.client(first["session_token"]).get(bootstrap).is_success

    second, again = (hiring.join(server, link, "c" * 20).json() for _ in range(2))
    assert again["client_no"] == second["client_no"]
    assert server.client(second["session_token"]).get(bootstrap).is_success


def test_a_link_renewed_after_the_end_lets_the_last_client_deliver(server):
    first = hiring.join(server, hiring.invite(server, "Was offline")).json()
    server.admin.post(f"/api/sessions/{first['session_id']}/status", json={"status": "submitted"})

    hiring.join(server, renewed(server, "Was offline")).raise_for_status()

    hiring.deliver(server, first, lambda session: session.replaces("0", "a + b"))


@pytest.mark.slow
def test_what_a_replaced_client_delivers_is_set_aside_exported_and_imported(server, tmp_path):
    first = hiring.join(server, hiring.invite(server, "Two browsers")).json()
    session_id, old = first["session_id"], server.client(first["session_token"])
    old.post("/api/events", json={"event": event(session_id, 0)}).raise_for_status()
    hiring.join(server, renewed(server, "Two browsers"))

    assert old.post("/api/events", json={"event": event(session_id, 1)}).status_code == 410

    assert len(server.admin.get(f"/api/sessions/{session_id}/events").json()["events"]) == 1
    server.admin.post(f"/api/sessions/{session_id}/score").raise_for_status()
    (tmp_path / "export.json").write_bytes(server.admin.get(f"/api/sessions/{session_id}/export").content)
    workprint("import", tmp_path / "export.json")
    workprint("export", session_id, "--output", tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text())["set_aside"] == [event(session_id, 1)]
