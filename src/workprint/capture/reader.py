"""Reads and verifies a run from a capture server, for callers without an event loop."""

import threading
from collections.abc import Callable
from typing import Self

from anyio.from_thread import start_blocking_portal

from workprint.capture import wire
from workprint.capture.client import connect
from workprint.capture.grants import RunAccess
from workprint.capture.polling import Listeners, RunPoller
from workprint.capture.receipts import CaptureError, CaptureReceipt, Frame, State

# The protocol's time limit for one read.
DEADLINE_SECONDS = 10.0
# A live run sends samples even if the screen does not change, so silence for this many time limits means a stall.
STALL_DEADLINES = 3


class Reader:
    """Reads one run on a thread of its own. Leaving the `with` block cancels what is left, and ends the server.

    `on_frame` and `on_sample` get every record in order, on that thread. If one raises, `wait` raises the same.
    """

    def __init__(
        self,
        access: RunAccess,
        on_frame: Callable[[Frame], None] | None = None,
        on_sample: Callable[[wire.ResourceSample], None] | None = None,
        deadline: float = DEADLINE_SECONDS,
    ) -> None:
        self.receipt: CaptureReceipt | None = None
        listeners = Listeners(on_frame or (lambda _: None), on_sample or (lambda _: None), self._set_newest)
        self._poller = RunPoller(access, listeners, deadline * STALL_DEADLINES)
        self._access = access
        self._deadline = deadline
        self._changed = threading.Condition()
        self._newest: Frame | None = None
        self._connected = False
        self._failure: BaseException | None = None
        self._loop = start_blocking_portal(name="capture-reader")

    def __enter__(self) -> Self:
        self._portal = self._loop.__enter__()
        try:
            self._portal.start_task_soon(self._read)
            self._wait_until(lambda: self._connected, None)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        self._portal.call(self._portal.stop, True)
        self._loop.__exit__(None, None, None)
        # There is no receipt yet if the reading task was cancelled before it started.
        self.receipt = self.receipt or self._poller.receipt("cancelled")

    @property
    def state(self) -> State | None:
        return self._poller.validator.state

    @property
    def ended(self) -> bool:
        return self.receipt is not None

    def newest(
        self,
        *,
        after: Frame | None = None,
        changed: bool = False,
        since: float | None = None,
        timeout: float | None = None,
    ) -> Frame | None:
        """The newest admitted frame, once it is later than `after`, looks different from it if `changed`, and was
        grabbed no earlier than `since`. None if the time runs out, or once the reading has ended without such a frame.
        A reading that ended as anything but final gives no more frames.
        """

        def wanted() -> bool:
            frame = self._newest
            return (
                frame is not None
                and (since is None or frame.grabbed >= since)
                and (after is None or frame.sequence > after.sequence)
                and not (after and changed and frame.sha256 == after.sha256)
            )

        with self._changed:
            self._wait_until(wanted, timeout)
            return self._newest if wanted() else None

    def wait(self, timeout: float | None = None) -> CaptureReceipt:
        """Waits for the run to end and be verified. Raises TimeoutError if it is still going on after `timeout`."""
        self._wait_until(lambda: False, timeout)
        if self._failure:
            raise self._failure
        if self.receipt is None:
            raise TimeoutError("The run has not ended yet.")
        return self.receipt

    def _wait_until(self, condition: Callable[[], bool], timeout: float | None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.ended or condition(), timeout)

    def _set_newest(self, frame: Frame) -> None:
        with self._changed:
            self._newest = frame
            self._changed.notify_all()

    async def _read(self) -> None:
        reason: str | None = "cancelled"
        try:
            async with connect(self._access, self._deadline) as client:
                with self._changed:
                    self._connected = True
                    self._changed.notify_all()
                await self._poller.follow(client)
            reason = None
        except Exception as error:
            cause = _first_cause(error)
            if isinstance(cause, CaptureError):
                reason = cause.reason
            else:
                self._failure = cause
        finally:
            with self._changed:
                self.receipt = self._poller.receipt(reason)
                self._newest = None if reason else self._newest
                self._changed.notify_all()


def _first_cause(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
