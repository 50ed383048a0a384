import csv
import io
import uuid

import pytest

from tests.support.pages import add_copies
from workprint.accounts.principals import OWNER, Principal
from workprint.console.words import ARCHETYPES
from workprint.hiring.review.queue import PAGE_SIZE, QueueQuery, queue_page

CODE = "def area(width, height):\n    return max(width * height, 0)\n"


@pytest.fixture(scope="module")
def scored(server):
    return server.scored(lambda session: session.types(CODE).saves().tests())


@pytest.fixture
def task():
    return uuid.uuid4().hex


def queue(server, viewer=OWNER, **query):
    with server.installation.db.read() as connection:
        return queue_page(connection, viewer, QueueQuery(**query))


def rows(server, task):
    text = server.admin.get(f"/sessions.csv?task={task}&order=name").content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_pages_hold_each_session_once_and_the_csv_holds_them_all(server, scored, task):
    names = [f"Candidate {number:03}" for number in range(PAGE_SIZE + 3)]
    add_copies(server, scored, names, manifest_id=task)
    add_copies(server, scored, ["Practising"], manifest_id=task, kind="practice")

    pages = [queue(server, task=task, order="name", page=number) for number in (1, 99)]
    assert [entry.session.candidate_id for page in pages for entry in page.entries] == names
    assert [row["candidate"] for row in rows(server, task)] == names


def test_a_decision_moves_a_session_for_its_reviewer_alone(server, scored, task):
    first, _ = add_copies(server, scored, ["One", "Two"], manifest_id=task)
    add_copies(server, scored, ["Working"], manifest_id=task, status="active")
    for decision in ("reject", "approve"):
        server.admin.post(f"/api/sessions/{first}/decision", json={"decision": decision})

    assert queue(server, task=task).counts == {"waiting": 1, "decided": 1, "live": 1, "all": 3}
    theirs = queue(server, Principal("someone", "reviewer"), task=task, order="name")
    assert theirs.counts["waiting"] == 2
    assert [(entry.panel.reviewers, entry.panel.history) for entry in theirs.entries] == [(1, []), (0, [])]


def test_filters_and_orders_go_by_the_result(server, scored, task):
    add_copies(server, scored, ["Low"], manifest_id=task, haci_score=10, predicted_archetype="Blind Copier")
    add_copies(server, scored, ["High"], manifest_id=task, haci_score=90, integrity_verdict="review")

    def names(**query):
        return [entry.session.candidate_id for entry in queue(server, task=task, **query).entries]

    assert names(order="lowest") == names(order="highest")[::-1] == ["Low", "High"]
    assert (names(archetype="Blind Copier"), names(integrity="review")) == (["Low"], ["High"])
    assert server.admin.get("/sessions?order=luck").status_code == 400


def test_a_cell_that_a_spreadsheet_would_run_stays_text(server, scored, task):
    formulas = ['=HYPERLINK("x","y")', "+1", "-1", "@SUM(A1)", "\t=1", "\r\n=1", "＝1"]
    plain = ['Zoë, "Z"; =1', "O'Neil-Smith"]
    first, *_ = add_copies(server, scored, formulas + plain, manifest_id=task)
    server.admin.post(f"/api/sessions/{first}/decision", json={"decision": "approve", "note": "=1+1"})

    found = {row["candidate"]: row for row in rows(server, task)}
    assert found.keys() == {*(f"'{name}" for name in formulas), *plain}
    row = found[f"'{formulas[0]}"]
    assert (row["your_note"], row["verification"], row["typed_chars"]) == ("'=1+1", "100.0", str(len(CODE)))


def test_a_session_with_no_score_has_no_archetype_anywhere(server):
    session_id = server.scored(lambda work: work.types("x = 1\n").saves())
    page = f"/sessions/{session_id}"

    for address in (page, f"{page}/report", f"/sessions.csv?search={session_id}", f"/api{page}"):
        text = server.admin.get(address).raise_for_status().text
        assert [name for name in ARCHETYPES if name in text] == [], address
    for name in ARCHETYPES:
        assert page not in server.admin.get("/sessions", params={"search": session_id, "archetype": name}).text
