"""The candidate's pages: the invitation, and the workspace, which is an empty shell until its script fills it."""

from litestar import Response, get
from litestar.params import FromPath

from workprint.accounts.principals import Access
from workprint.console.pages import Page, page
from workprint.console.rendering import STATIC
from workprint.contract.invitations import LINK_PATH
from workprint.hiring.invitations.admission import read_notice
from workprint.hiring.routes import server_url
from workprint.server.requests import AppRequest


@get(LINK_PATH + "{code:str}", access=Access.OPEN, sync_to_thread=True)
def invitation(request: AppRequest, code: FromPath[str]) -> Page:
    notice = read_notice(request.installation, code)
    return page(request, "hiring/invitation.html", invitation=notice, link=server_url(request) + LINK_PATH + code)


@get("/workspace", access=Access.OPEN, sync_to_thread=True)
def workspace(request: AppRequest) -> Page:
    return page(request, "hiring/workspace.html")


@get("/workspace-offline.js", access=Access.OPEN, sync_to_thread=True)
def service_worker() -> Response[bytes]:
    """The workspace's service worker. It is not under /static/, as it may control only paths below its own."""
    return Response((STATIC / "workspace" / "offline.js").read_bytes(), media_type="text/javascript")


ROUTES = [invitation, workspace, service_worker]
