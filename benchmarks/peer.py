"""The headline table: the same work given to Workprint and to a peer with the same routes, in one run.

Needs wrk. Without --peer-url it gives Workprint's figures alone. The peer should start with no sessions.
"""

import argparse
import importlib.metadata
import json
import os
import random
import re
import shlex
import signal
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

import httpx
import psutil

import workprint
from benchmarks.inputs import DATA, MANIFEST, median_seconds, session_file, trace_file
from tests.support.parts import eventually, program
from tests.support.server import Server
from workprint.evaluation.datasets import DataSets
from workprint.sessions.deliveries import compact

CONNECTIONS = 32
TURNS = 7
NEW_SESSION = {"manifest_id": MANIFEST, "candidate_id": "Simulated"}
ROOT = Path(__file__).parents[1]

compact_json = partial(json.dumps, separators=(",", ":"))


class Product:
    def __init__(self, url, token="none"):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.http = httpx.Client(base_url=url, headers=headers, timeout=600, trust_env=False)
        self.runtime = self.http.get("/api/runtime").json()
        self.events_url = self.runtime["ingestion_url"].removesuffix("/api/events") + "/api/events"
        self.scored = ""

    def new_session(self):
        session = self.http.post("/api/sessions", json=NEW_SESSION).json()
        return session["id"], session.get("session_token", "none")

    def fill(self, events, size):
        session_id, _ = self.new_session()
        for start in range(0, len(events), size):
            body = compact_json({"events": events[start : start + size]}).replace('"session"', f'"{session_id}"')
            self.http.post(self.events_url, content=body).raise_for_status()
        return session_id

    def list_seconds(self, events):
        for _ in range(1000):
            self.fill(events, len(events))
        assert len(self.http.get("/api/sessions").json()) >= 1000
        return median_seconds(lambda: self.http.get("/api/sessions").raise_for_status())

    def score_seconds(self, body):
        url = self.runtime["analytics_url"] + "/score-session"
        seconds = median_seconds(lambda: self.http.post(url, content=body).raise_for_status(), 1)
        # Either may still be freeing memory after its answer, which must not count against the other.
        time.sleep(seconds / 4)
        return seconds

    def submit_seconds(self, events):
        self.scored = self.fill(events, 1000)
        return self.request_seconds("POST", "/api/sessions/ID/score", {}, 1)

    def request_seconds(self, method, path, body=None, repeats=5):
        """ID in the path stands for the session that was last scored."""
        url = path.replace("ID", self.scored)
        return median_seconds(lambda: self.http.request(method, url, json=body).raise_for_status(), repeats)

    def ingest_rate(self, templates, size, seconds):
        sessions = [word for _ in range(CONNECTIONS) for word in self.new_session()]
        load = [program("wrk"), "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", ROOT / "benchmarks/ingest.lua"]
        said = subprocess.check_output([*load, self.events_url, "--", templates, str(size), *sessions], text=True)
        assert "Non-2xx" not in said, said
        return float(re.search(r"Requests/sec:\s*(\S+)", said)[1]) * size

    def stored_bytes(self):
        files = Path(self.runtime["assessment_data_dir"]).rglob("*")
        return sum(file.stat().st_size for file in files if file.is_file())


def by_turns(products, measure, *arguments):
    """Each product's median. They take turns because a machine's speed drifts, and the first turn only warms up."""
    turns = [[measure(each, *arguments) for each in products] for _ in range(TURNS + 1)]
    return [statistics.median(figures) for figures in zip(*turns[1:], strict=True)]


def files_to_score(seed):
    def encoded(file):
        return compact_json(file).encode()

    yield "10,000 events", encoded(session_file(10_000, seed))
    yield "100,000 events", (large := encoded(session_file(100_000, seed)))
    yield "the same about no file, so with nothing to replay", large.replace(b'"file:', b'"pane:')
    if DATA.is_dir():
        yield "100,000 events of real traces", encoded(trace_file(DataSets(DATA).traces, 100_000, labelled=True))


def memory_mb(process):
    time.sleep(5)
    return sum(each.memory_full_info().pss for each in [process, *process.children(recursive=True)]) / 1e6


def size_mb(files):
    return sum(file.stat().st_size for file in set(files) if file.is_file() and not file.is_symlink()) / 1e6


def installed_mb():
    """The package and what requirements.lock names, as installed here, less compiled caches."""
    files = list(Path(workprint.__file__).parent.rglob("*"))
    for name in re.findall(r"^[\w.-]+", (ROOT / "requirements.lock").read_text(), re.MULTILINE):
        with suppress(importlib.metadata.PackageNotFoundError):
            files += [Path(file.locate()) for file in importlib.metadata.files(name)]
    return size_mb(file for file in files if file.suffix != ".pyc")


def start_peer(stack, options):
    def healthy():
        with suppress(httpx.TransportError), httpx.Client(trust_env=False, verify=False) as http:
            runtime = http.get(f"{options.peer_url}/api/runtime").json()
            return all(http.get(f"{url}/health") for name, url in runtime.items() if name.endswith("_url"))

    started = time.perf_counter()
    command = shlex.split(options.peer_command)
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)
    stack.callback(os.killpg, process.pid, signal.SIGTERM)
    eventually(healthy)
    return time.perf_counter() - started, memory_mb(process)


def row(work, unit, ours, peers=None, *, more_is_better=False):
    ratio = f"{ours / peers if more_is_better else peers / ours:.1f}x" if peers else ""
    shown = [
        f"{value:,.{0 if value > 99 else 3 if value < 10 else 1}f} {unit}" if value else "" for value in (ours, peers)
    ]
    print(f"| {work} | {shown[0]} | {shown[1]} | {ratio} |", flush=True)


def disk_per_keystroke(product, server, events):
    """One event a request, as a live editor sends them. For Workprint, once the session has ended."""

    def stored():
        if server:
            with server.installation.db.read() as connection:
                pages, free, size = (connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in _PAGES)
            return (pages - free) * size
        return product.stored_bytes()

    before = stored()
    session_id = product.fill(events, 1)
    live = (stored() - before) / len(events)
    if server:
        product.http.post(f"/api/sessions/{session_id}/score").raise_for_status()
        compact(server.installation.db, session_id)
    return live, (stored() - before) / len(events)


_PAGES = ("page_count", "freelist_count", "page_size")


def other_routes(products, events):
    """The rest of what both serve, one request at a time."""

    def timed(work, *measure):
        row(work, "ms", *(seconds * 1000 for seconds in by_turns(products, *measure)))

    timed(f"submit and score {len(events):,} events", Product.submit_seconds, events)
    for part in ("", "/events", "/scoring", "/bootstrap"):
        timed(f"`GET /api/sessions/ID{part}`", Product.request_seconds, "GET", f"/api/sessions/ID{part}")
    timed("`GET /api/manifests`", Product.request_seconds, "GET", "/api/manifests")
    timed("`POST /api/sessions`", Product.request_seconds, "POST", "/api/sessions", NEW_SESSION)


def main(options):
    print(f"seed {options.seed}\n\n| work | Workprint | peer | ratio |\n|---|---|---|---|")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(closing(Server(folder)))
        start = median_seconds(server.start, 1)
        memory = memory_mb(server.process)
        peer_start, peer_memory = start_peer(stack, options) if options.peer_command else (None, None)
        row("start to healthy", "s", start, peer_start)
        row("idle memory (PSS)", "MB", memory, peer_memory)
        peer_files = options.peer_folder and (each for each in options.peer_folder.rglob("*") if each.suffix != ".pyc")
        row("installed size", "MB", installed_mb(), peer_files and size_mb(peer_files))

        products = [Product(server.url, server.token), *([Product(options.peer_url)] if options.peer_url else [])]
        for name, body in files_to_score(options.seed):
            row(f"`/score-session`, {name}", "s", *by_turns(products, Product.score_seconds, body))

        events = session_file(10_000, options.seed)["events"]
        other_routes(products, events)
        row("list 1,000 sessions of 1,000 events", "s", *(each.list_seconds(events[:1000]) for each in products))
        disk = [disk_per_keystroke(each, own, events) for each, own in zip(products, (server, None), strict=False)]
        row("disk per keystroke, while recording", "bytes", *(live for live, _ in disk))
        row("disk per keystroke, once scored", "bytes", *(ended for _, ended in disk))

        own_keys = ("event_id", "session_id", "sequence_no")
        typed = [event for event in events if event["event_type"] == "ide.document.changed"]
        rest = [{key: value for key, value in event.items() if key not in own_keys} for event in typed]
        (templates := folder / "templates").write_text("".join(compact_json(each)[1:] + "\n" for each in rest))
        for size in (100, 1):
            rates = by_turns(products, Product.ingest_rate, templates, size, options.seconds)
            row(f"ingest, {size} a request", "events/s", *rates, more_is_better=True)


def add_options(parser):
    parser.add_argument("--peer-url", help="the peer's control address")
    parser.add_argument("--peer-command", help="starts the peer, to time its start and weigh its memory")
    parser.add_argument("--peer-folder", type=Path, help="the peer as installed, to measure its size")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--seconds", type=int, default=3, help="for each turn of ingest")
    return parser


if __name__ == "__main__":
    main(add_options(argparse.ArgumentParser(description=__doc__)).parse_args())
