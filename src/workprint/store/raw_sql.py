"""Runs SQL directly on the driver's cursor, for the few statements on the path of every event upload.

For these, building a SQLAlchemy statement would take longer than running it. The SQL must work on both SQLite and
PostgreSQL, with `?` for each value. Column types do not convert values in either direction.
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
