"""Group commit: many callers wait on one transaction, and so share one sync to disk."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

from sqlalchemy import Connection

from workprint.store.database import Database

T = TypeVar("T")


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
        while self._waiting:
            group, self._waiting = self._waiting, []
            refusals = await loop.run_in_executor(self._thread, self._commit, [item for item, _ in group])
            for (_, stored), refusal in zip(group, refusals, strict=True):
                if stored.cancelled():
                    continue
                if refusal:
                    stored.set_exception(refusal)
                else:
                    stored.set_result(None)
        self._draining = None

    def _commit(self, items: list[T]) -> Sequence[Exception | None]:
        try:
            with self._database.write() as connection:
                return self._apply(connection, items)
        except Exception as error:
            return [error] * len(items)
