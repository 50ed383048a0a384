import csv
import io
import uuid

import pytest

from tests.support.events import event


@pytest.fixture(scope="module")
def reviewers(server):
    return [server.user(f"{name}-{uuid.uuid4().hex[:6]}") for name in ("first", "second")]


@pytest.fixture
def address(server):
    return f"/api/sessions/{server.new_session()['id']}/decision"


def test_a_session_starts_with_no_decision(server, address):
    assert server.admin.get(address).json() == {"decision": None}


def test_a_changed_mind_keeps_its_history_and_a_repeat_adds_nothing(server, address):
    server.admin.post(address, json={"decision": "needs_followup", "note": "Ask about \0 the regex"})
    server.admin.post(address, json={"decision": "approve"})
    answer = server.admin.post(address, json={"decision": "approve"}).json()

    assert answer == server.admin.get(address).json()
    assert (answer["decision"], answer["note"], answer["reviewer"]) == ("approve", "", "admin")
    assert [(old["decision"], old["note"]) for old in answer["history"]] == [
        ("approve", ""),
        ("needs_followup", "Ask about \0 the regex"),
    ]
    assert answer["decided_at"] > answer["history"][1]["decided_at"]


def test_nobody_sees_another_decision_before_giving_their_own(server, reviewers, address):
    first, second = reviewers
    first.post(address, json={"decision": "reject"}).raise_for_status()
    elsewhere = f"/api/sessions/{server.new_session()['id']}/decision"
    second.post(elsewhere, json={"decision": "approve"}).raise_for_status()

    assert second.get(address).json() == server.admin.get(address).json() == {"decision": None}

    second.post(address, json={"decision": "approve"})
    assert [seen["decision"] for seen in second.get(address).json()["history"]] == ["approve", "reject"]
    assert first.get(address).json()["decision"] == "reject"


def test_a_decision_that_outlives_its_result_is_marked_everywhere_until_it_is_confirmed(server, reviewers):
    first, second = reviewers
    session_id, other = server.scored(lambda work: work.types("x = 1\n")), server.new_session()["id"]
    page, address = f"/sessions/{session_id}", f"/api/sessions/{session_id}/decision"
    for reviewer in reviewers:
        reviewer.post(address, json={"decision": "approve"}).raise_for_status()

    def marks():
        [row] = csv.DictReader(io.StringIO(first.get(f"/sessions.csv?search={session_id}").text))
        pages = (
            page,
            f"{page}/report",
            f"/sessions?view=all&search={session_id}",
            f"/compare?session={session_id}&session={other}",
        )
        return (
            first.get(address).json()["outdated"],
            row["your_decision_outdated"],
            row["other_decisions"].partition(": ")[2],
            [first.get(each).text.lower().count("on an earlier result<") for each in pages],
            f'href="{page}"' in first.get(f"/sessions?view=waiting&search={session_id}").text,
        )

    assert marks() == (False, "no", "approve", [0, 0, 0, 0], False)

    server.admin.post("/api/events", json={"event": event(session_id, 1, stream_id="late")}).raise_for_status()
    server.admin.post(f"/api/sessions/{session_id}/score").raise_for_status()
    assert marks() == (True, "yes", "approve (outdated)", [2, 2, 1, 1], True)
    # From a page that was opened before the new result.
    second.post(f"{page}/decision", data={"decision": "reject", "revision": 1}).raise_for_status()
    assert second.get(address).json()["outdated"] is True
    assert second.post(address, json={"decision": "reject", "revision": 3}).status_code == 400

    confirmed = first.post(address, json={"decision": "approve"}).json()
    assert [(each["revision"], each["outdated"]) for each in confirmed["history"][:2]] == [(2, False), (1, True)]
    assert marks()[:3] + marks()[4:] == (False, "no", "reject (outdated)", False)


def test_a_wrong_decision_or_session_is_refused_by_name(server, address):
    wrong = server.admin.post(address, json={"decision": "hire"})
    practice = server.new_session(kind="practice")["id"]

    assert (wrong.status_code, "decision" in wrong.json()["error"]) == (400, True)
    assert server.admin.get("/api/sessions/gone/decision").status_code == 404
    assert server.admin.post("/api/sessions/gone/decision", json={"decision": "approve"}).status_code == 404
    assert server.admin.post(f"/api/sessions/{practice}/decision", json={"decision": "approve"}).status_code == 409
