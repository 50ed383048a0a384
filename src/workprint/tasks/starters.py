"""Stores each starter file once, by its contents, and keeps the starters that are in use in memory."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping

import zstandard
from sqlalchemy import Connection, select

from workprint.contract.files import Content, File, Files
from workprint.filetree import as_content, as_file
from workprint.store.database import Database, insert_if_absent
from workprint.store.tables.hiring import starter_files, starters
from workprint.tasks.files import MAX_BYTES

# Each transaction holds up ingest, so a large starter is written in many small ones.
BATCH_FILES = 500
BATCH_BYTES = 4 * 2**20
# For each process: two starters of the largest size.
MAX_CACHED_BYTES = 2 * MAX_BYTES

# By the starter's digest, with its size. The most recently used is last.
_cache: OrderedDict[str, tuple[dict[str, Content], int]] = OrderedDict()
_cache_lock = threading.Lock()
# Requests that arrive together wait for one load, and do not each decode a copy.
_loading_lock = threading.Lock()


def store_starter(database: Database, starter_sha256: str, starter: Files) -> None:
    """The list of files is written last, so a starter that was interrupted does not count as stored."""
    with database.read() as connection:
        if connection.scalar(select(starters.c.sha256).filter_by(sha256=starter_sha256)):
            return
    listing, contents = {}, {}
    for path, content in starter.items():
        file = as_file(content)
        digest = hashlib.sha256(file.data).hexdigest()
        listing[path], contents[digest] = (file.mode, digest), content
    for rows in _compressed_batches(contents):
        with database.write() as connection:
            connection.execute(insert_if_absent(connection, starter_files), rows)
    with database.write() as connection:
        connection.execute(insert_if_absent(connection, starters), {"sha256": starter_sha256, "listing": listing})


def load_starter(connection: Connection, starter_sha256: str) -> dict[str, Content]:
    """Every caller gets the same dictionary, so none may change it."""
    if starter := _cached(starter_sha256):
        return starter
    with _loading_lock:
        if starter := _cached(starter_sha256):
            return starter
        starter = _read_starter(connection, starter_sha256)
        size = sum(len(each) if isinstance(each, str) else len(each.data) for each in starter.values())
        with _cache_lock:
            _cache[starter_sha256] = (starter, size)
            while sum(size for _, size in _cache.values()) > MAX_CACHED_BYTES:
                _cache.popitem(last=False)
    return starter


def _cached(starter_sha256: str) -> dict[str, Content] | None:
    with _cache_lock:
        if starter_sha256 not in _cache:
            return None
        _cache.move_to_end(starter_sha256)
        return _cache[starter_sha256][0]


def _compressed_batches(contents: Mapping[str, Content]) -> Iterator[list[dict[str, str | bytes]]]:
    compress = zstandard.ZstdCompressor().compress
    rows: list[dict[str, str | bytes]] = []
    size = 0
    # In order, so that two writers on PostgreSQL cannot each wait for a row of the other's.
    for digest in sorted(contents):
        data = compress(as_file(contents[digest]).data)
        rows.append({"sha256": digest, "data": data})
        size += len(data)
        if len(rows) == BATCH_FILES or size >= BATCH_BYTES:
            yield rows
            rows, size = [], 0
    if rows:
        yield rows


def _read_starter(connection: Connection, starter_sha256: str) -> dict[str, Content]:
    listing = connection.execute(select(starters.c.listing).filter_by(sha256=starter_sha256)).scalar_one()
    paths, decompress = list(listing), zstandard.ZstdDecompressor().decompress
    starter: dict[str, Content] = {}
    for start in range(0, len(paths), BATCH_FILES):
        batch = {path: listing[path] for path in paths[start : start + BATCH_FILES]}
        wanted = starter_files.c.sha256.in_([digest for _, digest in batch.values()])
        stored = {row.sha256: row.data for row in connection.execute(select(starter_files).where(wanted))}
        starter |= {path: as_content(File(decompress(stored[digest]), mode)) for path, (mode, digest) in batch.items()}
    return starter
