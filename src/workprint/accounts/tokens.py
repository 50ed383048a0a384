"""Tokens: for the API, for a browser's cookie, for a one-time login link, and for one session."""

import hashlib
import secrets
from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct
from sqlalchemy import Connection, bindparam, delete, func, insert, or_, select

from workprint.accounts.audit import audit
from workprint.accounts.principals import Principal
from workprint.contract.errors import NotFound, NotSignedIn
from workprint.store.database import Database
from workprint.store.schema import now
from workprint.store.tables.accounts import tokens, users
from workprint.store.tables.sessions import sessions

Kind = Literal["api", "cookie", "link", "session"]

COOKIE_LIFETIME = timedelta(days=7)
LINK_LIFETIME = timedelta(minutes=30)
# A token is listed and revoked by the start of its digest.
_ID = func.substr(tokens.c.sha256, 1, 12)

_LOOK_UP = (
    select(tokens.c.session_id, tokens.c.client_no, sessions.c.client_no.label("newest"), users.c.name, users.c.role)
    .select_from(tokens.outerjoin(users).outerjoin(sessions))
    .where(
        tokens.c.sha256 == bindparam("sha256"),
        tokens.c.kind != "link",
        or_(tokens.c.expires_at.is_(None), tokens.c.expires_at > bindparam("now")),
    )
)


class ApiToken(Struct):
    id: str
    user_name: str
    label: str
    created_at: datetime
    expires_at: datetime | None


def digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def issue(
    connection: Connection,
    kind: Kind,
    *,
    user_name: str | None = None,
    session_id: str | None = None,
    client_no: int = 0,
    label: str = "",
    life: timedelta | None = None,
) -> str:
    token = "wp_" + secrets.token_urlsafe(32)
    holder = {"user_name": user_name, "session_id": session_id, "client_no": client_no}
    row = {"sha256": digest(token), "kind": kind, "label": label, **holder}
    connection.execute(insert(tokens), {**row, "created_at": now(), "expires_at": now() + life if life else None})
    return token


def identify(database: Database, token: str) -> Principal:
    with database.read() as connection:
        row = connection.execute(_LOOK_UP, {"sha256": digest(token), "now": now()}).first()
    if row is None:
        raise NotSignedIn("This token is unknown, revoked or expired. Sign in again, or ask for a new one.")
    if row.session_id:
        return Principal("candidate", "candidate", row.session_id, row.client_no, row.client_no < row.newest)
    return Principal(row.name, row.role)


def issue_api_token(database: Database, user: Principal, label: str, life: timedelta | None = None) -> str:
    with database.write() as connection:
        audit(connection, user, "token.issued", user.name)
        return issue(connection, "api", user_name=user.name, label=label, life=life)


def issue_login_path(database: Database, user: Principal) -> str:
    with database.write() as connection:
        return "/login/" + issue(connection, "link", user_name=user.name, life=LINK_LIFETIME)


def redeem_login_link(database: Database, code: str) -> str:
    """Uses up a login link, and gives the token for the cookie."""
    unused = delete(tokens).where(tokens.c.sha256 == digest(code), tokens.c.kind == "link", tokens.c.expires_at > now())
    with database.write() as connection:
        name = connection.scalar(unused.returning(tokens.c.user_name))
        if name is None:
            raise NotSignedIn("This login link was already used, or has expired. Run `workprint login` for a new one.")
        return issue_cookie(connection, name)


def issue_cookie(connection: Connection, name: str) -> str:
    role = connection.execute(select(users.c.role).where(users.c.name == name)).scalar_one()
    audit(connection, Principal(name, role), "user.signed_in", name)
    return issue(connection, "cookie", user_name=name, life=COOKIE_LIFETIME)


def sign_out(database: Database, cookie: str) -> None:
    with database.write() as connection:
        connection.execute(delete(tokens).where(tokens.c.sha256 == digest(cookie), tokens.c.kind == "cookie"))


def list_api_tokens(database: Database, actor: Principal) -> list[ApiToken]:
    """An admin sees everyone's; a reviewer sees their own."""
    query = select(_ID, tokens.c.user_name, tokens.c.label, tokens.c.created_at, tokens.c.expires_at)
    query = query.where(tokens.c.kind == "api").order_by(tokens.c.created_at.desc())
    if actor.role != "admin":
        query = query.where(tokens.c.user_name == actor.name)
    with database.read() as connection:
        return [ApiToken(*row) for row in connection.execute(query)]


def revoke_api_token(database: Database, actor: Principal, token_id: str) -> None:
    if token_id not in {token.id for token in list_api_tokens(database, actor)}:
        raise NotFound("There is no such token. `workprint tokens list` shows their ids.")
    with database.write() as connection:
        connection.execute(delete(tokens).where(tokens.c.sha256.startswith(token_id)))
        audit(connection, actor, "token.revoked", token_id)


def drop_expired_tokens(connection: Connection) -> None:
    connection.execute(delete(tokens).where(tokens.c.expires_at < now()))
