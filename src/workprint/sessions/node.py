"""One server process's running parts."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from workprint.contract.settings import Settings
from workprint.sessions.addresses import Addresses
from workprint.sessions.ingest import Ingest
from workprint.sessions.installation import Installation
from workprint.sessions.scheduler import Scheduler
from workprint.sessions.workers import Workers


class Node:
    """It holds nothing that is not also in the database, so any number can serve one installation."""

    def __init__(self, settings: Settings, addresses: Addresses, opener: Callable[[Settings], Installation]) -> None:
        self.addresses = addresses
        self.installation = opener(settings)
        self.ingest = Ingest(self.installation.db)
        self.workers = Workers(settings, opener)

    @asynccontextmanager
    async def running(self, _app: object) -> AsyncIterator[None]:
        self.workers.warm_up()
        scheduler = Scheduler(self.installation, self.workers)
        try:
            yield
        finally:
            await scheduler.close()
            await self.ingest.close()
            self.workers.close()
            self.installation.db.close()
