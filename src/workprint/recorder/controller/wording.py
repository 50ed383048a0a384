"""Words a failure for an invited candidate, since most of the server's own messages are written for its admin."""

from workprint.recorder.link import Refused, TemporaryFailure

ASK_ORGANISER = "Tell the person who invited you."


def for_candidate(error: Exception) -> str:
    if isinstance(error, TemporaryFailure):
        if error.untrusted:
            return f"This computer does not trust the server’s certificate. {ASK_ORGANISER}"
        if error.response_status:
            return "The server is not taking requests just now."
        return "The server cannot be reached. Check your connection."
    if isinstance(error, Refused):
        return f"The server no longer accepts this session. {ASK_ORGANISER}"
    if isinstance(error, OSError):
        return f"{error.filename or 'This computer'}: {error.strerror}."
    return str(error)
