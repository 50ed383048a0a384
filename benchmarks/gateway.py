"""How much later the first token comes through the gateway than straight from the provider.

The provider answers at once, so none of the gateway's work can hide in its wait. Each request is a new turn.
"""

import argparse
import json
import multiprocessing
import statistics
import tempfile
import time
import uuid
from pathlib import Path

import httpx
import psutil

from tests.support.server import serving
from tests.support.upstream import KEY, Reply, scripted_upstream

ROUTES = ("chat/completions", "responses", "messages")
# The AI panel with a file, an agent early in a session, and ten times that.
KILOBYTES = (4, 100, 1000)
FIRST_TOKEN = b"first-token"
LINE = "    total = sum(value for value in values if value is not None)\n"


def provide(pipe):
    with scripted_upstream() as upstream:
        upstream.otherwise = Reply(f"{FIRST_TOKEN.decode()}\n{LINE * 20}")
        pipe.send(upstream.settings())
        while pipe.recv():
            upstream.reset()


def request_body(route, kilobytes):
    history = [{"role": role, "content": LINE * 16} for _ in range(kilobytes // 2) for role in ("user", "assistant")]
    history.append({"role": "user", "content": f"Why does {uuid.uuid4()} fail?"})
    return json.dumps({"model": "m", "stream": True, "input" if route == "responses" else "messages": history})


def first_token_ms(client, route, body):
    started, arrived = time.perf_counter(), None
    with client.stream("POST", route, content=body) as answer:
        for part in answer.raise_for_status().iter_raw():
            if arrived is None and FIRST_TOKEN in part:
                arrived = time.perf_counter()
    return (arrived - started) * 1000


def measure(server, direct, route, kilobytes, requests):
    gateway = server.client(server.new_session()["session_token"])
    pairs = []
    before = sum(psutil.Process(server.process.pid).cpu_times()[:2])
    for _ in range(requests):
        body = request_body(route, kilobytes)
        pairs.append((first_token_ms(direct, route, body), first_token_ms(gateway, f"/ai/v1/{route}", body)))
    processor = (sum(psutil.Process(server.process.pid).cpu_times()[:2]) - before) * 1000 / requests
    added = sorted(through - straight for straight, through in pairs)
    return statistics.median(added), added[int(len(added) * 0.95)], processor


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=200, help="for each format and size")
    parser.add_argument("--database-url", help="an empty PostgreSQL database, in place of SQLite")
    options = parser.parse_args()
    pipe, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=provide, args=(theirs,), daemon=True).start()
    settings = pipe.recv()
    direct = httpx.Client(base_url=settings["openai_base_url"], headers={"x-api-key": KEY}, trust_env=False, timeout=60)
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch), options.database_url, **settings) as server:
        measure(server, direct, ROUTES[0], KILOBYTES[0], 10)
        print(f"{'format':18}{'request':>9}{'added, median':>16}{'added, p95':>13}{'processor, whole turn':>24}")
        for route in ROUTES:
            for kilobytes in KILOBYTES:
                median, high, processor = measure(server, direct, route, kilobytes, options.requests)
                print(f"{route:18}{kilobytes:>6} KB{median:>13.1f} ms{high:>10.1f} ms{processor:>21.1f} ms", flush=True)
                pipe.send(True)


if __name__ == "__main__":
    main()
