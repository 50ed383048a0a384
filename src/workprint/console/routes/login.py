"""Signing in and out, and the front page of each port."""

import re

from litestar import get, post
from litestar.datastructures import Cookie
from litestar.params import FromPath

from workprint.accounts.passwords import sign_in
from workprint.accounts.principals import Access
from workprint.accounts.tokens import redeem_login_link, sign_out
from workprint.console import names
from workprint.console.pages import HOME, Form, Page, page, redirect, safe_next_path
from workprint.contract.errors import NotSignedIn, TooFast
from workprint.server.requests import COOKIE, AppRequest

_YEAR = 365 * 24 * 3600


@get("/", access=Access.REVIEWER)
async def front_page(request: AppRequest) -> Page:
    ports, server = request.node.addresses.ports, request.scope["server"]
    on_admin_port = server and server[1] == ports.admin != ports.reviewer
    return redirect("/admin" if on_admin_port and request.user.role == "admin" else HOME)


@get("/login", access=Access.OPEN, sync_to_thread=True)
def login_page(request: AppRequest) -> Page:
    return page(request, "account/login.html", next=safe_next_path(request.query_params.get("next")), name="")


@post("/login", access=Access.OPEN, sync_to_thread=True)
def login(request: AppRequest, data: Form) -> Page:
    name, going_to = data.get("name", ""), safe_next_path(data.get("next"))
    try:
        token = sign_in(request.db, name, data.get("password", ""), request.client.host if request.client else "")
    except (NotSignedIn, TooFast) as error:
        return page(request, "account/login.html", status=error.status, problem=str(error), next=going_to, name=name)
    return redirect(going_to, request.login_cookie(token))


@get("/login/{code:str}", access=Access.OPEN, sync_to_thread=True)
def login_by_link(request: AppRequest, code: FromPath[str]) -> Page:
    going_to = safe_next_path(request.query_params.get("next"))
    try:
        token = redeem_login_link(request.db, code)
    except NotSignedIn as error:
        return page(request, "account/login.html", status=error.status, problem=str(error), next=going_to, name="")
    return redirect(going_to, request.login_cookie(token))


@post("/logout", access=Access.REVIEWER, sync_to_thread=True)
def logout(request: AppRequest) -> Page:
    sign_out(request.db, request.cookies.get(COOKIE, ""))
    return redirect("/login", Cookie(COOKIE, value="", max_age=0), said="You are signed out.")


@post("/names", access=Access.REVIEWER)
async def switch_names(data: Form) -> Page:
    choice = "hidden" if data.get("names") == "hidden" else "shown"
    # A search is likely to be for a name, which would stay on show in its box.
    going_to = re.sub(r"(?<=[?&])search=[^&]*&?", "", safe_next_path(data.get("next")))
    return redirect(going_to, Cookie(names.COOKIE, value=choice, max_age=_YEAR, httponly=True))


ROUTES = [front_page, login_page, login, login_by_link, logout, switch_names]
