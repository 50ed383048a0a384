"""A session's record as it is stored: every delivery in the order of arrival, exactly as it was sent.

Each delivery is the JSON array `[received_at, writer, late, body]` followed by a comma. A batch row is any number of
them, compressed. Joining rows therefore changes no byte of the record, and so keeps its seal.
"""

import threading
from datetime import datetime
from typing import Any, Final, Generic, Literal, TypeVar

import msgspec
import zstandard
from msgspec import Raw, Struct
from sqlalchemy import Connection, delete, select, update

from workprint.contract.events import Event
from workprint.contract.reading import Batch, SentBatch, read_batch
from workprint.contract.records import Receipt, Record, SessionContext, Writer
from workprint.store.database import Database
from workprint.store.tables.sessions import batches

T = TypeVar("T")

# Stored in place of the writer, for events that a client sent after another had taken the session over.
SET_ASIDE: Final = "set-aside"
StoredWriter = Writer | Literal["set-aside"]

# The fastest compression level, because a client is waiting for the write.
INGEST_LEVEL = 1
# Still fast, and about a third smaller on keystrokes.
ARCHIVE_LEVEL = 6

# A compression dictionary, since a row of one or two events is too short to compress by itself. Never change it: stored
# rows cannot be decompressed without these exact bytes.
COMMON_TEXT = zstandard.ZstdCompressionDict(
    b'"client_version":"","integrity_hash":"","policy_context":{}'
    b'"inserted_text":"","inserted_chars":1,"deleted_chars":0,'
    b'"source":"desktop","event_type":"session.heartbeat","artifact_ref":"session","payload":{},'
    b'Z","session",false,{"events":[{"event_id":"ide-","session_id":"","timestamp_utc":"20","source":"ide",'
    b'"event_type":"ide.document.changed","sequence_no":1,"artifact_ref":"file:src/main.py","payload":{"changes":'
    b'[{"offset":1,"deleted":0,"text":""}],"change_source":"typing"},"stream_id":"ide-","monotonic_ms":1}]}],',
    zstandard.DICT_TYPE_RAWCONTENT,
)


class _Compressor(threading.local):
    """One compressor for each thread. They are not thread-safe, and making one costs as much as ten small rows."""

    def __init__(self) -> None:
        self.pack = zstandard.ZstdCompressor(INGEST_LEVEL, COMMON_TEXT).compress


compressor = _Compressor()


class _Delivery(Struct, Generic[T], array_like=True, gc=False):
    received_at: datetime
    writer: StoredWriter
    late: bool
    body: T


def delivery_bytes(received_at: datetime, writer: StoredWriter, late: bool, body: bytes) -> bytes:
    return msgspec.json.encode((received_at, writer, late, Raw(body))) + b","


def read_stored(connection: Connection, session_id: str) -> bytes:
    query = select(batches.c.data).where(batches.c.session_id == session_id).order_by(batches.c.id)
    decompress = zstandard.ZstdDecompressor(COMMON_TEXT).decompress
    return b"".join([decompress(data) for data in connection.scalars(query)])


def as_record(stored: bytes, context: SessionContext) -> Record:
    try:
        delivered = [(each, each.body.contents) for each in _decode(stored, Batch[Event])]
    except msgspec.ValidationError:
        # An event of an unknown type uses a known payload key for something else.
        delivered = [(each, read_batch(bytes(each.body))) for each in _decode(stored, Raw)]
    return Record(context, *_unpack(delivered))


def sent_record(stored: bytes) -> tuple[list[Raw], list[Receipt], list[Raw]]:
    """The events as their clients wrote them, with unknown keys and repeats; their receipts; and those set aside."""
    return _unpack([(each, each.body.contents) for each in _decode(stored, SentBatch)])


def _unpack(delivered: list[tuple[_Delivery[Any], list[T]]]) -> tuple[list[T], list[Receipt], list[T]]:
    events: list[T] = []
    receipts, set_aside = [], []
    for each, contents in delivered:
        if each.writer == SET_ASIDE:
            set_aside += contents
        else:
            events += contents
            receipts.append(Receipt(len(contents), each.received_at, each.writer, each.late))
    return events, receipts, set_aside


def distinct_events(stored: bytes) -> list[Raw]:
    """The events as they were sent, without repeats. Two that share a number and differ are both kept."""
    events, _, _ = sent_record(stored)
    keys = list(map(_decode_key, events))
    if len(set(keys)) == len(keys):
        return events
    seen: dict[_EventKey, list[Raw]] = {}
    distinct = []
    for key, event in zip(keys, events, strict=True):
        earlier = seen.setdefault(key, [])
        if not any(_same(event, other) for other in earlier):
            earlier.append(event)
            distinct.append(event)
    return distinct


def compact(database: Database, session_id: str) -> None:
    """Joins the session's rows into one, which compresses far better than a row for each keystroke."""
    own = batches.c.session_id == session_id
    with database.read() as connection:
        ids = connection.scalars(select(batches.c.id).where(own).order_by(batches.c.id)).all()
        if len(ids) < 2:
            return
        stored = read_stored(connection, session_id)
    data = zstandard.compress(stored, ARCHIVE_LEVEL)
    with database.write() as connection:
        # If another worker has already compacted these rows, their ids differ now and there is nothing to do.
        covered = select(batches.c.id).where(own, batches.c.id <= ids[-1]).order_by(batches.c.id).with_for_update()
        if connection.scalars(covered).all() == ids:
            connection.execute(delete(batches).where(own, batches.c.id < ids[-1]))
            connection.execute(update(batches).where(batches.c.id == ids[-1]).values(data=data))


class _EventKey(Struct, frozen=True, gc=False):
    source: str
    sequence_no: int
    stream_id: str | None = None


_decode_key = msgspec.json.Decoder(_EventKey).decode
# Numbers stay as text, so that no size of number in an unknown key can fail the comparison.
_decode_loosely = msgspec.json.Decoder(float_hook=str).decode


def _same(one: Raw, other: Raw) -> bool:
    return one == other or bool(_decode_loosely(one) == _decode_loosely(other))


def _decode(stored: bytes, body: Any) -> list[_Delivery[Any]]:
    listed = b"".join((b"[", memoryview(stored)[:-1], b"]"))
    deliveries: list[_Delivery[Any]] = msgspec.json.decode(listed, type=list[_Delivery[body]])
    return deliveries
