import re
import socket
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from datetime import timedelta

import psutil
import pytest
from sqlalchemy import update

from tests.support.hiring import TASK, deliver, invite, join, result_of, submit, zipped
from tests.support.parts import eventually
from tests.support.server import Server
from workprint.accounts.principals import OWNER
from workprint.hiring.webhooks.outbox import send_test
from workprint.server.workers import WORKERS
from workprint.sessions.scoring import submit_and_score
from workprint.store.schema import now
from workprint.store.tables.sessions import sessions
from workprint.synthetic.builder import SessionBuilder
from workprint.tasks.files import read_zip
from workprint.tasks.library import add_task
from workprint.tasks.reading import read_task


def solves(story):
    story.opens("adder.py").replaces("0", "a + b").saves()


WAITS = "import os\nos.execvp('sleep', ['sleep', '80'])\n"


def waiting_programs(server):
    found = []
    for process in server.process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            found += [process] * (process.name() == "sleep")
    return found


def passed(result):
    return [each["passed"] for each in result["hidden_tests"]["outcomes"]]


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        (
            {"solution/adder.py": "def add(a, b): return 3"},
            "The solution fails 1 of the hidden tests:\n- 'large numbers'",
        ),
        ({"solution/adder.py": "def add(a, b): return 4"}, "The solution fails `python3 -m unittest`"),
        ({"starter/adder.py": TASK["solution/adder.py"]}, "The starter already passes"),
    ],
)
def test_a_task_that_proves_nothing_is_not_added(server, changed, message):
    assert message in server.admin.post("/api/tasks", content=zipped(TASK | changed)).json()["error"]


def taken(server, task, story):
    admitted = join(server, invite(server, task=task)).json()
    deliver(server, admitted, story)
    submit(server, admitted)
    return result_of(server, admitted["session_id"]), server.admin.get(f"/sessions/{admitted['session_id']}").text


def test_hidden_test_files_are_run_on_the_submission(server):
    hidden = TASK["starter/test_adder.py"].replace("small", "negative").replace("(1, 2), 3", "(-1, -2), -3")
    task = {name: text for name, text in TASK.items() if name != "hidden.toml"} | {"hidden/test_more.py": hidden}
    result, page = taken(server, task, lambda story: story.opens("adder.py").replaces("0", "abs(a + b)").saves())
    assert passed(result) == [True, False]
    assert "test_more.AddTest.test_negative" in page and "3 != -3" in page


def test_an_open_ended_task_claims_no_test_result(server):
    task = {name: text for name, text in TASK.items() if not name.startswith(("hidden", "solution"))}
    result, page = taken(server, task, solves)
    assert result["hidden_tests"] is None
    assert "This task has no hidden tests" in page
    assert "It has no hidden tests" in server.admin.get("/tasks/adder").text


def time_ran_out(server, admitted, seconds_ago):
    with server.installation.db.write() as connection:
        ended = {"created_at": now() - timedelta(minutes=40), "deadline_at": now() - timedelta(seconds=seconds_ago)}
        connection.execute(update(sessions).where(sessions.c.id == admitted["session_id"]).values(ended))


def admin_ended(server, admitted, seconds_ago):
    server.admin.post(f"/api/sessions/{admitted['session_id']}/status", json={"status": "submitted"}).raise_for_status()
    with server.installation.db.write() as connection:
        ended = {"created_at": now() - timedelta(minutes=40), "submitted_at": now() - timedelta(seconds=seconds_ago)}
        connection.execute(update(sessions).where(sessions.c.id == admitted["session_id"]).values(ended))


@pytest.mark.parametrize("ends", [admin_ended, time_ran_out])
def test_the_last_keystrokes_of_a_session_that_the_server_ends_are_not_late(server, ends):
    admitted = join(server, invite(server)).json()
    ends(server, admitted, 0)
    deliver(server, admitted, solves)
    result = result_of(server, admitted["session_id"], lambda result: passed(result) == [True])
    assert (result["integrity"]["flags"], result["integrity"]["notes"], result["hidden_tests_on_time"]) == (
        [],
        [],
        None,
    )


def submitted_just_now(server, admitted, _):
    submit(server, admitted)


@pytest.mark.parametrize("ends", [submitted_just_now, admin_ended, time_ran_out])
@pytest.mark.slow
def test_work_that_arrives_late_is_flagged_and_both_results_are_given(server, ends):
    admitted = join(server, invite(server)).json()
    ends(server, admitted, 60)
    assert passed(result_of(server, admitted["session_id"])) == [False]
    deliver(server, admitted, solves)
    result = result_of(server, admitted["session_id"], lambda result: passed(result) == [True])
    assert (result["integrity"]["verdict"], result["integrity"]["flags"]) == ("review", ["work_arrived_late"])
    assert result["integrity"]["findings"][0]["fact"].endswith("1 of 1 with them, and 0 of 1 without.")
    assert [each["passed"] for each in result["hidden_tests_on_time"]["outcomes"]] == [False]
    assert "after the end, 0 passed" in server.admin.get(f"/sessions/{admitted['session_id']}").text


def test_late_events_that_change_no_file_do_not_run_the_tests_again(server):
    admitted = join(server, invite(server)).json()
    deliver(server, admitted, lambda story: story.opens("adder.py").replaces("0", "__import__('time').time()"))
    submit(server, admitted)
    first = result_of(server, admitted["session_id"])
    events = SessionBuilder(admitted["session_id"], now()).events()
    late = [event for event in events if event["source"] == "desktop"]
    server.client(admitted["session_token"]).post("/api/events", json={"events": late}).raise_for_status()
    second = result_of(server, admitted["session_id"], lambda result: "desktop" in result["source_mix"])
    assert second["hidden_tests"] == first["hidden_tests"]


def test_a_starter_file_that_was_never_opened_can_be_deleted(server):
    task = TASK | {"starter/parts/sums.py": "plus = int.__add__\n"}
    for deletes in (False, True):
        admitted = join(server, invite(server, task=task)).json()

        def story(builder, deletes=deletes):
            builder.opens("adder.py").replaces("0", "__import__('parts.sums').sums.plus(a, b)")
            if deletes:
                builder.emit("ide", "ide.file.deleted", "file:parts")

        deliver(server, admitted, story)
        submit(server, admitted)
        assert passed(result_of(server, admitted["session_id"])) == [not deletes]


def test_unruly_programs_end_cleanly_while_ingest_keeps_answering(own_server):
    """Each stops by itself in the end, so a limit that fails cannot take the machine with it."""
    server = own_server
    task = TASK | {"task.toml": TASK["task.toml"] + "test_seconds = 1.5\n"}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        programs = {
            "import time\nwhile time.process_time() < 30: pass": "ran past the limit",
            "import os, time\nfor _ in range(200): os.fork() or (time.sleep(20), os._exit(0))": "BlockingIOError",
            "import time\nheld = [b'x' * 2**24 for _ in range(48)]\ntime.sleep(10)": "MiB of memory",
            "for n in range(200): open(f'f{n}', 'wb').write(b'x' * 2**20)": "No space left|It wrote over",
            f"open({str(server.settings.data / 'workprint.db')!r})": "FileNotFoundError",
            f"import socket; socket.create_connection({listener.getsockname()})": "ConnectionRefusedError",
        }
        bystander = join(server, invite(server, task=task)).json()

        def attempt(program):
            admitted = join(server, invite(server, task=task)).json()
            path = f"/api/sessions/{admitted['session_id']}/test-runs"
            files = admitted["files"] | {"adder.py": program}
            visible = (
                server.client(admitted["session_token"]).post(path, json={"files": files}).raise_for_status().json()
            )
            deliver(server, admitted, lambda story: story.opens("adder.py").overwrites(program))
            submit(server, admitted)
            return visible, result_of(server, admitted["session_id"])["hidden_tests"]["outcomes"][0]

        with ThreadPoolExecutor(2) as pool:
            attempts, deliveries = [pool.submit(attempt, program) for program in programs], 0
            while wait(attempts, 0.2).not_done:
                deliver(server, bystander, lambda story: None)
                deliveries += 1
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert deliveries > 1
    for expected, (visible, hidden) in zip(programs.values(), map(Future.result, attempts), strict=True):
        assert visible["exit_code"] != 0
        assert not hidden["passed"]
        assert re.search(expected, visible["output"]), visible
        assert re.search(expected, hidden["detail"]), hidden


@pytest.mark.slow
def test_without_a_sandbox_a_session_is_still_scored_and_says_why_no_tests_ran(tmp_path):
    server = Server(tmp_path)
    server.env["PATH"] = "/nonexistent"
    with closing(server.start()):
        admitted = join(server, invite(server)).json()
        run = server.admin.post(f"/api/sessions/{admitted['session_id']}/test-runs", json={"files": {}})
        assert "cannot run tests" in run.json()["error"]
        deliver(server, admitted, solves)
        submit(server, admitted)
        assert "`bubblewrap` package" in result_of(server, admitted["session_id"])["hidden_tests"]["not_run"]
        assert "Running code on this server is off" in server.log.read_text()

        assert server.admin.get("/api/tasks").json()[0]["starter_passes"] is None
        checked = add_task(server.installation, OWNER, read_task(read_zip(zipped(TASK))))
        assert (checked.version, checked.starter_passes) == (1, 0)

        # Scoring again changes nothing where the sandbox is still off, and runs the tests where it works.
        path = f"/api/sessions/{admitted['session_id']}"
        assert server.admin.post(f"{path}/score").json()["hidden_tests"]["not_run"]
        for _ in range(2):
            submit_and_score(server.installation, OWNER, admitted["session_id"])
        assert passed(server.admin.get(f"{path}/scoring?revision=2").json()) == [True]
        assert server.admin.get(f"{path}/scoring?revision=3").status_code == 404


def test_a_sandbox_that_is_killed_fails_nobody(own_server):
    task = TASK | {"task.toml": TASK["task.toml"] + "test_seconds = 20\n"}
    admitted = join(own_server, invite(own_server, task=task)).json()
    deliver(own_server, admitted, lambda story: story.opens("adder.py").overwrites(WAITS))
    submit(own_server, admitted)
    eventually(lambda: waiting_programs(own_server))[0].parent().kill()
    assert "ended early" in result_of(own_server, admitted["session_id"])["hidden_tests"]["not_run"]


def test_slow_submissions_and_a_silent_receiver_leave_a_worker_for_reviewers(own_server):
    server, task = own_server, TASK | {"task.toml": TASK["task.toml"] + "test_seconds = 20\n"}
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hook = {"url": f"http://127.0.0.1:{silent.getsockname()[1]}/", "allow_private": True}
        hook_id = server.admin.post("/api/webhooks", json=hook).json()["id"]
        everyone = [join(server, invite(server, task=task)).json() for _ in range(WORKERS)]
        for admitted in everyone:
            send_test(server.installation.db, OWNER, hook_id)
            deliver(server, admitted, lambda story: story.opens("adder.py").overwrites(WAITS))
            submit(server, admitted)
        eventually(lambda: len(waiting_programs(server)) >= WORKERS - 1)
        assert server.admin.get(f"/api/sessions/{admitted['session_id']}/events").is_success
        assert len(waiting_programs(server)) == WORKERS - 1
        assert not any(session["has_scoring"] for session in server.admin.get("/api/sessions").json())
