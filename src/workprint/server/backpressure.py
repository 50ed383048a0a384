"""Limits the memory and the rate of event uploads, for each session and for the whole process."""

import time

from workprint.contract.errors import TooFast, Unavailable

MIB = 2**20
MAX_REQUEST_BYTES = 32 * MIB
MAX_HELD_BYTES = 256 * MIB
# A recorder sends one request at a time.
MAX_HELD_BYTES_PER_SESSION = MAX_REQUEST_BYTES + MIB
# About four whole sessions, or 2,048 small requests. A recorder sends one a second.
MAX_BYTES_PER_SECOND_PER_SESSION = 64 * MIB
# A request counts as at least this size, because even the smallest holds a connection and its buffers.
MIN_COST_BYTES = 32 * 1024


class Backpressure:
    """Counts upload bytes against the limits. An admin's token has no session, so only the total applies to it."""

    def __init__(self) -> None:
        # What requests hold in memory, from their first byte until they are answered.
        self._held = 0
        self._held_by_session: dict[str | None, int] = {}
        # The clock's current second, and the bytes that each session has sent during it.
        self._second = 0
        self._sent_by_session: dict[str, int] = {}

    def hold(self, session_id: str | None, cost: int) -> None:
        """Counts `cost` bytes as held, and raises if a limit is passed. Call `release` afterwards even if it raises."""
        self._held += cost
        self._held_by_session[session_id] = self._held_by_session.get(session_id, 0) + cost
        if session_id:
            if (second := int(time.monotonic())) != self._second:
                self._second, self._sent_by_session = second, {}
            self._sent_by_session[session_id] = self._sent_by_session.get(session_id, 0) + cost
            if self._held_by_session[session_id] > MAX_HELD_BYTES_PER_SESSION:
                raise TooFast("This session is sending faster than it can be stored. Wait for each answer first.")
            if self._sent_by_session[session_id] > MAX_BYTES_PER_SECOND_PER_SESSION:
                raise TooFast("This session has sent too much in one second. Keep these events and send them again.")
        if self._held > MAX_HELD_BYTES:
            raise Unavailable("The server is behind on writing. Keep these events and send them again shortly.")

    def release(self, session_id: str | None, cost: int) -> None:
        self._held -= cost
        if left := self._held_by_session.pop(session_id, 0) - cost:
            self._held_by_session[session_id] = left
