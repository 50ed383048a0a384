"""Kills servers, workers and the database at random moments, and checks that nothing is lost, doubled or changed."""

import itertools
import json
import random
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path

import httpx
import psutil

from tests.support.parts import eventually
from tests.support.postgres import postgres_server
from tests.support.server import serving
from workprint.synthetic.builder import SessionBuilder

CANDIDATES = 4
STORIES = 5
START = datetime(2026, 11, 3, 9, tzinfo=UTC)


def story(number, session_id):
    answer = f"def scale(values):\n    return [value * {number} for value in values if value is not None]\n"
    builder = SessionBuilder(session_id=session_id, start=START)
    builder.types("import sys\n\n" + "print(sys.argv)\n" * number).asks("Scale a list", f"```python\n{answer}```")
    return builder.pastes(answer).saves().tests(passed=False).types("print(scale([1]))\n").tests(passed=True).events()


def persist(nodes, choose, method, path, token=None, **options):
    """Repeats a request, on any node, until it is acknowledged. Only an outage may stand in its way."""

    def acknowledged():
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with suppress(httpx.TransportError):
            answer = choose.choice(nodes).admin.request(method, path, headers=headers, **options)
            return answer.status_code != 503 and [answer.raise_for_status().json()]

    return eventually(acknowledged, 300)[0]


def work(nodes, choose, number):
    new = {"manifest_id": "manifest-python-cli-live-desktop-ide", "candidate_id": "Simulated"}
    session = persist(nodes, choose, "POST", "/api/sessions", json=new)
    events, sent, token = story(number, session["id"]), 0, session["session_token"]
    while batch := events[sent : sent + choose.randint(1, 12)]:
        persist(nodes, choose, "POST", "/api/events", token, json={"events": batch})
        sent += len(batch)
        time.sleep(0.01)
    persist(nodes, choose, "POST", f"/api/sessions/{session['id']}/status", token, json={"status": "submitted"})
    return number, session["id"]


def outcome(nodes, choose, session_id):
    """The stored events, their count and the result, with the session's own id left out."""
    path = f"/api/sessions/{session_id}"
    eventually(lambda: persist(nodes, choose, "GET", path)["status"] == "scored", 300)
    parts = [persist(nodes, choose, "GET", path + part) for part in ("/events", "/scoring")]
    counts = persist(nodes, choose, "GET", path)["event_counts_by_source"]
    assert parts[0]["events"] and sum(counts.values()) == len(parts[0]["events"])
    return json.dumps(parts).replace(session_id, "ID")


def kill(victim, nodes, postgres, choose):
    node = choose.choice(nodes)
    if victim == "server":
        node.kill()
        node.start()
    elif victim == "worker":
        with suppress(psutil.NoSuchProcess):
            choose.choice(eventually(node.workers)).kill()
    else:
        postgres.kill()
        postgres.start()


def run(kills, database, seed):
    """Gives what was killed and how many sessions came through. Raises AssertionError at the first difference."""
    choose = random.Random(seed)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(postgres_server()) if database == "postgresql" else None
        url = postgres and postgres.new_database()
        nodes = [stack.enter_context(serving(folder, url)) for _ in range(2 if postgres else 1)]
        undisturbed = dict(work(nodes, choose, number) for number in range(STORIES))
        expected = {number: outcome(nodes, choose, session_id) for number, session_id in undisturbed.items()}

        over = threading.Event()

        def candidate(own):
            turns = itertools.takewhile(lambda _: not over.is_set(), itertools.count())
            return [work(nodes, own, own.randrange(STORIES)) for _ in turns]

        victims = list(itertools.islice(itertools.cycle(["server", "worker", *["database"] * bool(postgres)]), kills))
        choose.shuffle(victims)
        with ThreadPoolExecutor(CANDIDATES) as threads:
            working = [threads.submit(candidate, random.Random(choose.random())) for _ in range(CANDIDATES)]
            try:
                for victim in victims:
                    time.sleep(choose.uniform(0.1, 1.5))
                    kill(victim, nodes, postgres, choose)
            finally:
                over.set()
        sessions = [session for future in working for session in future.result()]
        for number, session_id in sessions:
            assert outcome(nodes, choose, session_id) == expected[number], f"session {session_id} differs"
    return Counter(victims), len(sessions)
