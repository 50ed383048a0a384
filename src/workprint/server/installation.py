"""An open installation: its settings, database and signing key, and the hooks that other packages register."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from sqlalchemy import Connection, select

from workprint.accounts.users import ensure_owner
from workprint.contract.decisions import Decision
from workprint.contract.records import Record, SessionContext
from workprint.contract.sessions import Session
from workprint.contract.settings import Settings, private_folder
from workprint.contract.signing import SigningKey
from workprint.store.database import Database, database_url, insert_if_absent
from workprint.store.tables.sessions import secrets

_KEY = select(secrets.c.value).where(secrets.c.name == "sealing_key")


@dataclass(frozen=True)
class JobKind:
    """A kind of background job. `run` takes the job's argument, and must be safe to repeat."""

    run: Callable[["Installation", str], object]
    # Seconds to wait after each failure. After one more, the job is dropped and `give_up` is told why.
    retry_delays: Sequence[float]
    give_up: Callable[["Installation", str, str], None]
    # A job that only waits on the network runs on a thread. Any other runs in a worker process.
    is_io_bound: bool = False


@dataclass(frozen=True)
class Stages:
    """Hooks by which higher-level packages take part in a session's life, without `sessions` importing them."""

    jobs: Mapping[str, JobKind] = field(default_factory=dict)
    # Each adds to the context before analysis, in a worker process: hidden tests, a team's bands.
    examiners: Sequence[Callable[["Installation", Session, Record], SessionContext]] = ()
    # Each runs in the transaction that stores a result.
    on_scored: Sequence[Callable[[Connection, Session], None]] = ()
    # Each runs in the transaction that records a decision.
    on_decided: Sequence[Callable[[Connection, Session, Decision], None]] = ()
    # Each runs on every node, once a second.
    ticks: Sequence[Callable[[Database], None]] = ()
    # Each runs on every node, at its start and then every few minutes.
    sweeps: Sequence[Callable[["Installation"], None]] = ()


class Installation:
    def __init__(self, settings: Settings, stages: Stages) -> None:
        private_folder(settings.data)
        self.settings = settings
        self.stages = stages
        self.db = Database(database_url(settings))
        _ensure_key(self.db)

    @property
    def key(self) -> SigningKey:
        with self.db.read() as connection:
            return sealing_key(connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()


def sealing_key(connection: Connection) -> SigningKey:
    """Reads the key that signs records.

    It is in the database so that every node has it, and is not cached because a restore replaces it.
    """
    return SigningKey.from_text(connection.execute(_KEY).scalar_one())


def _ensure_key(database: Database) -> None:
    with database.read() as connection:
        if connection.scalar(_KEY):
            return
    with database.write() as connection:
        ensure_owner(connection)
        new = {"name": "sealing_key", "value": SigningKey.generate().to_text()}
        connection.execute(insert_if_absent(connection, secrets), new)
