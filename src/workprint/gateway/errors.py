"""The gateway's failures, in words for a candidate. What the admin must do about one goes to the log."""

import logging
import re

from workprint.contract.errors import WorkprintError

UNAVAILABLE = "The AI is not available, through no fault of yours. Carry on without it, and tell whoever invited you."
TRY_AGAIN = "The AI could not be reached just now. Your work is not affected. Try again in a moment."
BUSY = "The AI is busy just now. Try again in a moment."
SESSION_ENDED = "This session has ended, and its use of AI with it."

log = logging.getLogger(__name__)

_MESSAGE = re.compile(rb'("message": ?")((?:[^"\\]|\\.)*)"')
_ABOUT_RATE = re.compile(rb"rate[ _]limit", re.IGNORECASE)
_ABOUT_ACCOUNT = re.compile(rb"api.key|billing|quota|credit|organi[sz]ation|subscription|usage limit", re.IGNORECASE)


class SetupError(WorkprintError):
    """Only the server's admin can fix this. It is not a 5xx, which clients retry for minutes before they show it."""

    status = 404

    def __init__(self, remedy: str, sentence: str = UNAVAILABLE) -> None:
        super().__init__(sentence)
        self.remedy = remedy

    def report(self) -> None:
        log.warning("A candidate cannot use the AI. %s", self.remedy)


class UpstreamError(WorkprintError):
    """The connection to the provider failed. `was_sent` is false if the request cannot have arrived."""

    status = 502

    def __init__(self, sentence: str, *, was_sent: bool = True) -> None:
        super().__init__(sentence)
        self.was_sent = was_sent


class OverBudget(WorkprintError):
    status = 429


def reword_provider_error(error: bytes) -> bytes:
    """Replaces a provider's message about the employer's account, such as "check your billing details"."""

    def reword(found: re.Match[bytes]) -> bytes:
        if not _ABOUT_ACCOUNT.search(message := found[2]):
            return found[0]
        log.warning("The AI provider refused a request: %.500s", message.decode(errors="replace"))
        return b'%b%b"' % (found[1], (BUSY if _ABOUT_RATE.search(message) else UNAVAILABLE).encode())

    return _MESSAGE.sub(reword, error)
