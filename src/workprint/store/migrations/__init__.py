"""Brings a database to this release's format. Each file in `versions` is named NUMBER_subject.py."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from workprint.contract.errors import Conflict

if TYPE_CHECKING:
    from alembic.config import Config

    from workprint.store.database import Database

FOLDER = Path(__file__).parent
_POSTGRES_LOCK = 0x776F726B


def upgrade(database: "Database") -> None:
    known = sorted(path.name.partition("_")[0] for path in (FOLDER / "versions").glob("[0-9]*.py"))
    with database.read() as connection:
        stamped = inspect(connection).has_table("alembic_version")
        found = connection.scalar(text("SELECT version_num FROM alembic_version")) if stamped else None
    if found == known[-1]:
        return
    if found is not None and found not in known:
        raise Conflict(f"This database has format {found}, from a newer Workprint. Upgrade Workprint to open it.")

    # Importing Alembic is a fifth of the start-up time, so it waits until there is work for it.
    from alembic import command

    with database.write() as connection:
        if not database.is_sqlite:
            connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _POSTGRES_LOCK})
        command.upgrade(alembic_config(connection), "head")


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    return config
