"""One request just past each stated limit."""

import gzip
import itertools
import json

from tests.support.events import event
from workprint.contract.storable import MAX_DEPTH
from workprint.server.backpressure import MAX_REQUEST_BYTES, MIB
from workprint.server.requests import MAX_BODY_BYTES
from workprint.sessions.ingest import MAX_SESSIONS_PER_REQUEST
from workprint.sessions.stateless import MAX_FILE_BYTES
from workprint.sessions.tally import MAX_RUNS, MAX_STREAMS


def past_each_limit(session_id):
    """By name: the path, what gives the body, the headers, and the status that refuses it."""

    def endless(limit):
        return lambda: itertools.repeat(b" " * MIB, limit // MIB + 1)

    gzipped = {"Content-Encoding": "gzip"}
    bomb = gzip.compress(bytes(MAX_FILE_BYTES + 1), 1)
    deep = json.dumps({"event": event(session_id, 1, payload={"deep": "X"})})
    deep = deep.replace('"X"', "[" * MAX_DEPTH + "]" * MAX_DEPTH)
    many = json.dumps({"events": [event(f"session-{number}", 1) for number in range(MAX_SESSIONS_PER_REQUEST + 1)]})
    streams = json.dumps({"events": [event(session_id, 1, stream_id=str(n)) for n in range(MAX_STREAMS + 1)]})
    holes = json.dumps({"events": [event(session_id, 2 * number) for number in range(MAX_RUNS + 2)]})
    return {
        "a session's streams": ("/api/events", lambda: streams, {}, 413),
        "a session's holes": ("/api/events", lambda: holes, {}, 413),
        "a delivery's size": ("/api/events", endless(MAX_REQUEST_BYTES), {}, 413),
        "a delivery's decompressed size": ("/api/events", lambda: bomb, gzipped, 413),
        "a delivery's nesting": ("/api/events", lambda: deep, {}, 400),
        "sessions in a delivery": ("/api/events", lambda: many, {}, 413),
        "a file's size": ("/score-session", endless(MAX_FILE_BYTES), {}, 413),
        "a file's decompressed size": ("/score-session", lambda: bomb, gzipped, 413),
        "a file's nesting": ("/score-session", lambda: b'{"events": [], "deep":' + b"[" * 10**6, {}, 400),
        "any other body's size": ("/api/manifests", endless(MAX_BODY_BYTES), {}, 413),
    }
