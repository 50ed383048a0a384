"""Group commit: many callers wait on one transaction, and so share one sync to disk."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Generic, TypeVar

from sqlalchemy import Connection

from workprint.store.database import Database

T = TypeVar("T")
_Answer = tuple[asyncio.Future[None], Exception | None]

# The longest that callers wait for their answer after their group is committed. Answers are held until the next group
# is ready to commit, but that group may be stuck waiting for a lock.
MAX_DELAY_SECONDS = 0.002


class GroupWriter(Generic[T]):
    """Runs `apply` on one thread, over whatever arrived while the last group was being written.

    `apply` gives each item's refusal, or None where it stored the item.
    """

    def __init__(self, database: Database, apply: Callable[[Connection, list[T]], Sequence[Exception | None]]) -> None:
        self._database = database
        self._apply = apply
        self._thread = ThreadPoolExecutor(1, "writer")
        self._waiting: list[tuple[T, asyncio.Future[None]]] = []
        self._draining: asyncio.Task[None] | None = None

    def write(self, item: T) -> asyncio.Future[None]:
        """The future settles once the item is on disk."""
        loop = asyncio.get_running_loop()
        stored: asyncio.Future[None] = loop.create_future()
        self._waiting.append((item, stored))
        if self._draining is None:
            self._draining = loop.create_task(self._drain())
        return stored

    async def close(self) -> None:
        if self._draining:
            await self._draining
        self._thread.shutdown()

    async def _drain(self) -> None:
        loop = asyncio.get_running_loop()
        answers: list[_Answer] = []
        while self._waiting:
            group, self._waiting = self._waiting, []
            # Answer the previous group's callers just before this group syncs to disk. They then run while the writer
            # thread waits for the disk, and do not compete with it for the GIL.
            resolve_previous = partial(_resolve, answers)
            overdue = loop.call_later(MAX_DELAY_SECONDS, resolve_previous)
            before_sync = partial(loop.call_soon_threadsafe, resolve_previous) if answers else None
            refusals = await loop.run_in_executor(self._thread, self._commit, [item for item, _ in group], before_sync)
            overdue.cancel()
            resolve_previous()
            answers = [(stored, refusal) for (_, stored), refusal in zip(group, refusals, strict=True)]
        _resolve(answers)
        self._draining = None

    def _commit(self, items: list[T], before_sync: Callable[[], object] | None) -> Sequence[Exception | None]:
        try:
            with self._database.write() as connection:
                refusals = self._apply(connection, items)
                if before_sync:
                    before_sync()
        except Exception as error:
            return [error] * len(items)
        return refusals


def _resolve(answers: list[_Answer]) -> None:
    for stored, refusal in answers:
        if stored.cancelled():
            continue
        if refusal:
            stored.set_exception(refusal)
        else:
            stored.set_result(None)
    answers.clear()
