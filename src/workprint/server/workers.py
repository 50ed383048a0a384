"""Worker processes. Analysis runs in them so that it never holds up ingest."""

import asyncio
import functools
import gc
import importlib
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakValueDictionary

from workprint.contract.errors import ServerFault, Unavailable
from workprint.contract.settings import Settings

if TYPE_CHECKING:
    from workprint.server.installation import Installation

P = ParamSpec("P")
T = TypeVar("T")

# One for each core, and one that background jobs leave free.
WORKERS = min(max(os.cpu_count() or 1, 2), 8) + 1
# Each waiting call may hold a whole session file.
MAX_WAITING_CALLS = 32 * WORKERS


class WorkerLost(ServerFault):
    pass


class Workers:
    """A pool of worker processes.

    Calls are pickled, so pass module-level functions and return small values or bytes.
    """

    def __init__(self, settings: Settings, opener: Callable[[Settings], "Installation"]) -> None:
        self._settings = settings
        self._opener = opener
        self._pool = _new_pool()
        self._calls = 0
        self._session_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def session_lock(self, session_id: str) -> asyncio.Lock:
        """The lock to hold around a candidate's call, so that one candidate never occupies more than one worker."""
        return self._session_locks.setdefault(session_id, asyncio.Lock())

    def warm_up(self) -> None:
        """Starts the first worker. Others start when there is work for them."""
        self._pool.submit(os.getpid)

    async def compute(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Calls a function in a worker process. Use `run` for one that needs the database."""
        if self._calls >= MAX_WAITING_CALLS:
            raise Unavailable("The server is busy. Try again shortly.")
        pool = self._pool
        self._calls += 1
        try:
            return await asyncio.wrap_future(
                pool.submit(_call_without_gc, functools.partial(function, *args, **kwargs))
            )
        except BrokenProcessPool:
            if self._pool is pool:
                self._pool = _new_pool()
            raise WorkerLost("A worker process died. Try again.") from None
        finally:
            self._calls -= 1

    async def run(self, function: Callable[Concatenate["Installation", P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Calls `function(installation, ...)` with the worker's own connection to the installation."""
        result: T = await self.compute(_with_installation, self._opener, self._settings, function, args, kwargs)
        return result

    def close(self) -> None:
        # A job that is cut off is still in its table, and runs again.
        for child in multiprocessing.active_children():
            child.terminate()
        self._pool.shutdown(cancel_futures=True)


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn"), initializer=_init_worker)


def _init_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        # A lower priority, so that receiving events comes first when the CPU is busy.
        os.nice(5)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    importlib.import_module("workprint.analysis.score")
    gc.freeze()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call_without_gc(call: Callable[[], T]) -> T:
    # Analysis makes many objects and no cycles, so collecting as it goes is time lost.
    gc.disable()
    try:
        return call()
    except Exception as error:
        # A traceback does not cross to the server's process, and its log should say where this failed.
        frames = traceback.extract_tb(error.__traceback__)
        error.__dict__["worker_stack"] = [f"{frame.filename}:{frame.lineno}" for frame in frames]
        raise
    finally:
        gc.enable()


@functools.cache
def _installation(opener: Callable[[Settings], "Installation"], settings: Settings) -> "Installation":
    return opener(settings)


def _with_installation(
    opener: Callable[[Settings], "Installation"],
    settings: Settings,
    function: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> Any:
    return function(_installation(opener, settings), *args, **kwargs)
