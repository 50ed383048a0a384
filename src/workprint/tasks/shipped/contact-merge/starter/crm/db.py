import sqlite3
from pathlib import Path

MIGRATIONS = Path(__file__).with_name("migrations")


class NotFound(Exception):
    pass


def connect(path=":memory:"):
    db = sqlite3.connect(path)
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA foreign_keys = ON")
    applied = db.execute("PRAGMA user_version").fetchone()[0]
    for number, script in enumerate(sorted(MIGRATIONS.glob("*.sql"))[applied:], start=applied + 1):
        db.executescript(f"BEGIN; {script.read_text()} PRAGMA user_version = {number}; COMMIT;")
    return db
