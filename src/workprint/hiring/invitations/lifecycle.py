"""Making, listing, renewing and withdrawing invitations. Only a link's digest is stored, so it is shown once."""

import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any

from msgspec import Meta, Struct, structs
from sqlalchemy import ColumnElement, Connection, Row, delete, insert, or_, select, update

from workprint.accounts.audit import audit
from workprint.accounts.principals import Principal
from workprint.accounts.tokens import digest
from workprint.contract.errors import Conflict, NotFound
from workprint.contract.invitations import LINK_PATH, InvitationState, Workplace
from workprint.contract.manifests import Identifier
from workprint.contract.tasks import WEEK_MINUTES
from workprint.sessions.lifecycle import OPEN
from workprint.store.database import Database
from workprint.store.schema import now
from workprint.store.tables.hiring import invitations, practice_runs, tasks
from workprint.store.tables.sessions import sessions
from workprint.tasks.library import newest_version

DEFAULT_DAYS = 7
MAX_DAYS = 365
MAX_INVITEES = 20_000

Days = Annotated[int, Meta(ge=1, le=MAX_DAYS)]
Email = Annotated[str, Meta(max_length=200, pattern=r"^[^@\s\x00-\x1f<>,;]+@[^@\s\x00-\x1f<>,;]+\Z")]


class InviteeDetails(Struct, frozen=True):
    """Each field is stored in the column of its name, and comes back in `Invitation`."""

    # Names are printed on terminals, so they hold no control characters.
    candidate: Annotated[str, Meta(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f-\x9f]*\Z")]
    email: Email | None = None
    # Added to the task's time limit, as an accommodation.
    extra_minutes: Annotated[int, Meta(ge=0, le=WEEK_MINUTES)] = 0


Invitees = Annotated[list[InviteeDetails], Meta(min_length=1, max_length=MAX_INVITEES)]


class NewInvitations(Struct):
    task_id: Identifier
    invitees: Invitees
    days: Days = DEFAULT_DAYS


class InvitationLink(Struct):
    id: str
    candidate: str
    email: str | None
    minutes: int
    expires_at: datetime
    link: str


class Invitation(InviteeDetails, frozen=True, kw_only=True):
    id: str
    task_id: str
    task_version: int
    created_at: datetime
    expires_at: datetime
    # How long the link was made to last, which is also how long a renewed one lasts.
    days: int
    session_id: str | None
    workplace: Workplace | None
    is_trial: bool
    minutes: int
    state: InvitationState


_STORED_FIELDS = [name for name in Invitation.__struct_fields__ if name in invitations.c]
_INVITATIONS = select(
    *invitations.c[*_STORED_FIELDS], tasks.c.terms, sessions.c.status, sessions.c.deadline_at
).select_from(invitations.join(tasks).outerjoin(sessions))


def invite(
    database: Database, actor: Principal, new: NewInvitations, server_url: str, *, is_trial: bool = False
) -> list[InvitationLink]:
    """Invites people to the task's newest version. If one cannot be invited, none is."""
    created_at = now()
    expires_at = created_at + timedelta(days=new.days)
    rows, links = [], []
    with database.write() as connection:
        task = newest_version(connection, new.task_id)
        if task.archived and not is_trial:
            raise Conflict(f"{task.id} is archived, so nobody new can be invited to it. Unarchive it first.")
        # On PostgreSQL, two requests at once could otherwise both find that an address is not yet invited.
        connection.execute(select(tasks.c.id).filter_by(id=task.id, version=1).with_for_update(key_share=True))
        _, repeated = split_already_invited(connection, task.id, new.invitees)
        if repeated:
            others = f", and so would {len(repeated) - 1:,} more on the list" if repeated[1:] else ""
            raise Conflict(
                f"{repeated[0].email} would be invited to {task.id} twice{others}. Renew or withdraw the earlier "
                "invitation. For a second attempt, invite them by name alone."
            )
        shared = {"task_id": task.id, "task_version": task.version, "created_at": created_at, "expires_at": expires_at}
        for each in new.invitees:
            invitation_id, code, minutes = secrets.token_hex(6), _new_code(), task.terms.minutes + each.extra_minutes
            links.append(
                InvitationLink(
                    invitation_id, each.candidate, each.email, minutes, expires_at, _link_url(server_url, code)
                )
            )
            own = {"id": invitation_id, "code_sha256": digest(code), **structs.asdict(each)}
            rows.append({**own, **shared, "days": new.days, "practice_runs": 0, "is_trial": is_trial})
        connection.execute(insert(invitations), rows)
        audit(connection, actor, "invitations.made", links[0].id if len(links) == 1 else f"{len(links)} to {task.id}")
    return links


def invite_author(database: Database, actor: Principal, task_id: str, server_url: str) -> InvitationLink:
    """A link with which to try the task as a candidate would. Its session is scored, and enters no queue or cohort."""
    return invite(database, actor, NewInvitations(task_id, [InviteeDetails("Trial")]), server_url, is_trial=True)[0]


def list_trials(connection: Connection, task_id: str) -> list[Invitation]:
    """Those that were started, newest first."""
    started = invitations.c.is_trial & (invitations.c.task_id == task_id) & invitations.c.session_id.is_not(None)
    rows = connection.execute(_INVITATIONS.where(started).order_by(invitations.c.created_at.desc()))
    return [_from_row(row) for row in rows]


def split_already_invited(
    connection: Connection, task_id: str, invitees: Sequence[InviteeDetails]
) -> tuple[list[InviteeDetails], list[InviteeDetails]]:
    """Those who are new to the task, and those whose address has an invitation to it or came earlier in the list."""
    stored = connection.scalars(select(invitations.c.email).filter_by(task_id=task_id))
    seen = {email.casefold() for email in stored if email}
    new, repeated = [], []
    for each in invitees:
        if each.email and each.email.casefold() in seen:
            repeated.append(each)
        else:
            new.append(each)
            seen.add((each.email or "").casefold())
    return new, repeated


def list_invitations(
    connection: Connection, *, search: str = "", limit: int | None = None, offset: int = 0
) -> list[Invitation]:
    query = _INVITATIONS.where(~invitations.c.is_trial)
    query = query.order_by(invitations.c.created_at.desc(), invitations.c.candidate, invitations.c.id)
    if words := search.strip():
        searched = invitations.c["candidate", "email", "task_id"]
        query = query.where(or_(*(column.icontains(words, autoescape=True) for column in searched)))
    return [_from_row(row) for row in connection.execute(query.limit(limit).offset(offset))]


def get_by_code(connection: Connection, code: str, *, lock: bool = False) -> Invitation:
    not_found_message = (
        "This link is not valid. It may be cut short, replaced by a newer one, or withdrawn. Ask who sent it."
    )
    return _get_one(connection, invitations.c.code_sha256 == digest(code), not_found_message, lock)


def renew(
    database: Database, actor: Principal, invitation_id: str, days: int | None, server_url: str
) -> InvitationLink:
    """Replaces the link. In a session that has started, the new link carries on where the old one was."""
    code = _new_code()
    with database.write() as connection:
        found = _get_by_id(connection, invitation_id)
        days = days or found.days
        expires_at = now() + timedelta(days=days)
        values = {"code_sha256": digest(code), "claim_sha256": None, "days": days, "expires_at": expires_at}
        connection.execute(update(invitations).where(invitations.c.id == found.id).values(values))
        audit(connection, actor, "invitation.renewed", found.id)
    return InvitationLink(
        found.id, found.candidate, found.email, found.minutes, expires_at, _link_url(server_url, code)
    )


def withdraw(database: Database, actor: Principal, invitation_id: str) -> None:
    """Erases an unused invitation, with the candidate's name and address."""
    with database.write() as connection:
        if session_id := _get_by_id(connection, invitation_id).session_id:
            raise Conflict(f"This invitation was used. Erasing session {session_id} erases it too.")
        erase_practice(connection, invitation_id)
        connection.execute(delete(invitations).where(invitations.c.id == invitation_id))
        audit(connection, actor, "invitation.withdrawn", invitation_id)
    database.scrub()


def erase_practice(connection: Connection, invitation_id: str) -> None:
    runs = select(practice_runs.c.session_id).where(practice_runs.c.invitation_id == invitation_id)
    connection.execute(delete(sessions).where(sessions.c.id.in_(runs)))


def _get_by_id(connection: Connection, invitation_id: str) -> Invitation:
    not_found_message = f"There is no invitation {invitation_id!r}. `workprint invitations list` shows their ids."
    return _get_one(connection, invitations.c.id == invitation_id, not_found_message, lock=True)


def _get_one(connection: Connection, condition: ColumnElement[bool], not_found_message: str, lock: bool) -> Invitation:
    if lock:
        # Lock first, then read: on PostgreSQL one statement would miss a session made while it waited for the lock.
        connection.execute(select(invitations.c.id).where(condition).with_for_update())
    if (row := connection.execute(_INVITATIONS.where(condition)).first()) is None:
        raise NotFound(not_found_message)
    return _from_row(row)


def _from_row(row: Row[*tuple[Any, ...]]) -> Invitation:
    state: InvitationState
    if row.session_id is None:
        state = "waiting" if now() < row.expires_at else "expired"
    else:
        state = "started" if row.status in OPEN and now() < row.deadline_at else "finished"
    stored = {name: getattr(row, name) for name in _STORED_FIELDS}
    return Invitation(**stored, minutes=row.terms.minutes + row.extra_minutes, state=state)


def _new_code() -> str:
    # Hexadecimal, because mail and chat programs leave a closing - or _ out of a link.
    return secrets.token_hex(20)


def _link_url(server_url: str, code: str) -> str:
    return server_url + LINK_PATH + code
