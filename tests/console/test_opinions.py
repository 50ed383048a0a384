import re
import uuid

import pytest
from sqlalchemy import update

from tests.support.hiring import SOLUTION, deliver, invite, join, submit
from workprint.accounts.audit import audit_entries
from workprint.store.tables.sessions import results


@pytest.fixture(scope="module")
def reviewer(server):
    return server.user(f"reviewer-{uuid.uuid4().hex[:6]}")


def test_what_a_reviewer_said_is_nowhere_until_the_reader_has_decided(server, reviewer, stories):
    name = uuid.uuid4().hex
    session_id, other = server.scored(stories.pastes_from_nowhere, candidate_id=name), server.new_session()["id"]
    page = f"/sessions/{session_id}"
    reviewer.post(f"{page}/notes", data={"ms": 5, "text": "said-in-a-note"}).raise_for_status()
    reviewer.post(f"{page}/dismissals", data={"flag": "suspicious_bulk_paste", "reason": "said-of-a-flag"})
    reviewer.post(f"{page}/decision", data={"decision": "needs_followup", "note": "said-in-deciding"})
    places = [
        *(page, f"{page}/report", f"/api{page}/decision", f"/sessions?view=all&search={name}"),
        *(f"/sessions.csv?search={name}", f"{page}/replay", f"/compare?session={session_id}&session={other}"),
        *(f"/admin/audit?subject={session_id}", f"/api{page}", f"/api{page}/export"),
    ]

    def seen():
        telling = r"said-[a-z-]+|: follow up|: needs_followup|</svg>Follow up|Dismissed by|[Ff]lag dismissed"
        return [set(re.findall(telling, server.admin.get(place).raise_for_status().text)) for place in places]

    assert not any(seen())
    assert "said-" not in server.admin.post(f"{page}/notes", data={"ms": 0, "text": "Mine"}).raise_for_status().text

    server.admin.post(f"{page}/decision", data={"decision": "approve"}).raise_for_status()
    on_page, in_report, in_api, in_queue, in_csv, *_ = seen()
    assert on_page == in_report >= {"said-in-a-note", "said-of-a-flag", "said-in-deciding"}
    assert (in_api, in_queue, in_csv) == ({"said-in-deciding"}, {": follow up"}, {": needs_followup"})


def test_only_its_writer_removes_a_note_and_empty_remarks_are_refused(server, reviewer, stories):
    page = f"/sessions/{server.scored(stories.pastes_from_nowhere)}"
    removal = re.search(r'action="([^"]+/remove)"', reviewer.post(f"{page}/notes", data={"ms": 0, "text": "x"}).text)[1]

    assert server.admin.post(removal).status_code == 404
    assert "No notes yet" in reviewer.post(removal).text
    assert reviewer.post(f"{page}/notes", data={"ms": 0, "text": " "}).status_code == 400
    assert reviewer.post(f"{page}/dismissals", data={"flag": "suspicious_bulk_paste"}).status_code == 400
    assert reviewer.post(f"{page}/dismissals", data={"flag": "excessive_idle", "reason": "x"}).status_code == 404


def test_a_sitting_is_one_entry_in_the_audit_log_whichever_part_is_asked_for(server, reviewer, stories):
    session_id = server.scored(stories.corrects_an_answer)
    reviewer.get(f"/sessions/{session_id}/line?file=main.py&number=1&ms=999999").raise_for_status()
    for part in ("", "/replay", "/report"):
        server.admin.get(f"/sessions/{session_id}{part}").raise_for_status()

    newest = audit_entries(server.installation.db, subject=session_id)[:3]
    assert [(entry.actor.split("-")[0], entry.action) for entry in newest] == [
        ("admin", "session.report_saved"),
        ("admin", "session.viewed"),
        ("reviewer", "session.viewed"),
    ]


def test_a_session_says_what_kind_it_is_and_practice_is_not_shown(server, stories):
    supervised = server.scored(stories.corrects_an_answer, kind="supervised")
    exported = server.admin.get(f"/api/sessions/{server.scored(stories.corrects_an_answer)}/export")
    server.admin.delete(f"/api/sessions/{exported.json()['session']['id']}").raise_for_status()
    imported = server.admin.post("/api/imports", content=exported.content).raise_for_status().json()["id"]

    for session_id, label, caveat in ((supervised, "Supervised", "authoritative"), (imported, "Imported", "a file")):
        page = server.admin.get(f"/sessions/{session_id}").text
        assert f">{label}</span>" in server.admin.get(f"/sessions?search={session_id}").text
        assert (caveat in page, "could not have changed" in page) == (True, False)
    assert server.admin.get(f"/sessions/{server.new_session(kind='practice')['id']}").status_code == 403


def test_a_record_that_no_longer_matches_its_seal_is_not_shown(server, stories):
    session_id = server.scored(stories.corrects_an_answer)
    with server.installation.db.write() as connection:
        connection.execute(update(results).where(results.c.session_id == session_id).values(signature="00" * 64))

    page = server.admin.get(f"/sessions/{session_id}").text
    server.admin.delete(f"/api/sessions/{session_id}").raise_for_status()
    assert ("no longer match their seal" in page, "round(total" in page) == (True, False)


def test_hidden_tests_and_interview_questions_stand_on_the_page(server):
    admitted = join(server, invite(server)).json()
    deliver(server, admitted, lambda work: work.overwrites("", "typing").asks("Fix it", SOLUTION).pastes(SOLUTION))
    submit(server, admitted, wait=True)

    page = server.admin.get(f"/sessions/{admitted['session_id']}").text
    assert "1 of 1 hidden test passed" in page
    assert "never run, changed or asked about" in page
    assert "Reported by their machine" in page


def test_an_earlier_test_run_is_not_called_the_last(server, stories):
    def pipes_its_last_run(session):
        stories.corrects_an_answer(session)
        session.runs("pytest | head -1", 0, "test session starts", "test")

    assert "last test run" not in server.admin.get(f"/sessions/{server.scored(pipes_its_last_run)}").text
