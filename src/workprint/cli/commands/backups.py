"""The commands that copy an installation: backup, restore and move-to-postgres."""

import signal
from pathlib import Path

import typer

from workprint.cli.installation import this_installation
from workprint.contract.errors import BadInput, Conflict
from workprint.contract.settings import load_settings

app = typer.Typer()


@app.command()
def backup(file: Path) -> None:
    """Write the whole installation to FILE. The server may be running."""
    from workprint.store.backups import back_up

    if not file.parent.is_dir():
        raise BadInput(f"There is no folder {file.parent}. Create it first.")
    _tidy_up_if_terminated()
    with this_installation() as installation:
        back_up(installation.db, installation.settings.data, file)
    print(f"Wrote {file} from {installation.db.place}. It holds candidates' work and the sealing key: keep it private.")


@app.command()
def restore(file: Path) -> None:
    """Fill an empty installation from a backup."""
    from workprint.store import backups

    _refuse_while_running()
    _tidy_up_if_terminated()
    with this_installation() as installation:
        backups.restore(installation.db, installation.settings.data, file)
    print(f"Restored {file}.")


@app.command()
def move_to_postgres() -> None:
    """Copy the data folder's SQLite database into the empty one that WORKPRINT_DATABASE_URL names."""
    from workprint.store.copying import copy_database
    from workprint.store.database import DATABASE_FILE, Database, sqlite_url

    _refuse_while_running()
    file = load_settings().data / DATABASE_FILE
    if not file.exists():
        raise BadInput(f"There is no {file}. Set WORKPRINT_DATA to the folder of the installation to move.")
    with this_installation() as installation, Database(sqlite_url(file)) as source:
        if installation.db.is_sqlite:
            raise BadInput("Set WORKPRINT_DATABASE_URL to the PostgreSQL database to move to.")
        copy_database(source, installation.db)
    print(f"Copied. Once you have checked the result, delete {file}: erasure no longer reaches it.")


def _tidy_up_if_terminated() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def _refuse_while_running() -> None:
    from workprint.cli.background import running_servers

    if running_servers(load_settings()):
        raise Conflict("The server is running on this data folder. Run `workprint stop` first.")
