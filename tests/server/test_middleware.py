import json

import pytest

from tests.support.events import event
from workprint.accounts.tokens import issue_cookie
from workprint.server.addresses import Addresses, Ports

NEW = {"manifest_id": "manifest-python-cli", "candidate_id": "Candidate"}


@pytest.mark.parametrize("path", ["/health", "/api/sessions", "/api/events"])
def test_a_name_that_someone_else_points_here_is_not_served(server, path):
    assert server.admin.get(path, headers={"Host": f"rebound.example:{server.port}"}).status_code == 403


@pytest.mark.parametrize(
    ("listening", "public_url", "asked", "served"),
    [
        ("127.0.0.1", None, "LOCALHOST:4010", True),
        ("127.0.0.1", None, "[::1]:4010", True),
        ("127.0.0.1", None, "localhost.example.com", False),
        ("127.0.0.1", None, "192.0.2.7", False),
        ("127.0.0.1", None, "[", False),
        ("127.0.0.1", None, "", False),
        ("127.0.0.1", "https://hire.example.com/", "hire.example.com", True),
        ("0.0.0.0", None, "192.0.2.7:4010", True),
        ("0.0.0.0", None, "hire.example.com", False),
    ],
)
def test_which_names_are_served(listening, public_url, asked, served):
    assert Addresses(listening, Ports(), public_url).answers_to(asked) is served


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "OWN"}, 200),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({}, 403),
    ],
)
def test_a_cookie_changes_things_only_from_our_own_pages(server, headers, status):
    with server.installation.db.write() as connection:
        cookie = {"Cookie": f"workprint={issue_cookie(connection, 'admin')}"}
    sent = {name: value.replace("OWN", server.url) for name, value in headers.items()}
    assert server.client().post("/api/sessions", json=NEW, headers=cookie | sent).status_code == status


def test_metrics_and_the_log_name_routes_and_hold_no_token_or_words(server):
    session = server.new_session(candidate_id="canary-name")
    candidate = server.client(session["session_token"])
    candidate.post("/api/events", json={"event": event(session["id"], 1, payload={"command_id": "canary-words"})})
    candidate.post("/api/events", json={"event": event(session["id"], 2, "canary-words")})
    server.admin.get("/api/sessions", params={"search": "canary-name", "limit": 0})
    server.client().get("/login/canary-code")

    metrics, log = server.admin.get("/metrics").text, server.log.read_text()

    assert 'workprint_request_seconds_count{method="POST",route="/api/events",status="200"}' in metrics
    logged = {(line.get("route"), line.get("status")) for line in map(json.loads, log.splitlines())}
    assert logged >= {("/api/sessions", 400), ("/api/events", 400)}
    for secret in ("canary", session["session_token"], server.token):
        assert secret not in metrics + log
