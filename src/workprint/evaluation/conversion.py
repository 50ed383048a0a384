"""Converts a public editing trace into a session record. It keeps the times, and has no `change_source`."""

from collections.abc import Sequence

from workprint.contract.events import FILE_PREFIX, Change, Event, Payload
from workprint.contract.records import Record
from workprint.evaluation.datasets import Trace

PATH = "main"


def trace_record(trace: Trace, responses: Sequence[str] = ()) -> Record:
    """`responses` are given before the first keystroke."""
    start = trace.txns[0].time
    happened = [(start, "ide.document.opened", Payload(text=trace.start_content))]
    happened += [
        (start, "ide.ai.response", Payload(response_id=f"response-{number}", response_text=text))
        for number, text in enumerate(responses)
    ]
    happened += [
        (txn.time, "ide.document.changed", Payload(changes=[Change(*patch) for patch in txn.patches]))
        for txn in trace.txns
    ]
    return Record(
        events=[
            Event(f"event-{number}", "trace", time, "ide", event_type, number, FILE_PREFIX + PATH, payload)
            for number, (time, event_type, payload) in enumerate(happened, 1)
        ]
    )
