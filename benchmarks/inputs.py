"""Sessions of a chosen size from a fresh seed, and small things that every benchmark prints with."""

import random
import statistics
import time
from datetime import timedelta
from itertools import count, cycle, islice
from pathlib import Path

from benchmarks.scoring import function, keystrokes, turns
from workprint.synthetic.builder import START, SessionBuilder
from workprint.synthetic.scripts.steps import fenced

DATA = Path(__file__).parents[2] / "shared/data"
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


def trace_file(traces, events, *, labelled=False, by_patch=False, timed=False, ai_turns=0):
    """Real editing traces, each in a file of its own, one after another and over again until there are `events`.

    `labelled` calls a change typing or paste by its size, `by_patch` gives each patch an event, and `timed` adds
    the monotonic clock, heartbeats and saves.
    """
    chance, numbers = random.Random(0), {"ide": count(1), "desktop": count(1)}

    def happenings():
        for copy, trace in enumerate(cycle(traces)):
            ref = f"file:{trace.name}{copy}.rs"
            yield "ide", "ide.document.opened", ref, {"text": trace.start_content}
            for txn in trace.txns:
                for patches in [[patch] for patch in txn.patches] if by_patch else [txn.patches]:
                    payload = {"changes": [{"offset": at, "deleted": cut, "text": text} for at, cut, text in patches]}
                    if labelled:
                        payload["change_source"] = "paste" if any(len(text) > 20 for *_, text in patches) else "typing"
                    yield "ide", "ide.document.changed", ref, payload
                if timed and chance.random() < 1 / 60:
                    yield "desktop", "session.heartbeat", "session", {}
                if timed and chance.random() < 1 / 200:
                    yield "ide", "ide.document.saved", ref, {}
                if chance.random() < ai_turns / events:
                    yield "ide", "ide.ai.prompt", "session", {"prompt_text": "Write a function that gives the max"}
                    yield "ide", "ide.ai.response", "session", {"response_text": fenced(function(chance) * 3, "Here:")}

    made = []
    for index, (source, event_type, ref, payload) in enumerate(islice(happenings(), events)):
        event = {
            "event_id": f"event-{index}",
            "session_id": "session",
            "timestamp_utc": (START + timedelta(milliseconds=index * 250)).isoformat(),
            "source": source,
            "event_type": event_type,
            "sequence_no": next(numbers[source]),
            "artifact_ref": ref,
            "payload": payload,
        }
        made.append(_for_both(event | {"stream_id": source, "monotonic_ms": index * 250} if timed else event))
    return {"session_context": {"session_id": "session"}, "events": made}


def counts_only(file, *, text):
    """The same session from a recorder that sends no offsets, and perhaps no text."""
    unsent = {"changes"} if text else {"changes", "inserted_text"}
    payloads = ({key: value for key, value in e["payload"].items() if key not in unsent} for e in file["events"])
    return {**file, "events": [{**e, "payload": payload} for e, payload in zip(file["events"], payloads, strict=True)]}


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
