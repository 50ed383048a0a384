"""Remembers the answer to a form, so that any node can give it again in place of acting twice.

An answer may hold a link or a token, so it is encrypted. The key comes from the sender's login cookie, of which the
database has only a digest.
"""

import base64
import hmac
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

from cryptography.fernet import Fernet, InvalidToken
from sqlalchemy import Connection, delete, select, update

from workprint.contract.errors import NotFound
from workprint.store.database import Database, insert_if_absent
from workprint.store.schema import now
from workprint.store.tables.forms import sent_forms

ANSWER_LIFETIME = timedelta(hours=1)

_GONE = (
    "This page was kept for an hour, and only for the sign-in that made it. What it made still exists. "
    "A link, token or secret that you did not copy can be replaced."
)


@dataclass(frozen=True)
class SentForm:
    database: Database
    # The sender's login cookie, or their API token.
    credential: str
    id: str

    @classmethod
    def with_content(cls, database: Database, credential: str, content: bytes) -> Self:
        """Derives the form's id from its content. The hash is keyed, because the content may hold a password."""
        return cls(database, credential, hmac.new(credential.encode(), content, "sha256").hexdigest()[:32])

    def claim(self) -> bool:
        """Marks the form as being handled. Returns True only for the first request to do so, on any node."""
        with self.database.write() as connection:
            new = insert_if_absent(connection, sent_forms).values(id=self.id, sent_at=now())
            return connection.scalar(new.returning(sent_forms.c.id)) is not None

    def release(self) -> None:
        """Undoes `claim` for a form that was refused, so that it can be sent again."""
        with self.database.write() as connection:
            connection.execute(delete(sent_forms).filter_by(id=self.id))

    def save_answer(self, answer: bytes) -> None:
        encrypted = self._cipher().encrypt(answer).decode()
        with self.database.write() as connection:
            connection.execute(update(sent_forms).filter_by(id=self.id).values(answer=encrypted))

    def read_answer(self) -> bytes | None:
        """The saved answer, or None while another request is still handling the form."""
        with self.database.read() as connection:
            row = connection.execute(select(sent_forms.c.answer).filter_by(id=self.id)).first()
        if row is None:
            raise NotFound(_GONE)
        try:
            return None if row.answer is None else self._cipher().decrypt(row.answer)
        except InvalidToken:
            raise NotFound(_GONE) from None

    def _cipher(self) -> Fernet:
        key = hmac.digest(f"answer to {self.id}".encode(), self.credential.encode(), "sha256")
        return Fernet(base64.urlsafe_b64encode(key))


def drop_expired_forms(connection: Connection) -> None:
    connection.execute(delete(sent_forms).where(sent_forms.c.sent_at < now() - ANSWER_LIFETIME))
