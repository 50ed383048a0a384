"""A real PostgreSQL server on loopback."""

import os
import pwd
import shutil
import subprocess
import tempfile
import threading
import uuid
from contextlib import contextmanager
from pathlib import Path

import psutil
import psycopg
import pytest

from tests.support.parts import eventually, free_port, program


class Postgres:
    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.process = None
        # PostgreSQL refuses to run as root.
        self._as = {"user": "nobody", "group": pwd.getpwnam("nobody").pw_gid} if os.geteuid() == 0 else {}
        if self._as:
            shutil.chown(folder, **self._as)
        initdb = [program("initdb"), "-D", folder, "-U", "workprint", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*initdb, "--locale=C.UTF-8"], check=True, capture_output=True, cwd=folder, **self._as)

    def start(self):
        def accepts_connections():
            # After a crash it refuses to start until the last of its old processes has gone.
            if self.process is None or self.process.poll() is not None:
                command = [program("postgres"), "-D", self.folder, "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
                self.process = psutil.Popen(command, stderr=subprocess.DEVNULL, cwd=self.folder, **self._as)
            try:
                psycopg.connect(self.url("postgres")).close()
            except psycopg.OperationalError:
                return False
            return True

        eventually(accepts_connections)

    def kill(self):
        self.process.suspend()
        for process in [*self.process.children(), self.process]:
            process.kill()
        self.process.wait()

    def url(self, name):
        return f"postgresql://workprint@127.0.0.1:{self.port}/{name}"

    def new_database(self, options=""):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)


@contextmanager
def postgres_server():
    with tempfile.TemporaryDirectory(prefix="workprint-postgres-") as folder:
        server = Postgres(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.process.send_signal(3)
            server.process.wait()


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@contextmanager
def pgbouncer(server, url):
    """Gives `url` by way of PgBouncer, which hands each transaction to the next of its connections."""
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="workprint-pgbouncer-") as folder:
        Path(folder).chmod(0o755)
        Path(folder, "users").write_text('"workprint" ""\n')
        Path(folder, "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={server.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = trust\nauth_file = users\npool_mode = transaction\nserver_round_robin = 1\n"
            # Wipes a connection after each transaction, so that relying on one fails every time and not by chance.
            "server_reset_query_always = 1\n"
        )
        command = [program("pgbouncer"), "pgbouncer.ini"]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True, **server._as) as process:
            try:
                assert any("process up" in line for line in process.stderr)
                threading.Thread(target=process.stderr.read, daemon=True).start()
                yield url.replace(f":{server.port}/", f":{port}/")
            finally:
                process.kill()
