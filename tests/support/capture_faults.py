"""A valid capture run, and the faults that a test server can put in its answers. Standard library only."""

import base64
import hashlib
import json
import struct
import zlib
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlsplit

RUN = "3d6c1f52-8b07-4e9a-b1c4-70e25a9d8f13"
OTHER_RUN = "11111111-2222-4333-8444-555555555555"
URI = f"lba-capture://session/{RUN}"
PATH_CANARY = "/home/canary/captures"
SECRET_CANARY = "sk-canary-4f9a"
CANARY = f"{PATH_CANARY} {SECRET_CANARY}"


def at(seconds):
    return (datetime(2026, 12, 3, 9, 15, tzinfo=UTC) + timedelta(seconds=seconds)).isoformat()


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def tiny_png(shade, side=1, pixels=None):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    pixels = pixels or zlib.compress(bytes([0, shade % 256]))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


class Run:
    def __init__(self, frames=0, samples=0, state="capturing"):
        self.images = [tiny_png(shade) for shade in range(frames)]
        self.samples = samples
        self.state = state

    def answer(self, uri):
        """The kind of resource, and its content: a dictionary, or bytes."""
        address = urlsplit(uri)
        if "/frame/" in address.path:
            return "frame", self.images[int(address.path.rpartition("/")[2]) - 1]
        if address.path.endswith("/batch"):
            return "batch", self.batch(*(int(value) for _, value in parse_qsl(address.query)))
        return "status", self.status()

    def status(self):
        return {
            "schema": "labview-benchmark-actor/active-capture-session@1",
            "runId": RUN,
            "workload": "desktop-capture",
            "state": self.state,
            "plane": "LINUX",
            "source": SECRET_CANARY,
            "startedAt": at(0),
            "updatedAt": at(len(self.images) + self.samples),
            "stoppedAt": at(9999) if self.state in ("stopped", "failed") else None,
            "availableEvidence": ["frames", "resource-samples"],
            "watermarks": {"frameSequence": len(self.images), "sampleSequence": self.samples},
            "incomplete": False,
        }

    def batch(self, frame, sample, limit):
        following = {"frame": min(frame + limit, len(self.images)), "sample": min(sample + limit, self.samples)}
        metrics = {"cpuPct": 1.5, "ramMb": 2, "diskPct": None, "disks": [{"name": "sda", "writeMBs": 0, "readMBs": 0}]}
        return {
            "schema": "active-capture-evidence-batch@1",
            "runId": RUN,
            "state": self.state,
            "after": {"frame": frame, "sample": sample},
            "next": following,
            "watermarks": {"frame": len(self.images), "sample": self.samples},
            "frames": [self.record(n) for n in range(frame + 1, following["frame"] + 1)],
            "samples": [
                {"sequence": n, "capturedAt": at(n), **metrics} for n in range(sample + 1, following["sample"] + 1)
            ],
            "frameGaps": [],
            "incompleteFrames": [],
            "incompleteSamples": [],
            "sampleTailIncomplete": False,
            "sampleLogUnavailable": False,
            "incomplete": False,
        }

    def record(self, sequence):
        png = self.images[sequence - 1]
        sha256 = hashlib.sha256(png).hexdigest()
        uri = f"{URI}/frame/{sequence}?sha256={sha256}"
        return {"sequence": sequence, "capturedAt": at(sequence), "sizeBytes": len(png), "sha256": sha256, "uri": uri}


def result(uri, content):
    if isinstance(content, bytes):
        return {"contents": [{"uri": uri, "mimeType": "image/png", "blob": base64.b64encode(content).decode()}]}
    return {"contents": [{"uri": uri, "mimeType": "application/json", "text": as_text(content)}]}


def as_text(content):
    return content if isinstance(content, str) else json.dumps(content)


def put(**changes):
    return lambda content: {**content, **changes}


def first(stream, **changes):
    return lambda batch: {**batch, stream: [{**batch[stream][0], **changes}, *batch[stream][1:]]}


def picked(stream, *indexes):
    return lambda batch: {**batch, stream: [batch[stream][index] for index in indexes] + batch[stream][2:]}


def rewritten(old, new):
    def rewrite(content):
        text = json.dumps(content)
        text.index(old)
        return text.replace(old, new, 1)

    return rewrite


def _late_first(stream):
    return lambda batch: first(stream, capturedAt=batch[stream][1]["capturedAt"].replace("2026", "2027"))(batch)


# Name -> the reason that the consumer must give, the resource, and the change. Each is a fault at any point in a run.
# A change raises LookupError or ValueError where the answer has too few records for it.
FAULTS = {
    "status of another run": ("other_run", "status", put(runId=OTHER_RUN)),
    "batch of another run": ("other_run", "batch", put(runId=OTHER_RUN)),
    "newer status schema": ("schema_drift", "status", put(schema=CANARY)),
    "newer batch schema": ("schema_drift", "batch", put(schema="active-capture-evidence-batch@2")),
    "extra status field": ("schema_drift", "status", put(**{CANARY: CANARY})),
    "extra frame field": ("schema_drift", "batch", first("frames", path=CANARY)),
    "missing field": ("schema_drift", "batch", lambda batch: {k: v for k, v in batch.items() if k != "frameGaps"}),
    "other evidence": ("schema_drift", "status", put(availableEvidence=["frames", CANARY])),
    "not json": ("malformed", "status", lambda _: CANARY),
    "a list": ("malformed", "status", lambda _: json.dumps([CANARY])),
    "deep nesting": ("malformed", "batch", lambda _: "[" * 100_000),
    "repeated key": ("malformed", "status", rewritten('"state"', '"state": "stopped", "state"')),
    "not a number": ("malformed", "batch", rewritten("1.5", "NaN")),
    "infinite number": ("malformed", "batch", rewritten("1.5", "1e999")),
    "boolean count": ("malformed", "batch", first("frames", sequence=True)),
    "unknown state": ("malformed", "status", put(state=CANARY)),
    "path as source": ("malformed", "status", put(source=PATH_CANARY)),
    "source ending in a newline": ("malformed", "status", put(source="screen\n")),
    "path as disk": ("malformed", "batch", first("samples", disks=[{"name": CANARY, "writeMBs": 0, "readMBs": 0}])),
    "time without zone": ("malformed", "batch", first("frames", capturedAt="2026-12-03T09:15:01")),
    "overlong time": ("malformed", "status", put(updatedAt=f"2027-12-03T09:15:01.{'0' * 30}Z")),
    "stopped with no time": ("malformed", "status", put(state="stopped", stoppedAt=None)),
    "marker without the flag": ("malformed", "batch", put(incompleteFrames=[1])),
    "flag without a marker": ("malformed", "batch", put(incomplete=True)),
    "updated before the start": ("stale", "status", put(updatedAt=at(-1))),
    "frame before the start": ("stale", "batch", first("frames", capturedAt=at(-1))),
    "sample before the start": ("stale", "batch", first("samples", capturedAt=at(-1))),
    "other cursor": ("cursor_mismatch", "batch", put(after={"frame": 7777, "sample": 0})),
    "next beyond the records": ("cursor_mismatch", "batch", put(next={"frame": 7777, "sample": 0})),
    "frame twice": ("duplicate", "batch", picked("frames", 1, 1)),
    "sample twice": ("duplicate", "batch", picked("samples", 1, 1)),
    "frames swapped": ("reordered", "batch", picked("frames", 1, 0)),
    "samples swapped": ("reordered", "batch", picked("samples", 1, 0)),
    "frame time runs backwards": ("reordered", "batch", _late_first("frames")),
    "sample time runs backwards": ("reordered", "batch", _late_first("samples")),
    "frame at another address": ("frame_mismatch", "batch", first("frames", uri=f"file://{PATH_CANARY}")),
    "other size": ("frame_mismatch", "batch", first("frames", sizeBytes=1)),
    "other bytes": ("frame_mismatch", "frame", lambda png: png[:-1] + b"!"),
    "frame left out": ("gap", "batch", picked("frames", 1)),
    "sample left out": ("gap", "batch", picked("samples", 1)),
    "declared gap": ("gap", "batch", put(frameGaps=[{"from": 1, "to": 1}], incomplete=True)),
    "too many records": ("overflow", "batch", lambda batch: {**batch, "frames": [batch["frames"][0]] * 13}),
    "oversized frame": ("overflow", "batch", first("frames", sizeBytes=8 * 2**20 + 1)),
    "status says incomplete": ("damaged", "status", put(incomplete=True)),
    "unreadable frame": ("damaged", "batch", put(incompleteFrames=[1], incomplete=True)),
    "unreadable sample": ("damaged", "batch", put(incompleteSamples=[1], incomplete=True)),
    "half-written sample": ("damaged", "batch", put(sampleTailIncomplete=True, incomplete=True)),
    "no sample log": ("damaged", "batch", put(sampleLogUnavailable=True, incomplete=True)),
    "status failed": ("capture_failed", "status", put(state="failed", stoppedAt=at(9999))),
    "batch failed": ("capture_failed", "batch", put(state="failed")),
}
