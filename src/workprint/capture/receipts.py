"""The results of reading a run: verified frames, and a receipt that says how far they can be trusted."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

Outcome = Literal["final", "incomplete", "rejected"]
State = Literal["capturing", "finalizing", "stopped", "failed"]

# Receipts use only these fixed sentences, so that text from an untrusted server never reaches the user.
REJECTED = {
    "server_drift": "The server's name, version, protocol or tools differ from the pin. Run the pinned server.",
    "schema_drift": "A record has another schema, or other fields, than the pin names. Run the pinned server.",
    "malformed": "The server sent something that the protocol does not allow.",
    "other_run": "The server answered for another run than the granted one.",
    "workload_not_allowed": "The pin does not ask for this kind of capture. If it should, add it to its workloads.",
    "identity_changed": "The run's workload, platform, source or start changed while it was being read.",
    "lifecycle_reversed": "The run's state went backwards, or changed after it had ended.",
    "grew_after_stop": "The run gained records after it had stopped.",
    "stale": "The server went back to an earlier view of the run, or sent a record from before its start.",
    "cursor_mismatch": "A batch does not continue from the requested position, or withholds records.",
    "duplicate": "The server sent the same sequence number twice.",
    "reordered": "Records arrived out of order, by sequence or by time.",
    "frame_mismatch": "A frame's address, size or hash differs from what the server announced.",
    "bad_png": "A frame is not a whole PNG within the size limits.",
}
INCOMPLETE = {
    "gap": "Records are missing. If the recorder dropped its oldest frames, read while recording or give it more disk.",
    "overflow": "The server sent more in one answer than the limits allow.",
    "damaged": "The server reports damaged or half-written records.",
    "capture_failed": "The recorder failed or was killed before it finished. Record again.",
    "empty": "The run stopped without any frame, or without any resource sample.",
    "unavailable": "The server refused a read. Check that it holds the granted run.",
    "disconnected": "The server could not be started, or closed the connection. Check its command.",
    "timeout": "The server did not answer within the deadline.",
    "stalled": "The run has not ended, and has stopped producing records.",
    "cancelled": "The reading was cancelled before the run had stopped and been verified.",
}


class CaptureError(Exception):
    """Stops the reading of a run, with no retry. `reason` is a key of REJECTED or INCOMPLETE."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


def require(condition: object, reason: str) -> None:
    if not condition:
        raise CaptureError(reason)


class Frame(Struct, frozen=True, kw_only=True):
    """A verified frame. `grabbed` and `admitted` are on this process's time.monotonic()."""

    sequence: int
    sha256: str
    png: bytes
    width: int
    height: int
    title: str = ""
    captured_at: datetime
    grabbed: float
    admitted: float


class CaptureReceipt(Struct, frozen=True, kw_only=True):
    format: int = 1
    final: bool
    outcome: Outcome
    reason: str | None
    explanation: str
    production: bool
    run_id: str
    state: State | None
    frames: int
    samples: int
    # SHA-256 over the admitted frames' SHA-256 digests, in order.
    evidence_sha256: str
    # Facts that the consumer saw for itself, and facts that it can only take from the pin and the grant.
    checked: dict[str, str]
    asserted: dict[str, str]
