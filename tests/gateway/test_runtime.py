"""The record while the database is away."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from workprint.contract.errors import Unavailable
from workprint.contract.events import Payload
from workprint.gateway.event_log import EventBatch, PendingEvent
from workprint.gateway.runtime import GatewayRuntime
from workprint.store.schema import now


class Outage:
    def __init__(self, database):
        self.database, self.tries, self.is_over = database, 0, False

    def write(self):
        self.tries += 1
        if not self.is_over:
            raise Unavailable("The database cannot be used.")
        return self.database.write()


def test_a_reply_waits_for_the_database_and_no_new_one_is_asked_for_meanwhile(candidate):
    outage = Outage(candidate.server.installation.db)
    reply = PendingEvent("response-1", "ai.response", now(), Payload(response_text="Kept."))

    async def story():
        runtime = GatewayRuntime(outage)
        stored = runtime.record(lambda: EventBatch(candidate.id, "thread", [reply]))
        while outage.tries < 2:
            await asyncio.sleep(0.01)
        with pytest.raises(Unavailable, match="Try again"), runtime.request_slot(candidate.id, 0):
            pass
        outage.is_over = True
        await stored
        with runtime.request_slot(candidate.id, 0):
            await runtime.close()

    with ThreadPoolExecutor() as thread:
        thread.submit(asyncio.run, story()).result()
    assert candidate.recorded("ai.response", "response_text") == ["Kept."]
