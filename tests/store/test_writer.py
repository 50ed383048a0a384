import asyncio
import threading

import pytest
from sqlalchemy import insert, select

from workprint.contract.errors import Conflict
from workprint.store.tables.sessions import secrets
from workprint.store.writer import GroupWriter


def add_names(connection, names):
    connection.execute(insert(secrets), [{"name": name, "value": "written"} for name in names if name != "refused"])
    return [Conflict(name) if name == "refused" else None for name in names]


def written(database):
    with database.read() as connection:
        return set(connection.scalars(select(secrets.c.name).filter_by(value="written")))


def test_each_caller_hears_only_once_its_own_item_can_be_read(installation):
    async def caller(writer, number):
        await asyncio.sleep(number / 2000)
        for turn in range(10):
            await writer.write(f"{number}-{turn}")
            assert f"{number}-{turn}" in written(installation.db)

    async def crowd():
        writer = GroupWriter(installation.db, add_names)
        await asyncio.gather(*(caller(writer, number) for number in range(8)))
        await writer.close()

    asyncio.run(crowd())
    assert len(written(installation.db)) == 80


def test_a_stored_group_is_answered_though_the_next_is_stuck_and_then_fails(installation):
    first_begun, second_queued, unstuck = threading.Event(), threading.Event(), threading.Event()

    def apply(connection, names):
        first_begun.set()
        assert (second_queued if "first" in names else unstuck).wait(30)
        return add_names(connection, names)

    async def story():
        writer = GroupWriter(installation.db, apply)
        first, refused = writer.write("first"), writer.write("refused")
        await asyncio.to_thread(first_begun.wait)
        doomed = [writer.write("twice"), writer.write("twice")]
        second_queued.set()
        await asyncio.wait_for(first, 20)
        with pytest.raises(Conflict):
            await refused
        unstuck.set()
        assert all(await asyncio.gather(*doomed, return_exceptions=True))
        await writer.close()

    asyncio.run(story())
    assert written(installation.db) == {"first"}
