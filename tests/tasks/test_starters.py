from sqlalchemy import func, select

from tests.support.hiring import zipped
from tests.support.repositories import mixed_task
from workprint.accounts.principals import OWNER
from workprint.store.tables.hiring import starter_files
from workprint.tasks import library
from workprint.tasks.files import read_zip
from workprint.tasks.reading import read_task


def test_a_starter_comes_back_whole_and_each_file_is_stored_once(installation, monkeypatch):
    monkeypatch.setattr(library, "sandbox_problem", lambda _: "The sandbox is off.")
    monkeypatch.setattr("workprint.tasks.starters.BATCH_FILES", 3)
    first, second = (read_task(read_zip(zipped(mixed_task("stored", modules)))) for modules in (5, 6))
    assert [library.add_task(installation, OWNER, task).version for task in (first, first, second)] == [1, 1, 2]
    with installation.db.read() as connection:
        assert [library.get_task(connection, "stored", version) for version in (1, 2)] == [first, second]
        assert library.get_task(connection, "stored", 1).starter is library.get_task(connection, "stored", 1).starter
        assert connection.scalar(select(func.count()).select_from(starter_files)) == len(second.starter)
