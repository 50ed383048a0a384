"""Failures that a user can act on. The CLI prints the message; the server answers with it and the status."""


class WorkprintError(Exception):
    """Something was refused or failed. The message says what is wrong and what to do next."""

    status = 400


class BadInput(WorkprintError):
    status = 400


class NotSignedIn(WorkprintError):
    status = 401


class Forbidden(WorkprintError):
    status = 403


class NotFound(WorkprintError):
    status = 404


class Conflict(WorkprintError):
    status = 409


class Replaced(WorkprintError):
    """Another client has taken this session over."""

    status = 410

    def __init__(self, message: str = "This task was continued in another browser or on another machine.") -> None:
        super().__init__(message)


class TooLarge(WorkprintError):
    status = 413


class TooFast(WorkprintError):
    """This caller must slow down. Answered with Retry-After."""

    status = 429


class Unavailable(WorkprintError):
    """The server cannot do it now, and the same request may work later. Answered with Retry-After."""

    status = 503


class ServerFault(Unavailable):
    """The message is for whoever runs the server. A candidate is only told to try again."""
