from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func, select, update

from tests.support.parts import eventually
from workprint.store.tables.sessions import batches
from workprint.synthetic.builder import SessionBuilder

CODE = "def double(number):\n    return number * 2\n\nprint(double(21))\n"


def work(builder):
    builder.types(CODE).saves().tests(passed=True)


def recorded(server, **session):
    session = server.new_session(**session)
    builder = SessionBuilder(session_id=session["id"], start=datetime.now(UTC) - timedelta(minutes=5))
    work(builder)
    return f"/api/sessions/{session['id']}", server.client(session["session_token"]), builder.events()


def test_scoring_an_open_session_submits_it(server):
    path = f"/api/sessions/{server.scored(work)}"
    session, result = server.admin.get(path).json(), server.admin.get(f"{path}/scoring").json()
    assert (session["status"], session["has_scoring"], session["integrity_verdict"]) == ("scored", True, "clean")
    assert session["haci_score"] == result["haci_score"] > 0
    assert server.admin.post(f"{path}/score").json() == result
    assert server.admin.get(f"{path}/scoring?revision=2").status_code == 404


def test_a_submitted_session_is_scored_unasked_and_its_rows_are_joined(server):
    path, candidate, events = recorded(server)
    for start in range(0, len(events), 10):
        candidate.post("/api/events", json={"events": events[start : start + 10]}).raise_for_status()
    candidate.post(f"{path}/status", json={"status": "submitted"}).raise_for_status()

    def rows():
        with server.installation.db.read() as connection:
            return connection.scalar(select(func.count()).where(batches.c.session_id == events[0]["session_id"]))

    eventually(lambda: rows() == 1)
    assert server.admin.get(path).json()["status"] == "scored"
    assert server.admin.get(f"{path}/events").json()["events"] == events
    assert server.admin.get(f"{path}/export").status_code == 200


def test_a_candidate_who_submits_again_learns_nothing_of_the_result(server):
    path, candidate, events = recorded(server)
    candidate.post("/api/events", json={"events": events})
    server.admin.post(f"{path}/score")
    answer = candidate.post(f"{path}/status", json={"status": "submitted"}).json()
    assert (answer["status"], answer["haci_score"], answer["integrity_verdict"]) == ("submitted", None, None)


def test_no_answer_to_a_candidate_differs_by_verdict(server):
    verdicts, answers = [], []
    for sources in (("desktop", "ide"), ("desktop",)):
        path, candidate, events = recorded(server)
        candidate.post("/api/events", json={"events": [each for each in events if each["source"] in sources]})
        verdicts.append(server.admin.post(f"{path}/score").json()["integrity"]["verdict"])
        asked = [candidate.post(f"{path}/status", json={"status": status}) for status in ("scored", "invalid")]
        shown = candidate.get(f"{path}/bootstrap").json()["status"]
        answers.append([shown, *((answer.status_code, answer.text) for answer in asked)])
    assert verdicts == ["clean", "invalid"]
    assert answers[0] == answers[1]


def test_a_stream_that_arrives_late_turns_an_invalid_result_into_a_new_revision(server):
    path, candidate, events = recorded(server)
    candidate.post("/api/events", json={"events": [each for each in events if each["source"] == "desktop"]})
    assert server.admin.post(f"{path}/score").json()["integrity"]["verdict"] == "invalid"
    assert server.admin.get(path).json()["invalidation_reasons"] == ["missing_required_streams"]

    candidate.post("/api/events", json={"events": events}).raise_for_status()

    eventually(lambda: server.admin.get(path).json()["status"] == "scored")
    assert server.admin.get(f"{path}/scoring?revision=1").json()["integrity"]["verdict"] == "invalid"
    assert server.admin.get(f"{path}/scoring").json()["files"]["main.py"]["chars_by_origin"]["typed"] > 40


def test_events_changed_in_the_database_no_longer_match_their_seal(server):
    session_id, other = server.scored(work), server.scored(work)
    with server.installation.db.write() as connection:
        swapped = connection.scalar(select(batches.c.data).where(batches.c.session_id == other))
        connection.execute(update(batches).where(batches.c.session_id == session_id).values(data=swapped))
    answer = server.admin.get(f"/api/sessions/{session_id}/export")
    assert answer.status_code == 409
    assert "seal" in answer.json()["error"]
    server.admin.delete(f"/api/sessions/{session_id}")


def test_the_built_in_sample_is_ingested_and_scored(server):
    answer = server.admin.post("/api/demo/replay-fixture").json()
    assert (answer["session"]["kind"], answer["scoring"]["integrity"]["verdict"]) == ("synthetic", "clean")
    assert answer["runtime"]["latest_scored_session_id"] == answer["session"]["id"]


@pytest.mark.parametrize(("route", "part"), [("/extract-features", "feature_vector"), ("/integrity", "integrity")])
def test_a_file_is_scored_whole_or_in_part(server, route, part):
    builder = SessionBuilder()
    work(builder)
    whole = server.admin.post("/score-session", json=builder.session_file()).json()
    assert len(whole["feature_vector"]["signal_values"]) == 51
    assert server.admin.post(route, json=builder.session_file()).json() == whole[part]
