"""Turns JSON from outside into events and records, or says which event and field is wrong."""

import json
import re
from collections.abc import Mapping
from mmap import mmap
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Raw, Struct

from workprint.contract.errors import BadInput
from workprint.contract.events import EVENT_TYPES, Event
from workprint.contract.records import Receipt, Record, SessionContext

T = TypeVar("T")
_Data = TypeVar("_Data", bound=bytes | mmap)


class Batch(Struct, Generic[T], omit_defaults=True):
    """The body of POST /api/events: one event, or a list."""

    event: T | None = None
    events: list[T] | None = None

    @property
    def contents(self) -> list[T]:
        listed = self.events or []
        return listed if self.event is None else [self.event, *listed]


class SentBatch(Struct):
    """A batch that `read_batch` has accepted, with each event left as the client wrote it."""

    # msgspec cannot decode `Raw | None`.
    event: Raw = msgspec.field(default_factory=lambda: Raw(b"null"))
    events: list[Raw] | None = None

    @property
    def contents(self) -> list[Raw]:
        return Batch(None if self.event == Raw(b"null") else self.event, self.events).contents


class _SessionFile(Struct, Generic[T]):
    events: list[T]
    session_context: SessionContext | None = None
    receipts: list[Receipt] = []
    set_aside: list[T] = []


_decode_batch = msgspec.json.Decoder(Batch[Event]).decode
_decode_file = msgspec.json.Decoder(_SessionFile[Event] | list[Event]).decode
_decode_event = msgspec.json.Decoder(Event).decode


_LINE_END = re.compile(rb"[\r\n]")
_AT_BYTE = re.compile(r"\(byte (\d+)\)")


def read_json(data: bytes | Raw, shape: type[T], what: str) -> T:
    """Decodes one JSON document, as a person may have saved it."""
    text = as_utf8(bytes(data))
    try:
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        problem = _AT_BYTE.sub(lambda at: _line_and_column(text, int(at[1])), str(error))
        raise BadInput(f"{what} is not valid: {problem}.") from None


def _line_and_column(text: bytes, offset: int) -> str:
    # Give only the position. The text itself may be secret, as in a pin or a key file.
    lines = (text[:offset] + b".").splitlines()
    return f"at line {len(lines)}, column {len(lines[-1])}" if b"\n" in text else f"at column {offset + 1}"


def read_fields(fields: Mapping[str, object], shape: type[T]) -> T:
    """Reads a query or a form, where every value is text and an empty one means that none was given."""
    try:
        return msgspec.convert({name: value for name, value in fields.items() if value != ""}, shape, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"{str(error).replace('`$.', '`')}.") from None


def read_batch(body: bytes) -> list[Event]:
    try:
        batch = _decode_batch(body)
    except msgspec.ValidationError:
        return _convert_each_event(read_json(body, Batch[Any], "The request").contents)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadInput(f"The request is not valid JSON: {error}.") from None
    if batch.event is None and batch.events is None:
        raise BadInput('The request has no events. Send {"event": {...}} or {"events": [...]}.')
    return batch.contents


def read_record(data: bytes | mmap) -> Record:
    """Reads a session file: an object with `events`, an array of events, or one event on each line."""
    text = as_utf8(data)
    try:
        found = _decode_file(text)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        found = _read_with_error_details(bytes(text))
    if isinstance(found, list):
        return Record(events=found)
    if found.receipts and sum(receipt.count for receipt in found.receipts) != len(found.events):
        raise BadInput("The session's receipts do not add up to its events. Export it again.")
    return Record(found.session_context or SessionContext(), found.events, found.receipts, found.set_aside)


def read_sent_events(data: bytes) -> list[dict[str, Any]]:
    """The events of a file that `read_record` has accepted, with every key that they were written with."""
    data = as_utf8(data)
    if _has_event_lines(data):
        return [read_json(line, dict[str, Any], "An event") for line in data.splitlines() if line.strip()]
    if data.lstrip().startswith(b"["):
        return read_json(data, list[dict[str, Any]], "The session")
    return read_json(data, _SessionFile[dict[str, Any]], "The session").events


def as_utf8(data: _Data) -> _Data | bytes:
    """Converts JSON text to UTF-8 without a byte-order mark. Text that is already so is not copied.

    PowerShell's > writes UTF-16, and Notepad may add a byte-order mark.
    """
    encoding = json.detect_encoding(data[:4])
    try:
        return data if encoding == "utf-8" else str(data, encoding).encode()
    except UnicodeDecodeError:
        raise BadInput("The text is cut off, or is not valid in its encoding. Copy it again, as UTF-8.") from None


def _read_with_error_details(data: bytes) -> _SessionFile[Event] | list[Event]:
    if not data.strip():
        raise BadInput("The session file is empty.")
    if _has_event_lines(data):
        return _read_lines(data)
    if data.lstrip().startswith(b"["):
        return _convert_each_event(read_json(data, list[Any], "The session"))
    loose = read_json(data, _SessionFile[Any], "The session")
    return _SessionFile(
        _convert_each_event(loose.events), loose.session_context, loose.receipts, _convert_each_event(loose.set_aside)
    )


def _has_event_lines(data: bytes) -> bool:
    try:
        first = msgspec.json.decode(_LINE_END.split(data.lstrip(), 1)[0], type=dict[str, Raw])
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return False
    return "events" not in first and "session_context" not in first


def _read_lines(data: bytes) -> list[Event]:
    events = []
    lines = data.rstrip().splitlines()
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            events.append(_decode_event(line))
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            if number == len(lines) and "truncated" in str(error):
                raise BadInput(
                    f"Line {number}, the last, is cut off. Copy the file again, or remove that line to score the rest."
                ) from None
            events.append(_event(read_json(line, dict[str, Any], f"Line {number}"), f"on line {number}"))
    return events


def _convert_each_event(entries: list[Any]) -> list[Event]:
    return [_event(entry, f"at events[{index}]") for index, entry in enumerate(entries)]


def _event(entry: Any, place: str) -> Event:
    if not isinstance(entry, dict):
        raise BadInput(f"The event {place} is not a JSON object.")
    # An unknown type may use a known key for something else, so its payload is stored but not read.
    if str(entry.get("event_type")) not in EVENT_TYPES and isinstance(entry.get("payload"), dict):
        entry = {**entry, "payload": {}}
    try:
        return msgspec.convert(entry, Event)
    except msgspec.ValidationError as error:
        name = f" {str(entry['event_id'])[:200]!r}" if "event_id" in entry else ""
        raise BadInput(f"Event{name} {place} is not valid: {str(error).replace('`$.', '`')}.") from None
