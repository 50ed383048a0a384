"""Simulated candidates replay real editing traces at their real pace, while sessions are scored and reviewed.

Each candidate sends what it has typed once a second, with a heartbeat every 15 s, and starts again as a new
session when its time is up. A request's latency counts from when it was due, so a stall cannot hide itself.
"""

import argparse
import asyncio
import gc
import itertools
import random
import statistics
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import aiohttp
import msgspec
import psutil
import uvloop

from benchmarks.inputs import DATA, MANIFEST
from tests.support.postgres import postgres_server
from tests.support.server import serving
from workprint.evaluation.datasets import DataSets

# The traces span months. Longer pauses are cut to this, so that every candidate is at work throughout.
LONGEST_PAUSE_SECONDS = 10
REVIEWERS = 5


def paced(trace):
    """The edits made in each second."""
    seconds = [[]]
    for before, txn in itertools.pairwise([trace.txns[0], *trace.txns]):
        pause = int(txn.time.timestamp()) - int(before.time.timestamp())
        seconds += [[] for _ in range(min(max(pause, 0), LONGEST_PAUSE_SECONDS))]
        seconds[-1].append([{"offset": at, "deleted": deleted, "text": text} for at, deleted, text in txn.patches])
    return seconds


class Load:
    def __init__(self, http, token, seconds):
        self.http = http
        self.admin = {"Authorization": f"Bearer {token}"}
        self.ends = time.monotonic() + seconds
        self.latencies, self.pages, self.errors, self.counts = [], [], Counter(), Counter()

    async def call(self, method, path, headers, body=None):
        try:
            async with self.http.request(
                method, path, headers=headers, data=body and msgspec.json.encode(body)
            ) as answer:
                content = await answer.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            self.errors[type(error).__name__] += 1
            return None
        if answer.status >= 400:
            self.errors[answer.status] += 1
            return None
        return content

    async def candidate(self, chance, traces, session_seconds):
        await asyncio.sleep(chance.uniform(0, 15))
        length = chance.uniform(0.1, 1) * session_seconds
        while time.monotonic() < self.ends:
            new = {"manifest_id": MANIFEST, "candidate_id": "Simulated"}
            if created := await self.call("POST", "/api/sessions", self.admin, new):
                await self.session(msgspec.json.decode(created), chance.choice(traces)[: int(length)])
            length = session_seconds

    async def session(self, session, seconds):
        headers = {"Authorization": f"Bearer {session['session_token']}"}
        numbers, started = Counter(), time.monotonic()

        def event(source, event_type, payload):
            numbers[source] += 1
            return {
                "event_id": f"{source}-{numbers[source]}",
                "session_id": session["id"],
                "timestamp_utc": datetime.now(UTC),
                "monotonic_ms": round((time.monotonic() - started) * 1000),
                "source": source,
                "event_type": event_type,
                "sequence_no": numbers[source],
                "artifact_ref": "file:main",
                "payload": payload,
            }

        spool = [event("ide", "ide.document.opened", {"text": ""})]
        for second, edits in enumerate(seconds):
            if (due := started + second) > self.ends:
                await asyncio.sleep(due - time.monotonic())
                return
            if not edits and second % 15:
                continue
            await asyncio.sleep(due - time.monotonic())
            spool += [event("ide", "ide.document.changed", {"changes": changes}) for changes in edits]
            spool += [] if second % 15 else [event("desktop", "session.heartbeat", {})]
            if await self.call("POST", "/api/events", headers, {"events": spool}):
                self.counts["events"] += len(spool)
                spool = []
            self.latencies.append(time.monotonic() - due)
        await self.call("POST", f"/api/sessions/{session['id']}/status", headers, {"status": "submitted"})
        self.counts["submitted"] += 1

    async def reviewer(self, chance):
        while time.monotonic() < self.ends:
            await asyncio.sleep(chance.uniform(2, 6))
            listed = await self.call("GET", "/api/sessions?status=scored&limit=50", self.admin)
            if scored := listed and msgspec.json.decode(listed):
                session_id, started = chance.choice(scored)["id"], time.monotonic()
                for page in ("/sessions", f"/sessions/{session_id}", f"/sessions/{session_id}/replay"):
                    await self.call("GET", page, self.admin)
                self.pages.append(time.monotonic() - started)
                await self.call("POST", f"/api/sessions/{session_id}/decision", self.admin, {"decision": "approve"})
                self.counts["reviewed"] += 1

    async def watch_memory(self, process):
        samples, step = [], (self.ends - time.monotonic()) / 10
        for _ in range(10):
            await asyncio.sleep(step)
            samples.append(round(sum(each.memory_info().rss for each in [process, *process.children()]) / 1e6))
        return samples


async def run(server, options):
    chance = random.Random(options.seed)
    traces = [paced(trace) for trace in DataSets(options.data).traces]
    # A collection that went through the traces would stall this process, and count against the server.
    gc.freeze()
    connections = aiohttp.TCPConnector(limit=0, keepalive_timeout=60)
    async with aiohttp.ClientSession(server.url, connector=connections, timeout=aiohttp.ClientTimeout(60)) as http:
        load = Load(http, server.token, options.seconds)
        memory, *_ = await asyncio.gather(
            load.watch_memory(server.process),
            *(load.candidate(chance, traces, options.session_seconds) for _ in range(options.candidates)),
            *(load.reviewer(chance) for _ in range(REVIEWERS)),
        )
    cuts = statistics.quantiles(load.latencies, n=100)
    cores = [sum(process.cpu_times()[:2]) / options.seconds for process in (server.process, psutil.Process())]
    waiting = len(server.admin.get("/api/sessions", params={"status": "submitted"}).json())
    print(f"{options.candidates:,} candidates for {options.seconds} s, seed {options.seed}")
    print(f"{len(load.latencies):,} deliveries, {dict(load.counts)}, errors {dict(load.errors)}, unscored {waiting}")
    print(f"ingest p50 {cuts[49] * 1e3:.1f} ms, p99 {cuts[98] * 1e3:.1f} ms, worst {max(load.latencies) * 1e3:.0f} ms")
    print(f"queue, session page and replay together: median {statistics.median(load.pages or [0]):.2f} s")
    print(f"server {cores[0]:.0%} of a core, load generator {cores[1]:.0%}")
    print(f"resident MB of the server and its workers, at each tenth of the run: {memory}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--candidates", type=int, default=1000)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--session-seconds", type=int, default=600)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    with ExitStack() as stack:
        url = stack.enter_context(postgres_server()).new_database() if options.postgresql else None
        uvloop.run(
            run(stack.enter_context(serving(Path(stack.enter_context(tempfile.TemporaryDirectory())), url)), options)
        )
