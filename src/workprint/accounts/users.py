"""Adding and changing the people who review and administer."""

import re
from datetime import datetime

from argon2 import PasswordHasher
from msgspec import Struct
from sqlalchemy import Connection, delete, select, update

from workprint.accounts.audit import audit
from workprint.accounts.principals import OWNER, Principal, UserRole
from workprint.accounts.tokens import digest
from workprint.contract.errors import BadInput, Conflict, NotFound
from workprint.store.database import Database, insert_if_absent
from workprint.store.schema import now
from workprint.store.tables.accounts import login_attempts, tokens, users

PASSWORD_LENGTHS = range(12, 1025)
NAME = re.compile(r"\w[\w.@+ -]{0,99}")

hasher = PasswordHasher()


class User(Struct):
    name: str
    role: UserRole
    disabled: bool
    created_at: datetime


def normal_name(name: str) -> str:
    return name.strip().casefold()


def ensure_owner(connection: Connection) -> None:
    _insert(connection, OWNER.name, "admin", None)


def add_user(database: Database, actor: Principal, name: str, role: UserRole, password: str) -> str:
    name = normal_name(name)
    if not NAME.fullmatch(name):
        raise BadInput("A user's name is up to 100 letters, digits, spaces and . @ + _ - signs.")
    password_hash = _hash(password)
    with database.write() as connection:
        if not _insert(connection, name, role, password_hash):
            raise Conflict(f"There is already a user named {name}.")
        audit(connection, actor, "user.added", name)
    return name


def set_password(database: Database, actor: Principal, name: str, password: str) -> None:
    """Signs the user out of every browser, and lifts a lock-out.

    Replacing a password also revokes the user's API tokens, since whoever knew the old one could have made some.
    """
    password_hash = _hash(password)
    name = normal_name(name)
    revoked = delete(tokens).where(tokens.c.user_name == name)
    if NAME.fullmatch(name) and not has_password(database, name):
        revoked = revoked.where(tokens.c.kind != "api")
    with database.write() as connection:
        _change(connection, name, {"password_hash": password_hash})
        connection.execute(revoked)
        connection.execute(delete(login_attempts).where(login_attempts.c.name_sha256 == digest(name)))
        audit(connection, actor, "user.password_set", name)


def set_disabled(database: Database, actor: Principal, name: str, disabled: bool) -> None:
    """Disables or enables a user. Disabling revokes all of the user's tokens. Their decisions and notes stay."""
    if normal_name(name) in (OWNER.name, actor.name):
        raise Conflict("Neither your own account nor the built-in admin can be disabled.")
    with database.write() as connection:
        name = _change(connection, name, {"disabled": disabled})
        if disabled:
            connection.execute(delete(tokens).where(tokens.c.user_name == name))
        audit(connection, actor, "user.disabled" if disabled else "user.enabled", name)


def has_password(database: Database, name: str) -> bool:
    """Whether the user has set a password. The built-in admin starts without one, and signs in by link."""
    with database.read() as connection:
        return connection.scalar(select(users.c.password_hash).where(users.c.name == name)) is not None


def list_users(database: Database) -> list[User]:
    query = select(users.c.name, users.c.role, users.c.disabled, users.c.created_at).order_by(users.c.name)
    with database.read() as connection:
        return [User(*row) for row in connection.execute(query)]


def _hash(password: str) -> str:
    if len(password) not in PASSWORD_LENGTHS:
        raise BadInput(f"A password has {PASSWORD_LENGTHS[0]} to {PASSWORD_LENGTHS[-1]} characters.")
    return hasher.hash(password)


def _insert(connection: Connection, name: str, role: UserRole, password_hash: str | None) -> bool:
    row = {"name": name, "role": role, "password_hash": password_hash, "disabled": False, "created_at": now()}
    return connection.scalar(insert_if_absent(connection, users).values(row).returning(users.c.name)) is not None


def _change(connection: Connection, name: str, values: dict[str, object]) -> str:
    name = normal_name(name)
    if not NAME.fullmatch(name) or not connection.execute(update(users).where(users.c.name == name), values).rowcount:
        raise NotFound("There is no such user. `workprint users list` shows their names.")
    return name
