import hashlib
import secrets
import sqlite3
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import timedelta

import msgspec
import pytest
import zstandard
from sqlalchemy import select, update

from tests.support.capture_faults import tiny_png
from tests.support.events import event
from tests.support.hiring import SECRET_SUM, deliver, invite, join, receiving, result_of, submit
from tests.support.parts import eventually
from tests.support.server import serving
from tests.support.upstream import scripted_upstream
from workprint.accounts.principals import OWNER
from workprint.contract.frames import NewFrame
from workprint.hiring.privacy import erase_expired
from workprint.hiring.review.remarks import NewDismissal, NewNote, add_note, dismiss_flag
from workprint.sessions.deliveries import COMMON_TEXT
from workprint.stages import open_installation
from workprint.store.schema import now
from workprint.store.tables import all_tables
from workprint.store.tables.hiring import invitations
from workprint.store.tables.sessions import sessions

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def finished(server, marker, meanwhile=lambda *_: None):
    """A decided session with `marker` in the name, the address, the code, a test's answer and the reviewer's note."""
    admitted = join(server, invite(server, f"Name {marker}", email=f"{marker}@example.com")).json()
    deliver(server, admitted, lambda story: story.opens("adder.py").replaces("0", f"'code {marker}'").saves())
    meanwhile(server, admitted, marker)
    submit(server, admitted)
    assert marker in result_of(server, admitted["session_id"])["hidden_tests"]["outcomes"][0]["detail"]
    decision = {"decision": "reject", "note": f"Reviewer's note {marker}"}
    server.admin.post(f"/api/sessions/{admitted['session_id']}/decision", json=decision).raise_for_status()
    return admitted


def asks_and_is_pictured(server, admitted, marker):
    """Puts `marker` in a prompt and in a screenshot's pixels, and leaves the work with a flag to dismiss."""
    candidate, session_id = server.client(admitted["session_token"]), admitted["session_id"]
    question = {"model": "any", "messages": [{"role": "user", "content": f"prompt {marker}"}]}
    candidate.post("/ai/v1/chat/completions", json=question).raise_for_status()
    candidate.post("/api/events", json={"event": event(session_id, 5) | {"stream_id": "gap"}}).raise_for_status()

    manifest = admitted["manifest"] | {"evidence_settings": {"screenshots_enabled": True}}
    with server.installation.db.write() as connection:
        connection.execute(update(sessions).filter_by(id=session_id).values(manifest=manifest))
    side = 32
    png = tiny_png(0, side, zlib.compress((b"\0" + f"frame {marker}".encode().ljust(side)) * side, 0))
    frame = msgspec.to_builtins(NewFrame("editor", now(), hashlib.sha256(png).hexdigest(), png))
    candidate.post(f"/api/sessions/{session_id}/frames", json=frame).raise_for_status()


def tables_about(server, session_id):
    tables = [table for table in all_tables().tables.values() if "session_id" in table.c]
    with server.installation.db.read() as connection:
        return {each.name for each in tables if connection.execute(select(each).filter_by(session_id=session_id)).all()}


def everything_in(folder):
    """Every byte of every file, and whatever decompresses from any row or from any place in a file."""
    pieces = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    with closing(sqlite3.connect(folder / "workprint.db")) as database:
        for (table,) in database.execute("select name from sqlite_master where type = 'table'").fetchall():
            pieces += [
                cell for row in database.execute(f"select * from {table}") for cell in row if type(cell) is bytes
            ]
    for frame in [frame for piece in pieces for frame in piece.split(ZSTD_MAGIC)[1:]]:
        with suppress(zstandard.ZstdError):
            pieces.append(zstandard.ZstdDecompressor(COMMON_TEXT).decompressobj().decompress(ZSTD_MAGIC + frame))
    return b"".join(pieces)


def test_a_candidate_gets_their_record_and_nothing_that_was_said_of_them(server):
    admitted, other = finished(server, "mine"), join(server, invite(server)).json()
    path = f"/api/sessions/{admitted['session_id']}/own-record"
    answer = server.client(admitted["session_token"]).get(path)
    record = answer.json()
    assert (record["email"], record["agreed_to"][0]["heading"]) == ("mine@example.com", "What is recorded")
    assert "'code mine'" in record["files"]["adder.py"]
    assert "ide.document.changed" in {event["event_type"] for event in record["events"]}
    assert [word for word in (SECRET_SUM, "large numbers", "Reviewer's note", "haci") if word in answer.text] == []
    assert server.client(other["session_token"]).get(path).status_code == 403


@pytest.mark.slow
def test_after_erasure_no_file_holds_anything_of_the_session(tmp_path):
    erased, kept = secrets.token_hex(8), secrets.token_hex(8)
    with receiving() as receiver, scripted_upstream() as upstream, serving(tmp_path, **upstream.settings()) as server:
        server.admin.post("/api/webhooks", json={"url": receiver.url, "allow_private": True}).raise_for_status()
        for marker in (kept, erased):
            session_id = finished(server, marker, asks_and_is_pictured)["session_id"]
            add_note(server.installation.db, OWNER, session_id, NewNote(0, f"pinned {marker}"))
            dismissal = NewDismissal("sequence_gap_detected", f"reason {marker}")
            dismiss_flag(server.installation.db, OWNER, session_id, dismissal)
        eventually(lambda: len(receiver.requests) >= 4)
        assert tables_about(server, session_id) >= {"ai_recorded", "ai_charges", "hidden_runs", "webhook_messages"}
        server.admin.delete(f"/api/sessions/{session_id}").raise_for_status()
        assert tables_about(server, session_id) == set()
        left = everything_in(server.settings.data)
    for place in ("Name", "code", "prompt", "frame", "pinned", "reason", "note"):
        assert f"{place} {kept}".encode() in left
    assert erased.encode() not in left


@pytest.mark.slow
def test_retention_erases_what_is_old_and_only_that(server):
    old, recent = (secrets.token_hex(8) for _ in range(2))
    old_id, recent_id = (finished(server, marker)["session_id"] for marker in (old, recent))
    practice_id = join(server, invite(server, f"Never came {old}"), practice=True).json()["session_id"]
    with server.installation.db.write() as connection:
        for key, days in ((old_id, 3001), (recent_id, 2999), (practice_id, 2)):
            then = now() - timedelta(days=days)
            connection.execute(update(sessions).filter_by(id=key).values(created_at=then, submitted_at=then))
        long_ago = now() - timedelta(days=3001)
        connection.execute(update(invitations).filter_by(candidate=f"Never came {old}").values(expires_at=long_ago))

    def left():
        found = [server.admin.get(f"/api/sessions/{key}").is_success for key in (old_id, recent_id, practice_id)]
        return found, len(server.admin.get("/api/invitations", params={"search": old}).json())

    erase_expired(server.installation)
    assert left() == ([True, True, False], 2)
    with open_installation(msgspec.structs.replace(server.settings, retention_days=3000)) as installation:
        erase_expired(installation)
    assert left() == ([False, True, False], 0)


def test_a_candidate_who_asks_many_times_at_once_takes_one_worker(own_server):
    admitted = join(own_server, invite(own_server)).json()
    candidate = own_server.client(admitted["session_token"])
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(candidate.get, [f"/api/sessions/{admitted['session_id']}/own-record"] * 8)
    assert all(answer.is_success for answer in answers)
    # The second is started if the first call comes while the first worker still warms up.
    assert len(own_server.workers()) <= 2
