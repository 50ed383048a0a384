import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from tests.support.parts import free_port
from tests.support.server import workprint
from workprint.store.tables import all_tables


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
