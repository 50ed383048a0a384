"""Statements run on the driver's own cursor, for the few that every delivery needs. Building one costs more than that.

The SQL must suit both databases, with `?` for each value. No column type converts a value, going in or coming out.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection


def run_for_each(connection: Connection, sql: str, rows: list[tuple[Any, ...]]) -> None:
    connection.connection.cursor().executemany(sql if _is_sqlite(connection) else sql.replace("?", "%s"), rows)


def lock_rows(connection: Connection, sql: str, keys: Sequence[str]) -> Sequence[Sequence[Any]]:
    """Reads rows, and holds them until the transaction ends. The query's one `?` stands for all the keys."""
    if not keys:
        return []
    mark, lock = ("?", "") if _is_sqlite(connection) else ("%s", " FOR UPDATE")
    cursor = connection.connection.cursor()
    cursor.execute(sql.replace("?", ",".join([mark] * len(keys))) + lock, keys)
    return cursor.fetchall()


def as_time(stored: datetime | str) -> datetime:
    """The value of a `Time` column, which SQLite gives as text and PostgreSQL without its zone."""
    return datetime.fromisoformat(f"{stored}Z")


def _is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"
