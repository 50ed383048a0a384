"""The admin's front page: running sessions with their streams, and sessions that went wrong."""

from litestar import get

from workprint.console.pages import Page, names_for, page
from workprint.console.recorders import recorders
from workprint.contract.sessions import UNREVIEWED_KINDS
from workprint.server.requests import AppRequest
from workprint.sessions.lifecycle import OPEN
from workprint.sessions.listing import count_sessions, list_sessions, stream_health
from workprint.store.tables.sessions import sessions

# How many of the newest sessions each list shows. The queue page has them all.
SHOWN = 100


@get("/admin", sync_to_thread=True)
def overview(request: AppRequest) -> Page:
    status, real = sessions.c.status, sessions.c.kind.not_in(UNREVIEWED_KINDS)
    groups = {
        "live": status.in_(OPEN),
        "scoring": status == "submitted",
        "scored": status == "scored",
        "troubled": status.in_(("failed", "invalid")),
    }
    with request.db.read() as connection:
        counts = {name: count_sessions(connection, real, condition) for name, condition in groups.items()}
        running = list_sessions(connection, real, groups["live"], limit=SHOWN)
        live = [(session, recorders(session, stream_health(connection, session.id))) for session in running]
        troubled = list_sessions(connection, real, groups["troubled"], limit=SHOWN)
    mask_remark = names_for(request).remark_mask(request.db)
    return page(request, "admin/overview.html", counts=counts, live=live, troubled=troubled, mask_remark=mask_remark)


ROUTES = [overview]
