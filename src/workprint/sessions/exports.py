"""Exports a session as a list of events or as one signed file, and verifies such a file's signature."""

import re
from typing import Any

import msgspec
from msgspec import Raw, Struct

from workprint.accounts.audit import audit_view
from workprint.accounts.principals import Principal
from workprint.contract.errors import BadInput
from workprint.contract.frames import NewFrame
from workprint.contract.manifests import Manifest
from workprint.contract.records import Receipt, SessionContext
from workprint.contract.sessions import Session
from workprint.contract.signing import is_signed_by
from workprint.server.installation import Installation
from workprint.sessions.deliveries import distinct_events, read_stored, sent_record
from workprint.sessions.frames import sent_frames
from workprint.sessions.listing import get_session, session_manifest
from workprint.sessions.results import read_reviewed

FORMAT = "workprint/session@1"

# The seal ends the file and signs every byte before it, so that no byte is left that could change unnoticed.
_SEAL = b',"seal":{"key":"%b","signature":"%b"}}\n'
_SEAL_PATTERN = re.compile(rb',"seal":\{"key":"([0-9a-f]{64})","signature":"([0-9a-f]{128})"\}\}\n')
_SEAL_LENGTH = len(_SEAL % (b"0" * 64, b"0" * 128))


class Export(Struct):
    format: str
    session: Session
    manifest: Manifest
    session_context: SessionContext
    receipts: list[Receipt]
    events: list[Raw]
    screenshots: list[NewFrame]
    set_aside: list[Raw] = []


class SessionEvents(Struct):
    session_id: str
    events: list[Any]


def events_json(installation: Installation, actor: Principal, session_id: str) -> bytes:
    with installation.db.read() as connection:
        get_session(connection, session_id)
        stored = read_stored(connection, session_id)
    audit_view(installation.db, actor, "session.events_read", session_id)
    return msgspec.json.encode(SessionEvents(session_id, distinct_events(stored)))


def export_session(installation: Installation, actor: Principal, session_id: str) -> bytes:
    stored, context = read_reviewed(installation, session_id)
    with installation.db.read() as connection:
        session, manifest = get_session(connection, session_id), session_manifest(connection, session_id)
        screenshots = sent_frames(connection, session_id)
    events, receipts, set_aside = sent_record(stored)
    export = Export(FORMAT, session, manifest, context, receipts, events, screenshots, set_aside)
    signed = msgspec.json.encode(export)[:-1]
    audit_view(installation.db, actor, "session.exported", session_id)
    key = installation.key
    return signed + _SEAL % (key.public.encode(), key.sign(signed).encode())


def verify_export(data: bytes, expected_key: str | None) -> str:
    """Gives the key that sealed the file. With no `expected_key`, checks only that the file is as that key left it."""
    seal = _SEAL_PATTERN.fullmatch(data[-_SEAL_LENGTH:])
    if seal is None:
        raise BadInput("The file does not end in a Workprint seal: it is not an export, or was changed or cut off.")
    key, signature = seal[1].decode(), seal[2].decode()
    if not is_signed_by(key, signature, data[:-_SEAL_LENGTH]):
        raise BadInput("The file was changed after it was sealed. Ask for a fresh export.")
    if expected_key is not None and key != expected_key.strip().lower():
        raise BadInput(
            f"The file was sealed by another key than the one expected: {key}.\n"
            "If that is what `workprint key` prints where it was exported, pass it as --key."
        )
    return key
