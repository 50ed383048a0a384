"""Connections to SQLite or PostgreSQL. What differs between the two stays in this file."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, Table, create_engine, event, exc, make_url
from sqlalchemy.dialects import sqlite
from sqlalchemy.pool import ConnectionPoolEntry
from sqlalchemy.sql.dml import Insert

from workprint.contract.errors import BadInput, ServerFault, Unavailable
from workprint.contract.settings import Settings
from workprint.store.migrations import is_current, upgrade

DATABASE_FILE = "workprint.db"
WAIT_SECONDS = 30
# Truncating SQLite's write-ahead log blocks writers while it waits for readers, so each try waits only briefly.
_SCRUB_WAIT_MS = 50
_SCRUB_PAUSE_SECONDS = 0.1

_PRAGMAS = (
    "journal_mode=WAL",
    # FULL syncs the log at each commit, so that an acknowledged event survives a power cut.
    "synchronous=FULL",
    # On macOS, fsync alone leaves the data in the drive's cache.
    "fullfsync=ON",
    "foreign_keys=ON",
    # An erased session must not linger in free pages.
    "secure_delete=ON",
    "journal_size_limit=16777216",
)


# A machine that loses power closes no connection. By default each end would wait two hours for the other, and
# meanwhile a dead node's row locks would stop ingest on every other node. With these, both give up in about 30 s.
_KEEPALIVES = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 4}
_UNANSWERED_MS = 30_000
# PostgreSQL error codes: a write to a read-only standby, and a character that the database's encoding lacks.
_UNSUITABLE = ("25006", "22P05")


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


def database_url(settings: Settings) -> URL:
    if settings.database_url is None:
        return sqlite_url(settings.data / DATABASE_FILE)
    try:
        url = make_url(settings.database_url)
    except (exc.ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise BadInput("The database URL must look like postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE.")


class Database:
    """An open database, migrated to this release's format."""

    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.drivername == "sqlite"
        # The database's name for error messages. It leaves out the user, password and options.
        self.place = str(url.database) if self.is_sqlite else f"the PostgreSQL database {url.database}"
        if self.is_sqlite and not (file := Path(str(url.database))).exists():
            # Create it readable by its owner only, since its folder may be shared. SQLite's log files get the same
            # mode.
            file.touch(0o600)
        # SQLite makes waiting writers poll, so those of one process queue here instead.
        self._write_lock: AbstractContextManager[Any] = threading.Lock() if self.is_sqlite else nullcontext()
        options: dict[str, Any] = {"pool_size": 4, "max_overflow": 16, "pool_use_lifo": True, "hide_parameters": True}
        if self.is_sqlite:
            self._engine = create_engine(url, connect_args={"timeout": WAIT_SECONDS}, **options)
            event.listen(self._engine, "connect", _prepare_sqlite)
        else:
            asked = {"connect_timeout": 5, "tcp_user_timeout": _UNANSWERED_MS, "client_encoding": "utf8", **_KEEPALIVES}
            # No prepared statements: behind a pooler such as PgBouncer, each transaction may get another connection.
            asked["prepare_threshold"] = None
            try:
                self._engine = create_engine(url, pool_pre_ping=True, connect_args=asked, **options)
            except ImportError:
                raise BadInput('PostgreSQL needs its driver: run pip install ".[postgres]" in the checkout.') from None
            event.listen(self._engine, "connect", _prepare_postgres)
        self._driver: Any = self._engine.dialect.loaded_dbapi
        with self.read() as connection:
            current = is_current(connection)
        if not current:
            self._upgrade()

    def _upgrade(self) -> None:
        try:
            with self.write() as connection:
                upgrade(connection)
        except exc.ProgrammingError as error:
            raise BadInput(
                f"Workprint cannot make its tables in {self.place} ({_first_line(error.orig)}). "
                "Give it a database of its own, which its user owns."
            ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A read transaction, in which every query sees the same snapshot of the database."""
        with self._connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction, on disk when the block ends. On PostgreSQL, lock a row that you read and then change."""
        with self._write_lock, self._connect() as connection, connection.begin():
            if self.is_sqlite:
                connection.connection.cursor().execute("BEGIN IMMEDIATE")
            elif connection.info["commits_asynchronously"]:
                # A server that was tuned not to wait for its disk would lose acknowledged events in a crash. This is
                # set for each transaction, because a pooler does not keep a connection's settings.
                connection.exec_driver_sql("SET LOCAL synchronous_commit = on")
            yield connection

    def scrub(self) -> None:
        """Removes the copies of deleted rows that SQLite's log still holds."""
        give_up = time.monotonic() + WAIT_SECONDS
        while self.is_sqlite and not self._empty_log():
            if time.monotonic() > give_up:
                raise Unavailable("A long read, such as a backup, still holds erased data. Try again when it ends.")
            time.sleep(_SCRUB_PAUSE_SECONDS)

    def _empty_log(self) -> bool:
        with self._write_lock, self._connect() as connection:
            connection.exec_driver_sql(f"PRAGMA busy_timeout={_SCRUB_WAIT_MS}")
            try:
                return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={WAIT_SECONDS * 1000}")

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except exc.TimeoutError:
            raise ServerFault("Every database connection is busy. Try again shortly.") from None
        except (exc.DBAPIError, self._driver.Error) as error:
            # The driver's own cursor raises its errors unwrapped.
            fault, cut_off = (
                (error.orig, error.connection_invalidated) if isinstance(error, exc.DBAPIError) else (error, False)
            )
            unusable = type(fault) is sqlite3.DatabaseError or getattr(fault, "sqlstate", None) in _UNSUITABLE
            if not (cut_off or unusable or isinstance(fault, self._driver.OperationalError)):
                raise
            raise ServerFault(f"The database cannot be used ({_first_line(fault)}). Fix that and try again.") from error


def _first_line(fault: object) -> str:
    return str(fault).partition("\n")[0]


def insert_if_absent(connection: Connection, table: Table) -> Insert:
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table).on_conflict_do_nothing()
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table).on_conflict_do_nothing()


def _prepare_postgres(connection: Any, record: ConnectionPoolEntry) -> None:
    for name, value in {**_KEEPALIVES, "user_timeout": _UNANSWERED_MS}.items():
        connection.execute(f"SET tcp_{name} = {value}")
    record.info["commits_asynchronously"] = connection.execute("SHOW synchronous_commit").fetchone() == ("off",)
    connection.commit()


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # The driver would begin a transaction only at the first write, after the reads that it depends on.
    connection.isolation_level = None
    if connection.execute("PRAGMA page_count").fetchone() == (0,):
        # Makes the file shrink after compaction and erasure. It can be set only on a new database.
        connection.execute("PRAGMA auto_vacuum=FULL")
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
