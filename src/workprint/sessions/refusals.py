"""How a failure becomes an HTTP answer."""

import errno
import logging
from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException
from msgspec import Struct

from workprint.contract.errors import Unavailable, WorkprintError

RETRY_AFTER_SECONDS = 2

log = logging.getLogger(__name__)


class Refusal(Struct):
    error: str


def explain(error: Exception) -> tuple[int, str, dict[str, str]]:
    """The status, the sentence for the user, and the headers."""
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        error = Unavailable("The server's disk is full. Make room and try again.")
    if isinstance(error, WorkprintError):
        headers = {"Retry-After": str(RETRY_AFTER_SECONDS)} if error.status in (429, 503) else {}
        return error.status, str(error), {"WWW-Authenticate": "Bearer"} if error.status == 401 else headers
    if isinstance(error, HTTPException) and error.status_code < 500:
        problems = error.extra if isinstance(error.extra, list) else []
        named = "; ".join(f"`{problem.get('key', 'body')}`: {problem.get('message')}" for problem in problems)
        return error.status_code, f"The request is not valid. {named}" if named else error.detail, error.headers or {}
    log.error("A request failed", exc_info=error)
    return 500, "Workprint failed on this request. The server's log has the details.", {}


def refuse_as_json(_: Request[Any, Any, Any], error: Exception) -> Response[Refusal]:
    status, sentence, headers = explain(error)
    return Response(Refusal(sentence), status_code=status, headers=headers, media_type="application/json")
