"""The admin's pages for accounts and the audit log."""

from typing import Annotated, Any

from litestar import get, post
from litestar.params import FromQuery, QueryParameter
from msgspec import Struct

from workprint.accounts import users
from workprint.accounts.audit import audit_entries
from workprint.accounts.principals import OWNER, UserRole
from workprint.console.once import once
from workprint.console.pages import Form, Page, page, redirect
from workprint.contract.errors import BadInput, Conflict
from workprint.contract.reading import read_fields
from workprint.server.requests import AppRequest

AUDIT_PAGE = 100


class UserForm(Struct):
    name: str = ""
    role: UserRole = "reviewer"
    password: str = ""
    disabled: bool = False


@get("/admin/users", sync_to_thread=True)
def user_list(request: AppRequest) -> Page:
    return _users(request, UserForm())


@post("/admin/users")
@once
def add_user(request: AppRequest, data: Form) -> Page:
    form = read_fields(data, UserForm)
    try:
        name = users.add_user(request.db, request.user, form.name, form.role, form.password)
    except (BadInput, Conflict) as error:
        return _users(request, form, status=error.status, problem=str(error))
    return redirect("/admin/users", said=f"{name} can now sign in.")


@post("/admin/users/password", sync_to_thread=True)
def reset_password(request: AppRequest, data: Form) -> Page:
    form = read_fields(data, UserForm)
    if users.normal_name(form.name) == request.user.name:
        raise Conflict("Change your own password under Password and tokens, in the account menu.")
    users.set_password(request.db, request.user, form.name, form.password)
    return redirect("/admin/users", said="The password is set.")


@post("/admin/users/disabled", sync_to_thread=True)
def set_disabled(request: AppRequest, data: Form) -> Page:
    form = read_fields(data, UserForm)
    users.set_disabled(request.db, request.user, form.name, form.disabled)
    return redirect("/admin/users", said=f"The account is {'disabled' if form.disabled else 'enabled'}.")


@get("/admin/audit", sync_to_thread=True)
def audit_log(
    request: AppRequest, subject: FromQuery[str] = "", before: Annotated[int, QueryParameter(ge=0, le=2**53)] = 0
) -> Page:
    entries = audit_entries(request.db, subject=subject.strip(), before=before, limit=AUDIT_PAGE + 1)
    more = len(entries) > AUDIT_PAGE
    return page(request, "admin/audit.html", entries=entries[:AUDIT_PAGE], more=more, subject=subject)


def _users(request: AppRequest, form: UserForm, **values: Any) -> Page:
    limits: dict[str, Any] = {"shortest": users.PASSWORD_LENGTHS[0], "owner": OWNER.name}
    return page(request, "admin/users.html", users=users.list_users(request.db), form=form, **limits, **values)


ROUTES = [user_list, add_user, reset_password, set_disabled, audit_log]
