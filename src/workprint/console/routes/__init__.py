"""The console's pages. Each module lists its handlers in ROUTES."""

from workprint.console import hiring, once
from workprint.console.cohorts import routes as cohorts
from workprint.console.pages import page_routes
from workprint.console.routes import (
    account,
    health,
    live,
    login,
    manifests,
    opinions,
    queue,
    session,
    static,
    users,
)
from workprint.console.work import routes as work

ROUTER = page_routes(
    [
        *hiring.ROUTES,
        *cohorts.ROUTES,
        *once.ROUTES,
        *live.ROUTES,
        *static.ROUTES,
        *login.ROUTES,
        *queue.ROUTES,
        *session.ROUTES,
        *work.ROUTES,
        *opinions.ROUTES,
        *account.ROUTES,
        *health.ROUTES,
        *manifests.ROUTES,
        *users.ROUTES,
    ]
)
