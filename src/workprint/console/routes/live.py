"""The /live link, which redirects to the session controller running on this machine."""

from litestar import get

from workprint.console.pages import Page, page, redirect
from workprint.discovery import announcement, controller_note
from workprint.server.requests import AppRequest


@get("/live", sync_to_thread=True)
def live(request: AppRequest) -> Page:
    if address := announcement(controller_note(request.installation.settings.data)):
        return redirect(address)
    return page(
        request,
        "error.html",
        heading="Start the controller first",
        sentence="Run `workprint desktop` on the machine where the candidate will work. "
        "For a candidate somewhere else, send an invitation.",
    )


ROUTES = [live]
