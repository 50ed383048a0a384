"""Starts and stops the parts of one server process: its database, worker pool and scheduler."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from workprint.contract.settings import Settings
from workprint.server.addresses import Addresses
from workprint.server.installation import Installation
from workprint.server.scheduler import Scheduler
from workprint.server.workers import Workers


class Node:
    """One server process. All lasting state is in the database, so any number of nodes can serve one installation."""

    def __init__(self, settings: Settings, addresses: Addresses, opener: Callable[[Settings], Installation]) -> None:
        self.addresses = addresses
        self.installation = opener(settings)
        self.workers = Workers(settings, opener)

    @asynccontextmanager
    async def running(self, _app: object) -> AsyncIterator[None]:
        self.workers.warm_up()
        scheduler = Scheduler(self.installation, self.workers)
        try:
            yield
        finally:
            await scheduler.close()
            self.workers.close()
            self.installation.db.close()
