"""Writes and restores backups.

A backup is a zip file with a SQLite copy of the database, even one from PostgreSQL, and the folders in
BACKED_UP_FOLDERS.
"""

import os
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from workprint.contract.errors import BadInput, Conflict
from workprint.store.copying import copy_database, first_used_table
from workprint.store.database import DATABASE_FILE, Database, sqlite_url

# Frozen thresholds, qualification attempts, and the key that signed them.
# The data folder's other folders hold only work in progress.
BACKED_UP_FOLDERS = ("assist", "keys")
_RESTORING = "restoring-"


def back_up(database: Database, data: Path, file: Path) -> None:
    """Writes a backup to `file`.

    The server may be running. `file` is replaced only once the new backup is whole and on disk.
    """
    lasting = [path for folder in BACKED_UP_FOLDERS for path in (data / folder).rglob("*")]
    with database.read() as connection:
        # A scheduled job that lacks the settings would otherwise put an empty backup in the place of a good one.
        if not (lasting or first_used_table(connection)):
            raise Conflict(
                f"There is nothing to back up in {database.place}, so {file} was not written. "
                "Set WORKPRINT_DATA and WORKPRINT_DATABASE_URL as they are for the server."
            )
    with tempfile.TemporaryDirectory(dir=file.parent, prefix="workprint-unfinished-") as scratch:
        snapshot, draft = Path(scratch, DATABASE_FILE), Path(scratch, "draft")
        with Database(sqlite_url(snapshot)) as copy:
            copy_database(database, copy)
        draft.touch(0o600)
        with draft.open("wb") as output:
            with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.write(snapshot, DATABASE_FILE)
                for path in lasting:
                    archive.write(path, path.relative_to(data))
            output.flush()
            os.fsync(output.fileno())
        draft.replace(file)


def restore(database: Database, data: Path, file: Path) -> None:
    """Fills an empty installation, migrating a backup from an older release on the way."""
    drop_unfinished_restores(data)
    with tempfile.TemporaryDirectory(dir=data, prefix=_RESTORING) as scratch:
        try:
            with zipfile.ZipFile(file) as archive:
                archive.getinfo(DATABASE_FILE)
                archive.extractall(scratch)
        except (zipfile.BadZipFile, KeyError, zlib.error, EOFError):
            raise BadInput(f"{file} is not a Workprint backup, or is damaged. Nothing was changed.") from None
        folders = [folder for folder in BACKED_UP_FOLDERS if Path(scratch, folder).exists()]
        if taken := [folder for folder in folders if (data / folder).exists()]:
            raise Conflict(f"{data / taken[0]} already exists, and nothing was changed. Use an empty data folder.")
        with Database(sqlite_url(Path(scratch, DATABASE_FILE))) as snapshot:
            copy_database(snapshot, database)
        for folder in folders:
            # A zip does not bring back file modes, and these hold signing keys.
            Path(scratch, folder).chmod(0o700)
            Path(scratch, folder).rename(data / folder)


def drop_unfinished_restores(data: Path) -> None:
    """Deletes the copy that a killed restore leaves, which no erasure would reach."""
    for folder in data.glob(f"{_RESTORING}*"):
        shutil.rmtree(folder, ignore_errors=True)
