"""Starts a PostgreSQL for the run, and applies the migrations and views."""

import socket
import subprocess
from pathlib import Path

import psycopg
import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def database(tmp_path_factory):
    data = tmp_path_factory.mktemp("postgres")
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    subprocess.run(["initdb", "-D", data, "-U", "test", "-A", "trust", "--no-sync", "--wal-segsize=1"], check=True)
    options = f"-h 127.0.0.1 -p {port} -c unix_socket_directories= -c shared_buffers=8MB -c fsync=off -c timezone=UTC"
    subprocess.run(["pg_ctl", "start", "-D", data, "-o", options], check=True)
    try:
        with psycopg.connect(host="127.0.0.1", port=port, user="test", dbname="postgres", autocommit=True) as db:
            for script in sorted(ROOT.glob("migrations/*.sql")) + sorted(ROOT.glob("views/*.sql")):
                db.execute(script.read_text(encoding="utf-8"))
            yield db
    finally:
        subprocess.run(["pg_ctl", "stop", "-D", data, "-m", "immediate"], check=True)


@pytest.fixture
def db(database):
    with database.transaction(force_rollback=True):
        yield database
