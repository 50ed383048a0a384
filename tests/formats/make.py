"""Writes the samples for a new stored format: python -m tests.formats.make tests/formats/NUMBER

All of it is synthetic, and its key and token open nothing else.
"""

import json
import sys
import tempfile
from pathlib import Path

from tests.sessions.test_frames import Candidate, shot
from tests.support import hiring
from tests.support.events import event
from tests.support.server import serving, workprint


def fill(server):
    """Gives the id of the session to export."""
    admin = server.admin
    sample = admin.post("/api/demo/replay-fixture").json()["session"]["id"]
    server.user("reviewer").post(f"/api/sessions/{sample}/decision", json={"decision": "approve"}).raise_for_status()
    admin.post(f"/api/sessions/{sample}/decision", json={"decision": "needs_followup", "note": "Ask ✓"})
    admin.post(f"/sessions/{sample}/notes", data={"ms": 1000, "text": "A pinned note"})

    invited = hiring.join(server, hiring.invite(server, "Sample invitee")).json()
    hiring.deliver(server, invited, lambda session: session.replaces("0", "a + b").saves())
    hiring.submit(server, invited, wait=True)

    live = Candidate(server)
    live.send(shot()).raise_for_status()
    for number in (1, 2):
        live.client.post("/api/events", json={"event": event(live.id, number, own_key=True)}).raise_for_status()
    admin.post(f"/api/sessions/{server.new_session()['id']}/status", json={"status": "invalid"})
    admin.post("/api/webhooks", json={"url": "http://127.0.0.1:9/hook", "allow_private": True}).raise_for_status()
    return sample


def answers(server):
    sessions = [f"/api/sessions/{each['id']}" for each in server.admin.get("/api/sessions").json()]
    paths = [session + part for session in sessions for part in ("", "/events", "/scoring", "/decision", "/frames")]
    paths += ["/api/tasks", "/api/webhooks"]
    return {path: answer.json() for path in paths if (answer := server.admin.get(path)).is_success}


if __name__ == "__main__":
    (folder := Path(sys.argv[1])).mkdir()
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch)) as server:
        exported = fill(server)
        workprint("export", exported, "--output", folder / "export.json", env=server.env)
        workprint("backup", folder / "backup.zip", env=server.env)
        known = {"key": server.installation.key.public, "token": server.token, "answers": answers(server)}
    (folder / "expected.json").write_text(json.dumps(known, separators=(",", ":")) + "\n")
