from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import insert, make_url, select, text

from tests.support.events import event
from tests.support.parts import free_port
from tests.support.postgres import pgbouncer
from tests.support.server import Server, workprint
from workprint.accounts.principals import OWNER
from workprint.contract.errors import Unavailable
from workprint.contract.sessions import NewSession
from workprint.sessions.lifecycle import create_session
from workprint.sessions.listing import list_sessions
from workprint.store.backups import back_up, restore
from workprint.store.database import Database, sqlite_url
from workprint.store.jobs import add_job, claim_jobs, finish_job
from workprint.store.tables import all_tables
from workprint.store.tables.sessions import secrets


def test_the_migrations_make_the_tables_that_the_code_uses(installation):
    with installation.db.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), all_tables()) == []


def test_every_row_about_a_session_is_erased_with_it():
    for table in all_tables().tables.values():
        for column in (column for column in table.columns if column.name.endswith("session_id")):
            assert [key.ondelete for key in column.foreign_keys] == ["CASCADE"], column


def test_a_database_from_a_newer_release_is_refused_untouched(installation):
    with installation.db.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    refused = workprint("token", check=False)
    assert (refused.returncode, "newer Workprint" in refused.stderr) == (1, True)


@pytest.mark.parametrize(
    ("url", "words"),
    [("mysql://127.0.0.1/a", "must look like"), ("postgresql://me:hunter2@127.0.0.1:PORT/a", "cannot be used")],
)
def test_a_wrong_database_is_one_line_without_the_password(url, words):
    refused = workprint("serve", env={"WORKPRINT_DATABASE_URL": url.replace("PORT", str(free_port()))}, check=False)
    assert (refused.returncode, len(refused.stderr.splitlines())) == (1, 1)
    assert words in refused.stderr
    assert "hunter2" not in refused.stderr


@pytest.mark.parametrize(
    ("options", "prepared", "words"),
    [
        ("ENCODING 'SQL_ASCII' LOCALE 'C' TEMPLATE template0", "", "encoding is SQL_ASCII"),
        ("ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0", "", "encoding is LATIN1"),
        ("", "CREATE TABLE users (id int)", "already exists"),
        ("", "CREATE ROLE guest; ALTER ROLE workprint IN DATABASE NAME SET role guest", "permission denied"),
    ],
)
def test_a_database_that_does_not_suit_is_one_line(postgres, options, prepared, words):
    with psycopg.connect(url := postgres.new_database(options)) as connection:
        connection.execute(prepared.replace("NAME", connection.info.dbname))
    refused = workprint("token", env={"WORKPRINT_DATABASE_URL": url}, check=False)
    assert (refused.returncode, len(refused.stderr.splitlines()), words in refused.stderr) == (1, 1, True)


def test_an_installation_that_is_not_in_utf8_opens_and_can_be_backed_up(postgres, tmp_path):
    url = postgres.new_database("ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE alembic_version (version_num text)")
    with Database(make_url(url).set(drivername="postgresql+psycopg")) as database:
        create_session(database, OWNER, NewSession("manifest-python-cli", "Zoë"))
        with pytest.raises(Unavailable, match="LATIN1"):
            create_session(database, OWNER, NewSession("manifest-python-cli", "李"))
        back_up(database, tmp_path, tmp_path / "backup.zip")
    with Database(sqlite_url(tmp_path / "new.db")) as database:
        restore(database, tmp_path, tmp_path / "backup.zip")
        with database.read() as connection:
            assert [session.candidate_id for session in list_sessions(connection, limit=9)] == ["Zoë"]


def test_a_node_whose_database_takes_no_writes_is_not_ready_and_asks_for_a_retry(postgres, tmp_path):
    server = Server(tmp_path, url := postgres.new_database())
    session = create_session(server.installation.db, OWNER, NewSession("manifest-python-cli", "Candidate"))
    server.env["WORKPRINT_DATABASE_URL"] = f"{url}?options=-c%20default_transaction_read_only%3Don"
    with closing(server.start()):
        refused = server.admin.post("/api/events", json={"event": event(session.id, 1)})
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
        assert server.admin.get("/ready").status_code == 503


def test_postgresql_waits_for_its_disk_and_not_for_a_dead_node(postgres):
    url = make_url(postgres.new_database()).set(drivername="postgresql+psycopg")
    careless = url.update_query_dict({"options": "-c synchronous_commit=off"})
    with Database(careless) as database, database.write() as connection:
        shown = [connection.scalar(text(f"SHOW {name}")) for name in ("synchronous_commit", "tcp_keepalives_idle")]
    assert shown == ["on", "10"]


def test_sessions_are_recorded_scored_and_backed_up_through_pgbouncer(postgres, tmp_path):
    with pgbouncer(postgres, postgres.new_database()) as url, closing(Server(tmp_path, url).start()) as server:
        session = create_session(server.installation.db, OWNER, NewSession("manifest-python-cli", "Candidate"))
        # By default the driver prepares a statement at its sixth use, on a connection that it then loses.
        for number in range(20):
            assert server.admin.post("/api/events", json={"event": event(session.id, number)}).status_code == 200
        assert server.admin.post(f"/api/sessions/{session.id}/score").status_code == 200
        back_up(server.installation.db, tmp_path, tmp_path / "backup.zip")


def test_postgresql_waits_for_its_disk_behind_pgbouncer_too(postgres):
    with psycopg.connect(direct := postgres.new_database()) as connection:
        connection.execute(f"ALTER DATABASE {connection.info.dbname} SET synchronous_commit = off")
    with pgbouncer(postgres, direct) as url, Database(make_url(url).set(drivername="postgresql+psycopg")) as database:
        for _ in range(2):
            with database.write() as connection:
                assert connection.scalar(text("SHOW synchronous_commit")) == "on"


def test_writes_go_on_while_an_erasure_waits_for_a_long_read(tmp_path):
    def write(number):
        with database.write() as connection:
            connection.execute(insert(secrets), {"name": str(number), "value": ""})

    with Database(sqlite_url(tmp_path / "db")) as database, ThreadPoolExecutor(1) as pool:
        with database.read() as long_read:
            long_read.execute(select(secrets)).all()
            write(0)
            scrubbed = pool.submit(database.scrub)
            for number in range(1, 4):
                assert wait([scrubbed], 0.1).not_done
                write(number)
        scrubbed.result()
        assert (tmp_path / "db-wal").stat().st_size == 0


def test_two_jobs_for_one_session_do_not_run_at_once(installation):
    with installation.db.write() as connection:
        for kind, argument in (("score", "a"), ("score", "a"), ("score", "b"), ("other", "c")):
            add_job(connection, kind, argument, session_id=None)
    running = claim_jobs(installation.db, ["score"], 4, [])
    assert sorted(job.argument for job in running) == ["a", "b"]
    assert claim_jobs(installation.db, ["score"], 4, running) == []
    for job in running:
        finish_job(installation.db, job)
    assert [job.argument for job in claim_jobs(installation.db, ["score"], 4, [])] == ["a"]
