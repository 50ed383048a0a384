"""Turns an exception into an HTTP status and a message that suits the person who made the request."""

import errno
import logging
from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException
from msgspec import Struct

from workprint.accounts.principals import Access
from workprint.contract.errors import ServerFault, WorkprintError
from workprint.contract.invitations import LINK_PATH

RETRY_AFTER_SECONDS = 2
FAULT_FOR_CANDIDATES = (
    "The server has a problem, which is not of your making. Try again in a moment. "
    "If it lasts, tell the person who invited you."
)
# Paths that a candidate requests before they have a token.
_CANDIDATE_PATHS = (LINK_PATH.rstrip("/"), "/api/join/", "/workspace")

log = logging.getLogger(__name__)


class Refusal(Struct):
    error: str


def is_candidate_path(path: str) -> bool:
    return path.startswith(_CANDIDATE_PATHS)


def is_from_candidate(request: Request[Any, Any, Any]) -> bool:
    if user := request.scope.get("user"):
        return bool(user.role == "candidate")
    # If the database is down the user cannot be identified, so decide from the route's path and access level.
    handler = request.scope.get("route_handler")
    return is_candidate_path(request.scope["path"]) or bool(handler and handler.opt.get("access") is Access.SESSION)


def explain(error: Exception, *, to_candidate: bool = False) -> tuple[int, str, dict[str, str]]:
    """The status, the sentence for the user, and the headers."""
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        error = ServerFault("The server's disk is full. Make room and try again.")
    if to_candidate and isinstance(error, ServerFault):
        log.warning("A candidate's request failed: %s", error)
        error = ServerFault(FAULT_FOR_CANDIDATES)
    if isinstance(error, WorkprintError):
        headers = {"Retry-After": str(RETRY_AFTER_SECONDS)} if error.status in (429, 503) else {}
        return error.status, str(error), {"WWW-Authenticate": "Bearer"} if error.status == 401 else headers
    if isinstance(error, HTTPException) and error.status_code < 500:
        problems = error.extra if isinstance(error.extra, list) else []
        named = "; ".join(f"`{problem.get('key', 'body')}`: {problem.get('message')}" for problem in problems)
        return error.status_code, f"The request is not valid. {named}" if named else error.detail, error.headers or {}
    log.error("A request failed", exc_info=error)
    if to_candidate:
        return 500, FAULT_FOR_CANDIDATES, {}
    return 500, "Workprint failed on this request. The server's log has the details.", {}


def refuse_as_json(request: Request[Any, Any, Any], error: Exception) -> Response[Refusal]:
    status, sentence, headers = explain(error, to_candidate=is_from_candidate(request))
    return Response(Refusal(sentence), status_code=status, headers=headers, media_type="application/json")
