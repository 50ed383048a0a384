"""What a session's page says of the record itself: who vouches for each part, and what is missing from it."""

import re
from datetime import UTC, datetime

import pytest
from sqlalchemy import update

from workprint.contract.events import Payload
from workprint.gateway.event_log import EventBatch, PendingEvent, store_batches
from workprint.store.tables.sessions import results
from workprint.synthetic.builder import SessionBuilder


def page_of(site, session_id, part=""):
    return site.admin.get(f"/sessions/{session_id}{part}").raise_for_status().text


def test_an_agents_run_is_only_reported_though_it_came_through_the_gateway(site):
    session_id, now = site.new_session()["id"], datetime.now(UTC)
    entries = [
        PendingEvent("run", "ai.tool_result", now, Payload(command="pytest", exit_code=0)),
        PendingEvent("first", "ai.prompt", now, Payload(prompt_text="Why?")),
        PendingEvent("second", "ai.prompt", now, Payload(prompt_text="How?")),
    ]
    with site.installation.db.write() as connection:
        store_batches(connection, [EventBatch(session_id, "thread", entries)])

    seen, told = page_of(site, session_id).split("<h3>The server was told</h3>")
    assert "<dt>AI gateway</dt><dd>2 events</dd>" in seen
    assert re.search(r"Agent.{1,5}s commands</dt><dd>1 event · reported by their machine", told)


def test_scoring_again_is_not_put_down_to_late_events(site, stories):
    session_id = site.scored(stories.corrects_an_answer)
    with site.installation.db.write() as connection:
        connection.execute(update(results).where(results.c.session_id == session_id).values(revision=2))
    page = page_of(site, session_id)
    assert ("(revision 2)" in page, "late events" in page) == (True, False)


@pytest.mark.parametrize("partial", [True, None])
def test_an_answer_that_was_cut_short_says_so(site, partial):
    code = "total = round(first + second, 2) * rate_of_exchange\n"
    session_id = site.scored(lambda work: work.asks("Add", code, via="gateway", partial=partial).pastes(code))
    for part in ("", "/report", "/line?file=main.py&number=1&ms=999999"):
        assert ("Cut short" in page_of(site, session_id, part)) == bool(partial)


def test_what_an_agent_asked_for_itself_is_listed_as_not_scored(site):
    session_id = site.scored(lambda work: work.emit("ai", "ai.side_response", response_text="A <b>title</b>"))
    for part in ("", "/report"):
        page = page_of(site, session_id, part)
        assert "The agent marked this request as its own. It is not scored." in page
        assert "A &lt;b&gt;title&lt;/b&gt;" in page


def test_an_import_names_the_key_that_sealed_its_file_or_says_that_none_did(site, stories):
    own = site.scored(stories.corrects_an_answer)
    assert "The file " not in page_of(site, own)
    exported = site.admin.get(f"/api/sessions/{own}/export").content
    site.admin.delete(f"/api/sessions/{own}").raise_for_status()
    sealed = site.admin.post("/api/imports", content=exported).raise_for_status().json()["id"]
    plain = site.admin.post("/api/imports", json=SessionBuilder().session_file()).raise_for_status().json()["id"]

    for part in ("", "/report"):
        assert f"sealed by key <code>{site.installation.key.public}</code>" in page_of(site, sealed, part)
        assert "The file had no seal" in page_of(site, plain, part)
