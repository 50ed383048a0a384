"""Copies one database into another, of either kind. Backup, restore and the move to PostgreSQL all do this."""

from sqlalchemy import Connection, MetaData, delete, func, insert, select

from workprint.contract.errors import Conflict
from workprint.store.database import Database
from workprint.store.tables import all_tables

# Rows can be megabytes each, so few are in memory at once.
BATCH_ROWS = 64

# Starting Workprint fills these tables by itself, so a database with rows only in them still counts as empty.
_FILLED_AT_STARTUP = {"secrets", "tokens", "audit_log", "login_attempts"}


def copy_database(source: Database, target: Database) -> None:
    """Copies one snapshot of `source` in one transaction, so `source` may be in use and a failure changes nothing."""
    with source.read() as reading, target.write() as writing:
        # Reflected tables pass each value through as it is stored.
        stored = MetaData()
        stored.reflect(writing, only=list(all_tables().tables))
        if held := first_used_table(writing):
            raise Conflict(
                f"The destination already holds {held}, and nothing was changed. Use an empty data folder or database."
            )
        for table in reversed(stored.sorted_tables):
            writing.execute(delete(table))
        for table in stored.sorted_tables:
            for rows in reading.execute(select(table).execution_options(yield_per=BATCH_ROWS)).mappings().partitions():
                writing.execute(insert(table), [dict(row) for row in rows])
            if not target.is_sqlite and (serial := table.autoincrement_column) is not None:
                sequence = func.pg_get_serial_sequence(table.name, serial.name)
                writing.execute(select(func.setval(sequence, func.max(serial))))


def first_used_table(connection: Connection) -> str | None:
    """The name of a table that holds users' data, in words for a message, or None if the database is unused."""
    for table in reversed(all_tables().sorted_tables):
        rows = select(1).select_from(table).limit(1)
        if table.name == "users":
            rows = rows.where(table.c.password_hash.is_not(None))
        if table.name not in _FILLED_AT_STARTUP and connection.scalar(rows):
            return str(table.name).replace("_", " ")
    return None
