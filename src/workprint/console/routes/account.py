"""The page on which users change their own password and manage their API tokens."""

from datetime import timedelta
from typing import Annotated, Any

from litestar import get, post
from litestar.params import FromPath
from msgspec import Meta, Struct

from workprint.accounts import tokens, users
from workprint.accounts.passwords import sign_in
from workprint.accounts.principals import Access
from workprint.console.once import once
from workprint.console.pages import Form, Page, page, redirect
from workprint.contract.errors import BadInput, NotSignedIn
from workprint.contract.manifests import Label
from workprint.contract.reading import read_fields
from workprint.server.requests import AppRequest


class NewToken(Struct):
    label: Label
    days: Annotated[int, Meta(ge=1, le=3650)] | None = None


@get("/account", access=Access.REVIEWER, sync_to_thread=True)
def account(request: AppRequest) -> Page:
    return _account(request)


@post("/account/password", access=Access.REVIEWER, sync_to_thread=True)
def change_password(request: AppRequest, data: Form) -> Page:
    name, password = request.user.name, data.get("password", "")
    try:
        if password != data.get("again", ""):
            raise BadInput("The two new passwords differ. Type them again.")
        # A browser left signed in must not be enough to take the account over.
        if users.has_password(request.db, name):
            checked = sign_in(request.db, name, data.get("current", ""), request.client.host if request.client else "")
            tokens.sign_out(request.db, checked)
        users.set_password(request.db, request.user, name, password)
    except NotSignedIn:
        return _account(request, status=400, problem="That is not your current password.")
    except BadInput as error:
        return _account(request, status=400, problem=str(error))
    with request.db.write() as connection:
        cookie = request.login_cookie(tokens.issue_cookie(connection, name))
    return redirect("/account", cookie, said="Your password is changed, and your other browsers are signed out.")


@post("/account/tokens", access=Access.REVIEWER)
@once
def issue_token(request: AppRequest, data: Form) -> Page:
    new = read_fields(data, NewToken)
    life = timedelta(days=new.days) if new.days else None
    return _account(request, new_token=tokens.issue_api_token(request.db, request.user, new.label, life))


@post("/account/tokens/{token_id:str}/revoke", access=Access.REVIEWER, sync_to_thread=True)
def revoke_token(request: AppRequest, token_id: FromPath[str]) -> Page:
    tokens.revoke_api_token(request.db, request.user, token_id)
    return redirect("/account", said="The token is revoked.")


def _account(request: AppRequest, new_token: str | None = None, **values: Any) -> Page:
    return page(
        request,
        "account/page.html",
        tokens=tokens.list_api_tokens(request.db, request.user),
        new_token=new_token,
        has_password=users.has_password(request.db, request.user.name),
        shortest=users.PASSWORD_LENGTHS[0],
        **values,
    )


ROUTES = [account, change_password, issue_token, revoke_token]
