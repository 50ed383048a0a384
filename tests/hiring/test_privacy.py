import secrets
import sqlite3
from contextlib import closing, suppress
from datetime import timedelta

import msgspec
import zstandard
from sqlalchemy import update

from tests.support.hiring import SECRET_SUM, deliver, invite, join, receiving, result_of, submit
from tests.support.parts import eventually
from workprint.hiring.privacy import erase_what_is_due
from workprint.stages import open_installation
from workprint.store.schema import now
from workprint.store.tables.hiring import invitations
from workprint.store.tables.sessions import sessions

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def finished(server, marker):
    """A decided session with `marker` in the name, the address, the code, a test's answer and the reviewer's note."""
    admitted = join(server, invite(server, f"Name {marker}", email=f"{marker}@example.com")).json()
    deliver(server, admitted, lambda story: story.opens("adder.py").replaces("0", f"'code {marker}'").saves())
    submit(server, admitted)
    assert marker in result_of(server, admitted["session_id"])["hidden_tests"]["outcomes"][0]["detail"]
    decision = {"decision": "reject", "note": f"Reviewer's note {marker}"}
    server.admin.post(f"/api/sessions/{admitted['session_id']}/decision", json=decision).raise_for_status()
    return admitted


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
            pieces.append(zstandard.ZstdDecompressor().decompressobj().decompress(ZSTD_MAGIC + frame))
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


def test_after_erasure_no_file_holds_anything_of_the_session(own_server):
    erased, kept = secrets.token_hex(8), secrets.token_hex(8)
    with receiving() as receiver:
        own_server.admin.post("/api/webhooks", json={"url": receiver.url, "allow_private": True}).raise_for_status()
        admitted, _ = finished(own_server, erased), finished(own_server, kept)
        eventually(lambda: len(receiver.requests) == 4)
    own_server.admin.delete(f"/api/sessions/{admitted['session_id']}").raise_for_status()
    left = everything_in(own_server.settings.data)
    assert f"code {kept}".encode() in left
    assert erased.encode() not in left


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

    erase_what_is_due(server.installation)
    assert left() == ([True, True, False], 2)
    with open_installation(msgspec.structs.replace(server.settings, retention_days=3000)) as installation:
        erase_what_is_due(installation)
    assert left() == ([False, True, False], 0)
