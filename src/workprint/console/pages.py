"""What every page route is built from: rendering, redirects, forms, and failures as pages."""

import re
from collections.abc import Sequence
from typing import Any, cast
from urllib.parse import quote, unquote, urlencode

from litestar import MediaType, Request, Response, Router
from litestar.datastructures import Cookie
from litestar.params import URLEncodedBody
from litestar.types import ControllerRouterHandler

from workprint.accounts.principals import Principal
from workprint.console import names
from workprint.console.navigation import ADMIN_LINKS, links_for
from workprint.console.rendering import render
from workprint.server.refusals import explain, is_candidate_path, is_from_candidate, refuse_as_json
from workprint.server.requests import AppRequest

Page = Response[str]
# A handler's `data: Form` is the posted form. `read_fields` gives it a type.
Form = URLEncodedBody[dict[str, str]]

HOME = "/sessions"
_FLASH_COOKIE = "workprint-said"
_HEADINGS = {401: "You are not signed in", 403: "You cannot open this", 404: "Nothing is here"}


def page(request: AppRequest, template: str, /, *, status: int = 200, **values: Any) -> Page:
    return html_response(request, render(template, **base_context(request) | values), status)


def base_context(request: AppRequest) -> dict[str, Any]:
    """The values that every template receives."""
    user: Principal | None = request.scope.get("user")
    if user and user.role == "candidate":
        user = None
    said = request.cookies.get(_FLASH_COOKIE)
    return {
        "user": user,
        "links": links_for(user),
        "admin_links": ADMIN_LINKS,
        "path": request.url.path,
        "here": _address(request) if request.method == "GET" else HOME,
        "names": names_for(request),
        "said": said and unquote(said),
        "problem": None,
    }


def html_response(request: AppRequest, html: str, status: int = 200) -> Page:
    cookies = (
        [Cookie(_FLASH_COOKIE, value="", max_age=0)]
        if _FLASH_COOKIE in request.cookies and is_navigation(request)
        else []
    )
    return Response(html, status_code=status, media_type=MediaType.HTML, cookies=cookies)


def is_navigation(request: AppRequest) -> bool:
    """Whether a browser is opening a page, as opposed to a script or program fetching data."""
    return "text/html" in request.headers.get("accept", "")


def names_for(request: AppRequest) -> names.Names:
    return names.Names(hidden=request.cookies.get(names.COOKIE) == "hidden")


def redirect(path: str, *cookies: Cookie, said: str | None = None) -> Page:
    """Redirects to `path`. `said` is a message shown once on the next page; it goes in a cookie, so no secrets."""
    if said:
        cookies = (*cookies, Cookie(_FLASH_COOKIE, value=quote(said), max_age=30, httponly=True))
    return Response("", status_code=303, headers={"Location": path}, media_type=MediaType.HTML, cookies=cookies)


def safe_next_path(asked: str | None) -> str:
    """Returns `asked` if it is a path on this site, and otherwise the home page, to prevent open redirects."""
    return asked if asked and re.fullmatch(r"/(?![/\\])[!-~]*", asked) else HOME


def page_routes(handlers: Sequence[ControllerRouterHandler]) -> Router:
    return Router("/", route_handlers=handlers, exception_handlers={Exception: refuse}, include_in_schema=False)


def refuse(asked: Request[Any, Any, Any], error: Exception) -> Response[Any]:
    """Handles an error in a page route: an error page or the login page for a browser, and JSON for a program."""
    request = cast("AppRequest", asked)
    if not is_navigation(request):
        return refuse_as_json(request, error)
    status, sentence, headers = explain(error, to_candidate=is_from_candidate(request))
    if status == 401:
        return redirect("/login?" + urlencode({"next": _address(request)}) if request.method == "GET" else "/login")
    if is_candidate_path(request.url.path):
        answer = page(request, "hiring/error.html", status=status, is_wrong_link=status == 404, sentence=sentence)
    else:
        heading = _HEADINGS.get(status, "That did not work")
        answer = page(request, "error.html", status=status, heading=heading, sentence=sentence)
    answer.headers.update(headers)
    return answer


def _address(request: AppRequest) -> str:
    query = request.scope["query_string"].decode("latin-1")
    return quote(request.url.path) + (f"?{query}" if query else "")
