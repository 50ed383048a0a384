import itertools
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.events import event
from tests.support.parts import eventually
from tests.support.server import serving, workprint
from workprint.accounts.principals import OWNER
from workprint.contract.sessions import NewSession
from workprint.contract.settings import load_settings, private_folder, settings_environment
from workprint.sessions.exports import export_session, verify_export
from workprint.sessions.lifecycle import create_session
from workprint.sessions.samples import replay_fixture
from workprint.stages import open_installation
from workprint.store.backups import back_up

SAMPLE = NewSession("manifest-python-cli", "Candidate", "synthetic")


@pytest.mark.slow
def test_a_backup_taken_under_load_restores_whole(server, new_database, tmp_path):
    scored = server.admin.post("/api/demo/replay-fixture").json()["scoring"]
    live = server.new_session()
    (server.settings.data / "assist").mkdir(exist_ok=True)
    (server.settings.data / "assist" / "attempt.json").write_text("{}")
    acknowledged, done = [], threading.Event()

    def record():
        for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count(1)):
            server.admin.post("/api/events", json={"event": event(live["id"], number)}).raise_for_status()
            acknowledged.append(number)

    with ThreadPoolExecutor() as thread:
        recording = thread.submit(record)
        try:
            before = eventually(lambda: len(acknowledged) > 20 and len(acknowledged))
            workprint("backup", tmp_path / "backup.zip", env=server.env)
        finally:
            done.set()
        recording.result()

    url = new_database()
    workprint("restore", tmp_path / "backup.zip", env={"WORKPRINT_DATABASE_URL": url or ""})
    with serving(tmp_path, url) as restored:
        old_token, path = restored.client(server.token), f"/api/sessions/{live['id']}"
        events = old_token.get(f"{path}/events").json()["events"]
        assert len(events) >= before
        assert events == [event(live["id"], number) for number in acknowledged[: len(events)]]
        assert old_token.get(path).json()["event_counts_by_source"] == {"ide": len(events)}
        assert old_token.get(f"/api/sessions/{scored['session_id']}/scoring").json() == scored
        assert restored.installation.key.public == server.installation.key.public
        assert (restored.settings.data / "assist" / "attempt.json").read_text() == "{}"
        candidate = restored.client(live["session_token"])
        candidate.post("/api/events", json={"event": event(live["id"], 0)}).raise_for_status()


def test_a_restore_replaces_nothing_and_takes_no_damaged_file(own_server, tmp_path):
    own_server.new_session()
    workprint("backup", file := tmp_path / "backup.zip")
    assert "workprint stop" in workprint("restore", file, check=False).stderr
    own_server.kill()
    assert "already holds" in workprint("restore", file, check=False).stderr
    file.write_bytes(file.read_bytes()[:-100])
    assert "damaged" in workprint("restore", file, env={"WORKPRINT_DATA": str(tmp_path / "new")}, check=False).stderr


def test_a_sqlite_installation_moves_to_postgresql(own_server, postgres, tmp_path):
    session_id = own_server.admin.post("/api/demo/replay-fixture").json()["session"]["id"]
    export = own_server.admin.get(f"/api/sessions/{session_id}/export").content
    own_server.kill()

    workprint("move-to-postgres", env={"WORKPRINT_DATABASE_URL": (url := postgres.new_database())})

    with serving(tmp_path, url) as moved:
        assert moved.client(own_server.token).get(f"/api/sessions/{session_id}/export").content == export
        assert moved.admin.post("/api/demo/replay-fixture").is_success


def test_a_backup_of_the_wrong_folder_leaves_the_last_one_alone(tmp_path):
    (file := tmp_path / "backup.zip").write_bytes(b"last night's")
    refused = workprint("backup", file, check=False)
    assert (refused.returncode, f"nothing to back up in {tmp_path}" in refused.stderr) == (1, True)
    assert file.read_bytes() == b"last night's"


def test_a_node_that_ran_through_a_restore_seals_with_the_restored_key(postgres, tmp_path):
    with open_installation(load_settings()) as original:
        create_session(original.db, OWNER, SAMPLE)
        back_up(original.db, original.settings.data, tmp_path / "backup.zip")
        key = original.key.public
    with open_installation(load_settings({**os.environ, "WORKPRINT_DATABASE_URL": postgres.new_database()})) as node:
        assert node.key.public != key
        workprint("restore", tmp_path / "backup.zip", env=settings_environment(node.settings))
        verify_export(export_session(node, OWNER, replay_fixture(node, OWNER, SAMPLE)), key)


def test_a_backup_that_is_stopped_leaves_no_copy(tmp_path):
    os.mkfifo(endless := private_folder(tmp_path / "data", "assist") / "endless")
    (folder := tmp_path / "backups").mkdir()
    command = [sys.executable, "-m", "workprint", "backup", folder / "backup.zip"]
    with subprocess.Popen(command) as backup, endless.open("wb"):
        assert list(folder.glob("*/workprint.db"))
        backup.terminate()
        backup.wait()
    assert (backup.returncode, list(folder.iterdir())) == (130, [])


def test_the_server_deletes_the_copy_that_a_killed_restore_left(tmp_path):
    (left := tmp_path / "data" / "restoring-abc").mkdir(parents=True)
    (left / "workprint.db").write_text("Candidate")
    with serving(tmp_path):
        eventually(lambda: not left.exists())
