"""Signing in with a password, at a rate that makes guessing useless."""

import functools
import secrets
import threading
from datetime import timedelta

from argon2.exceptions import VerificationError
from sqlalchemy import delete, func, insert, select

from workprint.accounts.tokens import digest, issue_cookie
from workprint.accounts.users import NAME, hasher, normal_name
from workprint.contract.errors import NotSignedIn, TooFast
from workprint.store.database import Database
from workprint.store.schema import now
from workprint.store.tables.accounts import login_attempts, users

WINDOW = timedelta(minutes=15)
MAX_ATTEMPTS_PER_NAME = 10
# Higher, because a whole office can share one address.
MAX_ATTEMPTS_PER_ADDRESS = 100

# Limits how many passwords are checked at once: each check takes 64 MiB, and needs no sign-in to trigger.
_checks = threading.Semaphore(2)


def sign_in(database: Database, name: str, password: str, address: str) -> str:
    """Checks the name and password, and returns a new token for the login cookie."""
    name = normal_name(name)
    _count_attempt(database, digest(name), address)
    stored = None
    if NAME.fullmatch(name):
        with database.read() as connection:
            stored = connection.scalar(select(users.c.password_hash).where(users.c.name == name, ~users.c.disabled))
    try:
        with _checks:
            hasher.verify(stored or _dummy_hash(), password)
    except VerificationError:
        raise NotSignedIn("That name and password do not match.") from None
    with database.write() as connection:
        connection.execute(delete(login_attempts).where(login_attempts.c.name_sha256 == digest(name)))
        return issue_cookie(connection, name)


@functools.cache
def _dummy_hash() -> str:
    """Checked in place of a missing user's hash, so that the time taken does not tell who has an account."""
    return hasher.hash(secrets.token_hex())


def _count_attempt(database: Database, name_sha256: str, address: str) -> None:
    # Counted before the check, so that guesses sent together cannot all slip under the limit.
    attempts = select(func.count()).select_from(login_attempts)
    with database.write() as connection:
        connection.execute(delete(login_attempts).where(login_attempts.c.at < now() - WINDOW))
        by_name = connection.execute(attempts.where(login_attempts.c.name_sha256 == name_sha256)).scalar_one()
        by_address = connection.execute(attempts.where(login_attempts.c.address == address)).scalar_one()
        if by_name >= MAX_ATTEMPTS_PER_NAME or by_address >= MAX_ATTEMPTS_PER_ADDRESS:
            raise TooFast(f"Too many tries. Wait {WINDOW.seconds // 60} minutes, then sign in again.")
        connection.execute(insert(login_attempts), {"name_sha256": name_sha256, "address": address, "at": now()})
