"""What the gateway's requests share within one server process: the HTTP client, limits and database writes."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager

from litestar import Litestar

from workprint.contract.errors import TooFast, Unavailable, WorkprintError
from workprint.gateway.budget import Settlement, settle
from workprint.gateway.errors import BUSY, TRY_AGAIN
from workprint.gateway.event_log import EventBatch, store_batches
from workprint.gateway.upstream_client import UpstreamClient
from workprint.store.database import Database
from workprint.store.writer import GroupWriter

# An agent with subagents has about ten requests under way.
MAX_REQUESTS_PER_SESSION = 16
MAX_BUFFERED_BYTES = 512 * 2**20
# The pauses between attempts at a write while the database is unreachable or full. They add up to ten minutes.
RETRY_SECONDS = (0.2, 1, 2, 4, 8, *[15] * 39)
CLOSE_TIMEOUT_SECONDS = 5

log = logging.getLogger(__name__)


class GatewayRuntime:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.client = UpstreamClient()
        self._writer = GroupWriter(database, store_batches)
        self._writes: set[asyncio.Task[None]] = set()
        self._failing: set[object] = set()
        self._requests: Counter[str | None] = Counter()
        self._buffered_bytes = 0

    @contextmanager
    def request_slot(self, session_id: str | None, size: int) -> Iterator[None]:
        """Counts a request against this process's limits for as long as it runs, or refuses it."""
        if self._failing:
            # While replies cannot be recorded, code taken from one would be reported as having no known source.
            raise Unavailable(TRY_AGAIN)
        if self._requests[session_id] >= MAX_REQUESTS_PER_SESSION:
            raise TooFast(f"This session has {MAX_REQUESTS_PER_SESSION} AI requests under way. Wait for one to end.")
        if self._buffered_bytes + size > MAX_BUFFERED_BYTES:
            raise Unavailable(BUSY)
        self._requests[session_id] += 1
        self._buffered_bytes += size
        try:
            yield
        finally:
            self._buffered_bytes -= size
            self._requests[session_id] -= 1
            if not self._requests[session_id]:
                del self._requests[session_id]

    def record(self, make: Callable[[], EventBatch], after: asyncio.Task[None] | None = None) -> asyncio.Task[None]:
        """Adds to a session's record, once `after` is done. `make` runs on a thread."""

        async def store() -> None:
            batch = await asyncio.to_thread(make)
            if after:
                await after
            if batch.events:
                await self._retry(lambda: self._writer.write(batch))

        return self._in_background(store(), "An AI turn was not recorded")

    def settle(self, settlement: Settlement) -> asyncio.Task[None]:
        settling = self._retry(lambda: asyncio.to_thread(settle, self.database, settlement))
        return self._in_background(settling, "An AI request stays charged at its whole reservation")

    async def close(self) -> None:
        if self._writes:
            await asyncio.wait(self._writes, timeout=CLOSE_TIMEOUT_SECONDS)
        await self._writer.close()
        await self.client.close()

    def _in_background(self, write: Coroutine[None, None, None], failure: str) -> asyncio.Task[None]:
        """The write goes on even if the request that asked for it is cancelled."""

        async def logged() -> None:
            try:
                await write
            except WorkprintError as error:
                log.error("%s: %s", failure, error)
            except Exception:
                log.exception(failure)

        task = asyncio.create_task(logged())
        self._writes.add(task)
        task.add_done_callback(self._writes.discard)
        return task

    async def _retry(self, write: Callable[[], Awaitable[None]]) -> None:
        try:
            for pause in RETRY_SECONDS:
                try:
                    return await write()
                except Unavailable:
                    self._failing.add(write)
                    await asyncio.sleep(pause)
            await write()
        finally:
            self._failing.discard(write)


@asynccontextmanager
async def lifespan(app: Litestar) -> AsyncIterator[None]:
    app.state.runtime = runtime = GatewayRuntime(app.state.node.installation.db)
    try:
        yield
    finally:
        await runtime.close()
