"""The gateway's running parts in one server process. All that outlasts a request is in the database."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

from litestar import Litestar

from workprint.contract.errors import TooFast, Unavailable, WorkprintError
from workprint.gateway.door import Door
from workprint.gateway.ledger import Posting, post_all
from workprint.store.database import Database
from workprint.store.writer import GroupWriter

# An agent with subagents has about ten requests under way. This also bounds how far a budget can be overshot.
MAX_REQUESTS_PER_SESSION = 16
MAX_HELD_BYTES = 512 * 2**20
# Waits before each further try, while the database is away or its disk is full. Together, ten minutes.
RETRY_SECONDS = (0.2, 1, 2, 4, 8, *[15] * 39)
CLOSING_SECONDS = 5

log = logging.getLogger(__name__)


class Traffic:
    def __init__(self, database: Database) -> None:
        self.door = Door()
        self._writer = GroupWriter(database, post_all)
        self._postings: set[asyncio.Task[None]] = set()
        self._failing: set[object] = set()
        self._requests: Counter[str | None] = Counter()
        self._held_bytes = 0

    @contextmanager
    def place(self, session_id: str | None, size: int) -> Iterator[None]:
        """Holds one request's share of this process."""
        if self._failing:
            # Code from a reply that is not in the record would seem to come from nowhere.
            raise Unavailable("The server cannot record AI replies just now. Try again shortly.")
        if self._requests[session_id] >= MAX_REQUESTS_PER_SESSION:
            raise TooFast(f"This session has {MAX_REQUESTS_PER_SESSION} AI requests under way. Wait for one to end.")
        if self._held_bytes + size > MAX_HELD_BYTES:
            raise Unavailable("The server has too many AI requests under way. Try again shortly.")
        self._requests[session_id] += 1
        self._held_bytes += size
        try:
            yield
        finally:
            self._held_bytes -= size
            self._requests[session_id] -= 1
            if not self._requests[session_id]:
                del self._requests[session_id]

    def post(self, make: Callable[[], Posting], after: asyncio.Task[None] | None = None) -> asyncio.Task[None]:
        """Goes on though the request that asked for it is dropped."""
        task = asyncio.create_task(self._store(make, after))
        self._postings.add(task)
        task.add_done_callback(self._postings.discard)
        return task

    async def close(self) -> None:
        if self._postings:
            await asyncio.wait(self._postings, timeout=CLOSING_SECONDS)
        await self._writer.close()
        await self.door.close()

    async def _store(self, make: Callable[[], Posting], after: asyncio.Task[None] | None) -> None:
        try:
            posting = await asyncio.to_thread(make)
            if after:
                await after
            for pause in RETRY_SECONDS:
                try:
                    return await self._writer.write(posting)
                except Unavailable:
                    self._failing.add(make)
                    await asyncio.sleep(pause)
            await self._writer.write(posting)
        except WorkprintError as error:
            log.error("An AI turn was not recorded: %s", error)
        except Exception:
            log.exception("An AI turn was not recorded")
        finally:
            self._failing.discard(make)


@asynccontextmanager
async def running(app: Litestar) -> AsyncIterator[None]:
    app.state.traffic = traffic = Traffic(app.state.node.installation.db)
    try:
        yield
    finally:
        await traffic.close()
