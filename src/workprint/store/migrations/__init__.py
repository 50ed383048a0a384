"""Brings a database to this release's format. Each file in `versions` is named NUMBER_subject.py."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from workprint.contract.errors import BadInput, Conflict

FOLDER = Path(__file__).parent
_POSTGRES_LOCK = 0x776F726B


def is_current(connection: Connection) -> bool:
    """Whether the database is fully migrated. Avoids importing Alembic, which would be a fifth of start-up time."""
    known = sorted(path.name.partition("_")[0] for path in (FOLDER / "versions").glob("[0-9]*.py"))
    stamped = inspect(connection).has_table("alembic_version")
    found = connection.scalar(text("SELECT version_num FROM alembic_version")) if stamped else None
    if found is not None and found not in known:
        raise Conflict(f"This database has format {found}, from a newer Workprint. Upgrade Workprint to open it.")
    return found == known[-1]


def upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    if connection.dialect.name == "postgresql":
        # Nodes that start at the same time must migrate one after another.
        connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _POSTGRES_LOCK})
        # Refuse only a new database with the wrong encoding. An existing one must still open, so it can be backed up.
        encoding = connection.scalar(text("SHOW server_encoding"))
        if encoding != "UTF8" and not inspect(connection).has_table("alembic_version"):
            raise BadInput(f"The database's encoding is {encoding}, which cannot hold every name. Create a UTF8 one.")
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, "head")
