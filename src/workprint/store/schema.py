"""The metadata, column types and common columns that the table definitions share."""

from datetime import UTC, datetime
from typing import Any

import msgspec
from sqlalchemy import BigInteger, Column, DateTime, Dialect, ForeignKey, Integer, MetaData, Text, TypeDecorator

# Named constraints let a migration alter them, on SQLite too.
metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def now() -> datetime:
    return datetime.now(UTC)


class Time(TypeDecorator[datetime]):
    """A moment, stored in UTC and read back with its zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and datetime.combine(value, value.time(), UTC)


class Json(TypeDecorator[Any]):
    """A value of one msgspec type, stored as JSON text. Unlike a text column, it holds any string."""

    impl = Text
    cache_ok = True

    def __init__(self, shape: Any) -> None:
        super().__init__()
        self.shape = shape
        self._decode = msgspec.json.Decoder(shape).decode

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else msgspec.json.encode(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else self._decode(value)


def serial_id() -> Column[int]:
    # SQLite numbers rows by itself only in a column declared as INTEGER.
    return Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def session_id(*, nullable: bool = False, primary_key: bool = False) -> Column[str]:
    """Ties a row to a session, so that erasing the session erases the row."""
    reference = ForeignKey("sessions.id", ondelete="CASCADE")
    return Column("session_id", Text, reference, nullable=nullable, primary_key=primary_key, index=not primary_key)
