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

# A group that is on disk waits no longer than this for the next, which may itself be waiting for a lock.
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
            # The last group hears back once this one is going to disk. Its callers then run during that wait, and do
            # not keep the interpreter from the thread before it.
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
