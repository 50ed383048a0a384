"""A node's background work: it runs the jobs that are due, and the periodic checks and clean-ups."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

from workprint.accounts.sent_forms import drop_expired_forms
from workprint.accounts.tokens import drop_expired_tokens
from workprint.contract.errors import Unavailable, WorkprintError
from workprint.server.installation import Installation
from workprint.server.metrics import JOBS_RUN
from workprint.server.workers import WORKERS, WorkerLost, Workers
from workprint.store.backups import drop_unfinished_restores
from workprint.store.jobs import LEASE, Job, claim_jobs, finish_job, renew_leases, retry_job

POLL_SECONDS = 0.5
SWEEP_SECONDS = 600
# Background jobs leave one worker free for requests that someone is waiting on.
JOB_WORKERS = WORKERS - 1
JOB_THREADS = 8

log = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, installation: Installation, workers: Workers) -> None:
        self._installation = installation
        self._workers = workers
        self._running: dict[Job, asyncio.Task[None]] = {}
        self._threads = ThreadPoolExecutor(JOB_THREADS, "job")
        self._woken = asyncio.Event()
        self._renewed_at = time.monotonic()
        self._loops = [
            asyncio.create_task(_forever(self._dispatch, 0)),
            asyncio.create_task(_forever(lambda: asyncio.to_thread(_tick, installation), 1)),
            asyncio.create_task(_forever(lambda: asyncio.to_thread(_sweep, installation), SWEEP_SECONDS)),
        ]

    async def close(self) -> None:
        tasks = [*self._loops, *self._running.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._threads.shutdown(wait=False)

    async def _dispatch(self) -> None:
        timer = asyncio.get_running_loop().call_later(POLL_SECONDS, self._woken.set)
        await self._woken.wait()
        timer.cancel()
        self._woken.clear()
        database = self._installation.db
        if self._running and time.monotonic() - self._renewed_at > LEASE.total_seconds() / 4:
            self._renewed_at = time.monotonic()
            await asyncio.to_thread(renew_leases, database, list(self._running))
        for is_io_bound, max_running in ((False, JOB_WORKERS), (True, JOB_THREADS)):
            kinds = [name for name, kind in self._installation.stages.jobs.items() if kind.is_io_bound == is_io_bound]
            running = [job for job in self._running if job.kind in kinds]
            for job in await asyncio.to_thread(claim_jobs, database, kinds, max_running - len(running), running):
                self._running[job] = asyncio.create_task(self._run(job))

    async def _run(self, job: Job) -> None:
        try:
            failure = await self._attempt(job)
            del self._running[job]
            JOBS_RUN.labels(job.kind, "failed" if failure else "done").inc()
            await asyncio.to_thread(self._record_outcome, job, failure)
        except WorkprintError as error:
            # The server failed, not the job, so no failure is counted. The job runs again once its lease expires.
            self._running.pop(job, None)
            log.warning("A %s job is put off: %s", job.kind, error)
        self._woken.set()

    async def _attempt(self, job: Job) -> Exception | None:
        """Runs the job and returns its error, if any. Raises if the server is unavailable, which is not its fault."""
        kind = self._installation.stages.jobs[job.kind]
        try:
            if kind.is_io_bound:
                await asyncio.wrap_future(self._threads.submit(kind.run, self._installation, job.argument))
            else:
                await self._workers.run(kind.run, job.argument)
        except Exception as error:
            if isinstance(error, Unavailable) and not isinstance(error, WorkerLost):
                raise
            log.warning("A %s job failed", job.kind, exc_info=True)
            return error
        return None

    def _record_outcome(self, job: Job, failure: Exception | None) -> None:
        kind = self._installation.stages.jobs[job.kind]
        if failure and job.failures < len(kind.retry_delays):
            retry_job(self._installation.db, job, kind.retry_delays[job.failures])
            return
        if failure:
            cause = str(failure) if isinstance(failure, WorkprintError) else type(failure).__name__
            kind.give_up(self._installation, job.argument, cause)
        finish_job(self._installation.db, job)


async def _forever(step: Callable[[], Awaitable[None]], pause: float) -> None:
    while True:
        try:
            await step()
        except WorkprintError as error:
            log.warning("Background work is put off: %s", error)
        except Exception:
            log.exception("Background work failed")
        await asyncio.sleep(pause)


def _tick(installation: Installation) -> None:
    for tick in installation.stages.ticks:
        tick(installation.db)


def _sweep(installation: Installation) -> None:
    with installation.db.write() as connection:
        drop_expired_tokens(connection)
        drop_expired_forms(connection)
    drop_unfinished_restores(installation.settings.data)
    for sweep in installation.stages.sweeps:
        sweep(installation)
