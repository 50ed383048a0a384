import json
import random

import pytest

from tests.support.server import workprint
from workprint.accounts.principals import OWNER
from workprint.contract.errors import BadInput
from workprint.contract.settings import load_settings
from workprint.sessions.exports import export_session, verify_export
from workprint.sessions.imports import import_session
from workprint.stages import open_installation
from workprint.synthetic.builder import SessionBuilder


@pytest.fixture(scope="module")
def exported(server):
    session_id = server.admin.post("/api/demo/replay-fixture").json()["session"]["id"]
    path = f"/api/sessions/{session_id}"
    return server.admin.get(f"{path}/export").content, server.admin.get(f"{path}/scoring").json()


@pytest.mark.slow
def test_an_export_gives_the_same_result_in_an_empty_installation_and_as_a_file(exported, tmp_path):
    sealed, result = exported
    (file := tmp_path / "session é.json").write_bytes(sealed)

    assert workprint("import", file).stdout.strip() == result["session_id"]

    report = json.loads(workprint("report", "--json").stdout)
    assert report.pop("session")["kind"] == "synthetic"
    assert report == result == json.loads(workprint("score", file, "--json").stdout)


def test_any_one_changed_byte_fails(exported, server):
    sealed, key = exported[0], server.installation.key.public
    assert verify_export(sealed, key) == key
    choose = random.Random(1)
    for place in [*range(40), *range(len(sealed) - 240, len(sealed)), *choose.sample(range(len(sealed)), 200)]:
        changed = bytearray(sealed)
        changed[place] ^= 1 << choose.randrange(8)
        with pytest.raises(BadInput):
            verify_export(bytes(changed), key)


def test_a_seal_by_another_key_fails_verify(exported, server, tmp_path):
    (file := tmp_path / "export.json").write_bytes(exported[0])
    key = server.installation.key.public
    assert "another key" in workprint("verify", file, check=False).stderr
    workprint("verify", file, "--key", key)

    with open_installation(load_settings()) as forger:
        file.write_bytes(export_session(forger, OWNER, import_session(forger, OWNER, file).id))
    assert workprint("verify", file, "--key", key, check=False).returncode == 1


def test_a_changed_export_is_not_imported(exported, server):
    answer = server.admin.post("/api/imports", content=exported[0].replace(b"main.py", b"mein.py"))
    assert (answer.status_code, "changed" in answer.json()["error"]) == (400, True)
    assert server.admin.post("/api/imports", content=exported[0]).status_code == 409


def test_a_running_sessions_export_imports_with_its_replay_and_is_never_scored(server):
    session_id = server.new_session()["id"]
    path, events = f"/api/sessions/{session_id}", SessionBuilder(session_id).types("half = done(" * 9).events()
    server.admin.post("/api/events", json={"events": events}).raise_for_status()
    sealed = server.admin.get(f"{path}/export").content
    server.admin.delete(path).raise_for_status()

    imported = server.admin.post("/api/imports", content=sealed).raise_for_status().json()

    assert (imported["status"], imported["has_scoring"], imported["haci_score"]) == ("invalid", False, None)
    assert server.admin.post(f"{path}/score").status_code == 409
    assert len(server.admin.get(f"{path}/events").json()["events"]) == len(events)
    page = server.admin.get(f"/sessions/{session_id}").text
    assert ("Not finished" in page, "exported before the session ended" in page) == (True, True)


def test_plain_files_that_share_an_id_are_both_imported_and_each_only_once(server):
    def upload(text):
        events = SessionBuilder(session_id="same-id").types(text).saves().events()
        body = "\r\n\r\n".join(json.dumps({**event, "own_key": 1}) for event in events)
        return server.admin.post("/api/imports", content=body).raise_for_status().json()["id"]

    first, second = upload("one = 1\n"), upload("two = 2\n")

    assert first != second == upload("two = 2\n")
    events = server.admin.get(f"/api/sessions/{second}/events").json()["events"]
    assert {(event["session_id"], event["own_key"]) for event in events} == {(second, 1)}
