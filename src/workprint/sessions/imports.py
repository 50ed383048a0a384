"""Imports a session that was recorded elsewhere, from a signed export or a plain session file."""

import hashlib
import re
import uuid
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import zstandard
from msgspec import Struct
from sqlalchemy import Connection, insert, select, update

from workprint.accounts.principals import Principal
from workprint.contract.errors import BadInput, Conflict
from workprint.contract.manifests import Manifest
from workprint.contract.reading import as_utf8, read_json, read_record, read_sent_events
from workprint.contract.records import Receipt, Record
from workprint.contract.results import Bands
from workprint.contract.sessions import Session
from workprint.contract.storable import check_storable
from workprint.server.installation import Installation
from workprint.sessions.deliveries import ARCHIVE_LEVEL, SET_ASIDE, delivery_bytes
from workprint.sessions.exports import FORMAT, Export, verify_export
from workprint.sessions.frames import add_frame
from workprint.sessions.lifecycle import OPEN, is_abandoned, open_session, schedule_scoring
from workprint.sessions.listing import get_session
from workprint.sessions.scoring import score_session
from workprint.sessions.tally import Tally, encode_tally, summarise_delivery
from workprint.store.schema import now
from workprint.store.tables.sessions import batches, sessions, tallies

PLAIN_FILE_MANIFEST_ID = "imported"
EXPORTED_WHILE_RUNNING = (
    "This was exported before the session ended, so it is not scored. Erase it, and import an export made afterwards."
)
_USABLE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


class _ExportHeader(Struct):
    format: Any = None
    seal: Any = None


def import_session(
    installation: Installation, actor: Principal, file: Path, expected_key: str | None = None
) -> Session:
    """Stores and scores the session. Importing the same file again changes nothing."""
    data = file.read_bytes()
    export, key = _read_export(data, expected_key)
    record = read_record(data)
    check_storable(as_utf8(data))
    if not (record.events or export):
        raise BadInput("The session file has no events.")
    digest = hashlib.sha256(data).hexdigest()
    with installation.db.write() as connection:
        session_id: str | None = connection.scalar(select(sessions.c.id).where(sessions.c.import_sha256 == digest))
        if session_id is None:
            if export:
                session_id = _add_export(connection, actor, export, record)
            else:
                session_id = _add_plain_file(connection, actor, record, read_sent_events(data))
            source = {"import_sha256": digest, "import_key": key}
            connection.execute(update(sessions).where(sessions.c.id == session_id).values(source))
            schedule_scoring(connection, session_id, delay=5)
    for screenshot in export.screenshots if export else []:
        add_frame(installation.db, session_id, screenshot, imported=True)
    score_session(installation, session_id)
    with installation.db.read() as connection:
        return get_session(connection, session_id)


def _read_export(data: bytes, expected_key: str | None) -> tuple[Export | None, str | None]:
    try:
        label = read_json(data, _ExportHeader, "The file")
    except BadInput:
        label = _ExportHeader()
    if not (expected_key or label.seal or str(label.format).startswith("workprint/")):
        return None, None
    key = verify_export(data, expected_key)
    if label.format != FORMAT:
        raise BadInput(f"This export has format {label.format!r}, from a newer Workprint. Upgrade to import it.")
    return read_json(data, Export, "The export"), key


def _add_export(connection: Connection, actor: Principal, export: Export, record: Record) -> str:
    was = export.session
    if not _is_free(connection, was.id):
        raise Conflict(f"Session {was.id!r} is already here. Erase it first to replace it with this export.")
    open_session(
        connection, actor, export.manifest, was.candidate_id, was.kind, session_id=was.id, created_at=was.created_at
    )
    _store_record(connection, was.id, record, export.events, export.set_aside)
    ended: dict[str, object] = {"submitted_at": was.submitted_at or was.last_event_at or was.created_at}
    if was.status in OPEN:
        # Scoring it would judge the candidate on part of their work.
        ended |= {"status": "invalid", "invalidation_reasons": [EXPORTED_WHILE_RUNNING]}
    elif is_abandoned(was):
        ended |= {"status": "invalid", "invalidation_reasons": was.invalidation_reasons}
    connection.execute(update(sessions).where(sessions.c.id == was.id).values(ended))
    return was.id


def _add_plain_file(connection: Connection, actor: Principal, record: Record, sent: list[dict[str, Any]]) -> str:
    context = record.session_context
    named = context.session_id or record.events[0].session_id
    session_id = named if _is_free(connection, named) else str(uuid.uuid4())
    manifest = Manifest(
        PLAIN_FILE_MANIFEST_ID,
        "Imported session file",
        context.problem_statement,
        "",
        context.allowed_ai_providers or [],
        context.allowed_sites or [],
        context.required_streams,
    )
    open_session(connection, actor, manifest, named.replace("\0", "")[:200], context.kind, session_id=session_id)
    # A plain file is unsigned, so any receipts, hidden test results or frozen bands in it are not trusted.
    own_context = msgspec.structs.replace(
        context, session_id=session_id, hidden_tests=None, hidden_tests_on_time=None, bands=Bands()
    )
    unvouched = Record(own_context, record.events, [Receipt(len(sent), now(), "admin")])
    _store_record(connection, session_id, unvouched, [{**event, "session_id": session_id} for event in sent], [])
    return session_id


def _is_free(connection: Connection, session_id: str) -> bool:
    taken = select(sessions.c.id).where(sessions.c.id == session_id)
    return bool(_USABLE_ID.fullmatch(session_id)) and connection.scalar(taken) is None


def _store_record(
    connection: Connection, session_id: str, record: Record, sent: list[Any], set_aside: list[Any]
) -> None:
    remaining = iter(sent)
    stored = b"".join(
        delivery_bytes(
            receipt.received_at,
            receipt.writer,
            receipt.late,
            msgspec.json.encode({"events": list(islice(remaining, receipt.count))}),
        )
        for receipt in record.receipts
    )
    if set_aside:
        stored += delivery_bytes(now(), SET_ASIDE, False, msgspec.json.encode({"events": set_aside}))
    tally = Tally()
    if record.events:
        tally.add(summarise_delivery(record.events), now())
    if stored:
        connection.execute(
            insert(batches), {"session_id": session_id, "data": zstandard.compress(stored, ARCHIVE_LEVEL)}
        )
    counted = {"record_bytes": len(stored), "tally": encode_tally(tally)}
    connection.execute(update(tallies).where(tallies.c.session_id == session_id).values(counted))
    submitted = {"status": "submitted", "submitted_at": now(), "import_context": record.session_context}
    connection.execute(update(sessions).where(sessions.c.id == session_id).values(submitted))
