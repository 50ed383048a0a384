"""Checks that events can be stored as they were sent and decoded again: valid UTF-8, and not nested too deeply."""

import re

import msgspec

from workprint.contract.errors import BadInput
from workprint.contract.events import Change, Event, Payload
from workprint.contract.reading import Batch, read_batch

MAX_DEPTH = 64
_ESCAPE = re.compile(rb"\\.", re.DOTALL)
_BRACES_AS_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))


# A fast path. These types forbid unknown keys, so the decoder checks every byte, and a batch that fits them is known to
# be valid UTF-8 and only a few levels deep.
class _KnownChange(Change, forbid_unknown_fields=True):
    pass


class _KnownPayload(Payload, forbid_unknown_fields=True):
    changes: list[_KnownChange] | None = None  # type: ignore[assignment]
    tool_calls: None = None


class _KnownEvent(Event, forbid_unknown_fields=True):
    payload: _KnownPayload
    client_version: str | None = None
    integrity_hash: str | None = None
    policy_context: dict[str, str | float | bool | None] | None = None


class _KnownBatch(Batch[_KnownEvent], forbid_unknown_fields=True):
    pass


_decode_known = msgspec.json.Decoder(_KnownBatch).decode


def read_storable_batch(body: bytes) -> list[Event]:
    try:
        if known := _decode_known(body).contents:
            return [*known]
    except (msgspec.DecodeError, UnicodeError):
        pass
    events = read_batch(body)
    check_storable(body)
    return events


def check_storable(json: bytes) -> None:
    """Raises BadInput for invalid UTF-8 or deep nesting, which the decoder misses inside keys that it skips."""
    if not json.isascii():
        try:
            json.decode()
        except UnicodeError as error:
            raise BadInput(f"The events are not valid UTF-8: {error}.") from None
    marks = _ESCAPE.sub(b"", json).translate(_BRACES_AS_BRACKETS, _NOT_STRUCTURE).replace(b'""', b"")
    brackets = b"".join(marks.split(b'"')[::2])
    for _ in range(MAX_DEPTH):
        if not (brackets := brackets.replace(b"[]", b"")):
            return
    raise BadInput(f"The events are nested over {MAX_DEPTH} levels deep.")
