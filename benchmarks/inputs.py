"""Sessions of a chosen size from a fresh seed, and small things that every benchmark prints with."""

import random
import statistics
import time

from benchmarks.scoring import keystrokes, turns
from workprint.synthetic.builder import SessionBuilder

MANIFEST = "manifest-python-cli-live-desktop-ide"
# The peer requires these, and Workprint keeps them.
PEER_FIELDS = {"client_version": "1", "integrity_hash": "", "policy_context": {}}


def session_file(events, seed, session_id="session"):
    """About `events` events: keystrokes, with an AI turn and a paste for every thousand."""
    chance = random.Random(seed)
    builder = SessionBuilder(session_id=session_id)
    turns(builder, chance, events // 2000 + 1)
    keystrokes(builder, chance, events)
    file = builder.tests().session_file()
    # Cut from the end, which leaves a whole session that its streams did not get to close.
    return {**file, "events": [_for_both(event) for event in file["events"][:events]]}


def _for_both(event):
    payload = event["payload"]
    if changes := payload.get("changes"):
        text, deleted = changes[0]["text"], changes[0]["deleted"]
        payload = {"inserted_text": text, "inserted_chars": len(text), "deleted_chars": deleted, **payload}
    return {**event, **PEER_FIELDS, "payload": payload}


def median_seconds(step, repeats=5):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        step()
        times.append(time.perf_counter() - started)
    return statistics.median(times)
