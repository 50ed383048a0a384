"""Notes pinned to a moment, and flags dismissed with a reason. Neither changes the result."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct
from sqlalchemy import Connection, delete, insert, select

from workprint.accounts.audit import audit
from workprint.accounts.principals import Principal
from workprint.contract.decisions import Remark
from workprint.contract.errors import BadInput, NotFound
from workprint.contract.manifests import Identifier
from workprint.hiring.review.blind import visible_to
from workprint.sessions.listing import get_session
from workprint.sessions.results import get_result
from workprint.store.database import Database
from workprint.store.schema import now
from workprint.store.tables.review import dismissals, notes

# One audit action for notes and dismissals alike. Naming a dismissal would reveal an opinion to admins who read the
# log.
_ACTION = "session.annotated"


class NewNote(Struct):
    ms: Annotated[int, Meta(ge=0, le=2**53)]
    text: Remark = ""


class Note(Struct):
    id: int
    reviewer: str
    ms: int
    text: str
    written_at: datetime


class NewDismissal(Struct):
    flag: Identifier
    reason: Remark = ""


class Dismissal(Struct):
    reviewer: str
    flag: str
    reason: str
    dismissed_at: datetime


def add_note(database: Database, actor: Principal, session_id: str, new: NewNote) -> None:
    if not new.text.strip():
        raise BadInput("The note is empty. Write what you saw at this moment.")
    row = {"session_id": session_id, "reviewer": actor.name, "ms": new.ms, "text": new.text.strip()}
    with database.write() as connection:
        get_session(connection, session_id, lock=True)
        connection.execute(insert(notes), {**row, "written_at": now()})
        audit(connection, actor, _ACTION, session_id)


def remove_note(database: Database, actor: Principal, session_id: str, note_id: int) -> None:
    own = delete(notes).where(notes.c.id == note_id, notes.c.session_id == session_id, notes.c.reviewer == actor.name)
    with database.write() as connection:
        if not connection.execute(own).rowcount:
            raise NotFound("You have no such note on this session.")
        audit(connection, actor, _ACTION, session_id)


def list_notes(connection: Connection, viewer: Principal, session_id: str) -> list[Note]:
    query = select(*notes.c[*Note.__struct_fields__]).where(notes.c.session_id == session_id, visible_to(viewer, notes))
    return [Note(**row._asdict()) for row in connection.execute(query.order_by(notes.c.ms, notes.c.id))]


def dismiss_flag(database: Database, actor: Principal, session_id: str, new: NewDismissal) -> None:
    if not new.reason.strip():
        raise BadInput("Say why the flag does not matter, so that the next reader need not work it out again.")
    with database.read() as connection:
        if new.flag not in get_result(connection, session_id).integrity.flags:
            raise NotFound(f"This session has no flag {new.flag}.")
    row = {"session_id": session_id, "reviewer": actor.name, "flag": new.flag, "reason": new.reason.strip()}
    with database.write() as connection:
        _withdraw(connection, actor, session_id, new.flag)
        connection.execute(insert(dismissals), {**row, "dismissed_at": now()})


def restore_flag(database: Database, actor: Principal, session_id: str, flag: str) -> None:
    with database.write() as connection:
        _withdraw(connection, actor, session_id, flag)


def list_dismissals(connection: Connection, viewer: Principal, session_id: str) -> list[Dismissal]:
    query = select(*dismissals.c[*Dismissal.__struct_fields__]).order_by(dismissals.c.dismissed_at)
    query = query.where(dismissals.c.session_id == session_id, visible_to(viewer, dismissals))
    return [Dismissal(**row._asdict()) for row in connection.execute(query)]


def _withdraw(connection: Connection, actor: Principal, session_id: str, flag: str) -> None:
    get_session(connection, session_id, lock=True)
    own = (dismissals.c.session_id == session_id, dismissals.c.reviewer == actor.name, dismissals.c.flag == flag)
    connection.execute(delete(dismissals).where(*own))
    audit(connection, actor, _ACTION, session_id)
