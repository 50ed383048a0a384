import json
import re
import socket
import subprocess
import sys

import httpx
import pytest

from tests.support.events import event
from tests.support.parts import eventually, free_port
from tests.support.server import Server, workprint


@pytest.fixture
def http():
    with httpx.Client(trust_env=False, timeout=60, headers={"Accept": "text/html"}) as client:
        yield client
    workprint("stop")


@pytest.mark.slow
def test_start_status_and_stop_on_the_five_ports(http, tmp_path, monkeypatch):
    monkeypatch.setenv("WORKPRINT_DATA", str(tmp_path / "données de l'équipe"))
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    assert workprint("status", check=False).returncode == 1

    link = re.search(r"http\S+/login/\S+", workprint("start").stdout)[0]

    for port in (4010, 4020, 4030, 4173, 4174):
        assert http.get(f"http://127.0.0.1:{port}/health").json() == {"status": "ok"}
    assert "already running" in workprint("start").stdout
    assert "running at http://127.0.0.1:4010" in workprint("status").stdout
    assert http.get(link, follow_redirects=True).url.path == "/sessions"
    assert http.get("http://127.0.0.1:4174/", follow_redirects=True).url.path == "/admin"
    assert http.get("http://127.0.0.1:4010/api/runtime").json()["ingestion_url"] == "http://127.0.0.1:4020"
    (token,) = workprint("token").stdout.splitlines()
    assert http.get("http://127.0.0.1:4030/ready", headers={"Authorization": f"Bearer {token}"}).is_success

    workprint("stop")

    assert workprint("status", check=False).returncode == 1
    with pytest.raises(httpx.ConnectError):
        http.get("http://127.0.0.1:4010/health")


@pytest.mark.parametrize("command", ["serve", "start"])
@pytest.mark.slow
def test_a_busy_port_is_named(command):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        refused = workprint(command, "--port", port, check=False)
    assert (refused.returncode, f"Port {port} is in use" in refused.stderr) == (1, True)


@pytest.mark.slow
def test_several_processes_serve_one_sqlite_file_and_stop_together(tmp_path):
    server = Server(tmp_path).start("--workers", "2")
    try:
        session_id = server.new_session()["id"]
        for number in range(1, 21):
            body = {"event": event(session_id, number)}
            server.admin.post("/api/events", json=body, headers={"Connection": "close"}).raise_for_status()
        assert server.admin.post(f"/api/sessions/{session_id}/score").json()["source_mix"] == {"ide": 20}
        for _ in range(10):
            metrics = server.admin.get("/metrics", headers={"Connection": "close"}).text
            assert "workprint_events_stored_total 20.0" in metrics
        family = server.process.children(recursive=True)
    finally:
        server.close()
    eventually(lambda: not any(each.is_running() and each.status() != "zombie" for each in family))


def test_a_request_under_way_is_answered_before_the_server_stops(own_server):
    body = json.dumps({"event": event(own_server.new_session()["id"], 1)}).encode()
    head = f"POST /api/events HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {own_server.token}\r\n"
    with socket.create_connection(("127.0.0.1", own_server.port), timeout=60) as connection:
        connection.sendall(f"{head}Content-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n".encode())
        assert connection.recv(1000).startswith(b"HTTP/1.1 100")
        own_server.process.terminate()
        eventually(lambda: socket.socket().connect_ex(("127.0.0.1", own_server.port)))
        connection.sendall(body)
        assert connection.recv(1000).startswith(b"HTTP/1.1 200")


@pytest.mark.slow
def test_the_demo_has_scored_samples_and_a_live_session_a_click_away(http):
    command = [sys.executable, "-m", "workprint", "demo", "--no-open", "--port", str(port := free_port())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            queue = http.get(re.search(r"http\S+", demo.stdout.readline())[0], follow_redirects=True)
            sessions = http.get(f"http://127.0.0.1:{port}/api/sessions").json()
            assert len({session["predicted_archetype"] for session in sessions}) == len(sessions) == 7
            assert {(session["kind"], session["status"]) for session in sessions} == {("synthetic", "scored")}
            assert 'href="/live"' in queue.text
            assert "Start Live Session" in http.get(f"http://127.0.0.1:{port}/live", follow_redirects=True).text
        finally:
            demo.terminate()
    assert (demo.returncode, workprint("status", check=False).returncode) == (0, 1)
    assert "Archetype" in workprint("report").stdout


def test_doctor_scores_a_session_and_names_what_is_missing(tmp_path):
    said = workprint("doctor", env={"PATH": str(tmp_path)}).stdout
    assert "scored the session: clean, replay exact" in said
    assert re.search(r"missing +VS Code.*Install VS Code", said)
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["report"], 1), (["report", "nope"], 1), (["import", "nope.json"], 1), (["export"], 2), (["frobnicate"], 2)],
)
@pytest.mark.slow
def test_a_refusal_exits_with_1_and_a_wrong_call_with_2(arguments, status):
    done = workprint(*arguments, check=False)
    assert (done.returncode, done.stdout) == (status, "")
    assert 1 <= len(done.stderr.splitlines()) <= 2


@pytest.mark.slow
def test_users_and_tokens_are_managed_from_the_terminal():
    workprint("users", "add", "Rowan", input="a long enough password\n")
    workprint("users", "disable", "rowan")
    assert "rowan\treviewer\tdisabled" in workprint("users", "list").stdout
    workprint("token", "--label", "for the tracker")
    workprint("tokens", "revoke", workprint("tokens", "list").stdout.split()[0])
    assert workprint("tokens", "list").stdout == ""
