"""The console's pages. Each module lists its handlers in ROUTES."""

from workprint.console import hiring
from workprint.console.pages import page_routes
from workprint.console.routes import live, signing_in, static

ROUTER = page_routes([*hiring.ROUTES, *live.ROUTES, *static.ROUTES, *signing_in.ROUTES])
