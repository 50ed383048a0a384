"""The identity behind a request (a principal), and the check of which routes it may use."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

from workprint.contract.errors import Forbidden

UserRole = Literal["admin", "reviewer"]


@dataclass(frozen=True)
class Principal:
    """A user, or the holder of one session's token."""

    name: str
    role: UserRole | Literal["candidate"]
    session_id: str | None = None
    # Which of the session's clients the token was given to, and whether a later one has taken the session over.
    client_no: int = 0
    is_replaced: bool = False


# The built-in admin account, which commands run on the server's own machine act as.
OWNER = Principal("admin", "admin")


class Access(Enum):
    """A route names one of these as `access=`. A route that names none is for admins."""

    OPEN = "anyone"
    SESSION = "an admin or this session's own token"
    REVIEWER = "a reviewer or an admin"
    ADMIN = "an admin"


def require(principal: Principal, access: Access, session_id: str | None = None) -> None:
    """Raises Forbidden unless the principal has this access. `session_id` is the session in the request, if any."""
    if principal.role == "admin":
        return
    if principal.role == "reviewer" and access is Access.REVIEWER:
        return
    if principal.role == "candidate" and access is Access.SESSION and session_id in (None, principal.session_id):
        return
    raise Forbidden(f"This needs {access.value}.")
