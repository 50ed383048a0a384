import json
import uuid
from datetime import timedelta

import pytest

from tests.support.events import event
from tests.support.parts import eventually
from workprint.accounts.principals import OWNER
from workprint.sessions.lifecycle import open_session
from workprint.sessions.manifests import BUILT_IN
from workprint.store.schema import now


def manifest(server, **changes):
    return {**server.admin.get("/api/manifests").json()[0], "id": f"own-{uuid.uuid4()}", **changes}


def test_the_built_in_manifests_require_their_streams(server):
    streams = {each["id"]: each["required_streams"] for each in server.admin.get("/api/manifests").json()}
    assert streams["manifest-python-cli"] == streams["manifest-python-cli-live-full"] == ["desktop", "ide", "browser"]
    assert streams["manifest-python-cli-live-desktop-ide"] == ["desktop", "ide"]
    assert streams["manifest-python-cli-web"] == ["ide"]


def test_a_session_keeps_the_manifest_that_it_started_with(server):
    own = manifest(server, allowed_sites=["docs.python.org"])
    server.admin.post("/api/manifests", json=own).raise_for_status()
    session = server.new_session(own["id"])
    server.admin.post("/api/manifests", json={**own, "allowed_sites": []}).raise_for_status()

    bootstrap = server.client(session["session_token"]).get(f"/api/sessions/{session['id']}/bootstrap").json()

    assert bootstrap["allowed_sites"] == ["docs.python.org"]
    assert bootstrap["ingestion_event_endpoint"] == f"{server.url}/api/events"
    assert "session_token" not in server.admin.get(f"/api/sessions/{session['id']}").json()


def test_a_manifest_cannot_reject_by_itself(server):
    answer = server.admin.post("/api/manifests", json=manifest(server, decision_policy={"auto_reject_enabled": True}))
    assert (answer.status_code, "only a person" in answer.json()["error"]) == (400, True)


def test_a_manifest_saved_by_notepad_is_read(server):
    own = manifest(server)
    body = b"\xef\xbb\xbf" + json.dumps(own, indent=2).replace("\n", "\r\n").encode()
    assert server.admin.post("/api/manifests", content=body).json() == own


@pytest.mark.parametrize(
    ("steps", "last_answer"),
    [
        (["active", "submitted"], 200),
        (["submitted", "submitted"], 200),
        (["active", "invalid"], 200),
        (["failed", "submitted"], 200),
        (["scored"], 409),
        (["active", "created"], 409),
        (["submitted", "active"], 409),
        (["invalid", "submitted"], 409),
        (["paused"], 400),
    ],
)
def test_only_possible_changes_of_status_are_made(server, steps, last_answer):
    path = f"/api/sessions/{server.new_session()['id']}/status"
    answers = [server.admin.post(path, json={"status": step}).status_code for step in steps]
    assert answers == [200] * (len(steps) - 1) + [last_answer]


def test_an_abandoned_session_keeps_its_reason_and_is_not_scored(server):
    session = server.new_session()
    path = f"/api/sessions/{session['id']}"
    server.client(session["session_token"]).post(f"{path}/status", json={"status": "invalid", "reason": "No editor"})
    assert server.admin.get(path).json()["invalidation_reasons"] == ["No editor"]
    assert server.admin.post(f"{path}/score").status_code == 409


def test_a_candidate_cannot_withdraw_what_they_submitted(server):
    session = server.new_session("manifest-python-cli-web")
    candidate, path = server.client(session["session_token"]), f"/api/sessions/{session['id']}/status"
    candidate.post("/api/events", json={"event": event(session["id"], 1)})
    candidate.post(path, json={"status": "submitted"})
    assert candidate.post(path, json={"status": "invalid"}).status_code == 409


def test_the_server_submits_at_the_deadline(server):
    with server.installation.db.write() as connection:
        deadline = now() + timedelta(seconds=1)
        web = BUILT_IN["manifest-python-cli-web"]
        session = open_session(connection, OWNER, web, "Candidate", "remote", deadline_at=deadline)
    path = f"/api/sessions/{session.id}"
    eventually(lambda: server.admin.get(path).json()["has_scoring"])
    assert server.admin.get(path).json()["submitted_at"] == server.admin.get(path).json()["deadline_at"]


def test_pages_of_the_list_join_up_while_sessions_are_added(server):
    name = f"100%_{uuid.uuid4()}"
    created = [server.new_session(candidate_id=name)["id"] for _ in range(5)]
    answer = server.admin.get("/api/sessions", params={"search": name.upper(), "status": "created", "limit": 2})
    seen = answer.json()
    while "next" in answer.links:
        server.new_session(candidate_id=name)
        answer = server.admin.get(answer.links["next"]["url"])
        seen += answer.json()
    assert [each["id"] for each in seen] == created[::-1]


@pytest.mark.parametrize("query", ["limit=0", "status=lost", "after=never", "search=%00"])
def test_a_bad_filter_is_refused(server, query):
    assert server.admin.get(f"/api/sessions?{query}").status_code == 400


def test_an_erased_session_is_gone_with_its_token(server):
    session = server.new_session()
    candidate, path = server.client(session["session_token"]), f"/api/sessions/{session['id']}"
    candidate.post("/api/events", json={"event": event(session["id"], 1)}).raise_for_status()
    assert server.admin.delete(path).status_code == 204
    assert {server.admin.get(path + rest).status_code for rest in ("", "/events", "/scoring", "/export")} == {404}
    assert candidate.post("/api/events", json={"event": event(session["id"], 2)}).status_code in (401, 404)
