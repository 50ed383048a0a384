"""The admin's pages for inviting one person or a list, and for renewing and withdrawing links."""

import asyncio
import base64
from collections.abc import Callable
from typing import Annotated

import msgspec
from litestar import get, post
from litestar.params import FromPath
from msgspec import Meta, Struct

from workprint.console.hiring.uploads import read_upload
from workprint.console.once import once
from workprint.console.pages import Form, Page, page, redirect
from workprint.contract.addresses import is_loopback
from workprint.contract.errors import WorkprintError
from workprint.contract.manifests import Identifier
from workprint.contract.reading import read_fields, read_json
from workprint.hiring.invitations import lifecycle, roster
from workprint.hiring.routes import server_url
from workprint.server.requests import MAX_BODY_BYTES, AppRequest
from workprint.tasks.library import list_tasks, newest_version

PAGE = 100
MAX_PREVIEW_ROWS = 500
# URL encoding can triple a list's size.
MAX_LIST_FORM_BYTES = 3 * roster.MAX_ROSTER_BYTES


class ListQuery(Struct):
    search: str = ""
    offset: Annotated[int, Meta(ge=0, le=2**31 - 1)] = 0


class InvitationForm(Struct):
    task: Identifier | None = None
    days: lifecycle.Days = lifecycle.DEFAULT_DAYS
    name: str = ""
    email: str = ""
    extra: str = ""


class ConfirmedList(Struct):
    invitees: lifecycle.Invitees


@get("/invitations", sync_to_thread=True)
def invitations(request: AppRequest) -> Page:
    return _invitations(request, read_fields(dict(request.query_params), InvitationForm))


@post("/invitations")
@once
def invite_one(request: AppRequest, data: Form) -> Page:
    typed = read_fields(data, InvitationForm)
    return _invite(request, typed, lambda minutes: [roster.new_invitee(typed.name, typed.email, typed.extra, minutes)])


@post("/invitations/preview", request_max_body_size=roster.MAX_ROSTER_BYTES + MAX_BODY_BYTES)
async def preview_list(request: AppRequest) -> Page:
    file, fields = await read_upload(request)
    return await asyncio.to_thread(_preview, request, read_fields(fields, InvitationForm), file)


@post("/invitations/list", request_max_body_size=MAX_LIST_FORM_BYTES)
@once
def invite_list(request: AppRequest, data: Form) -> Page:
    """Invites the people listed in the preview's form, so that exactly those who were shown are invited."""
    people = read_json(data.get("invitees", "").encode(), ConfirmedList, "The list").invitees
    return _invite(request, read_fields(data, InvitationForm), lambda _: people)


@post("/invitations/{invitation_id:str}/link")
@once
def renew_link(request: AppRequest, invitation_id: FromPath[str]) -> Page:
    link = lifecycle.renew(request.db, request.user, invitation_id, None, server_url(request))
    return _links(request, [link])


@post("/invitations/{invitation_id:str}/withdraw", sync_to_thread=True)
def withdraw_invitation(request: AppRequest, invitation_id: FromPath[str]) -> Page:
    lifecycle.withdraw(request.db, request.user, invitation_id)
    return redirect("/invitations", said="The invitation is withdrawn.")


def _preview(request: AppRequest, typed: InvitationForm, file: bytes) -> Page:
    try:
        with request.db.read() as connection:
            task = newest_version(connection, typed.task or "")
            found = roster.read_roster(file, task.terms.minutes)
            new, already_invited = lifecycle.split_already_invited(connection, task.id, found.invitees)
    except WorkprintError as error:
        return _invitations(request, typed, error.status, str(error))
    return page(
        request,
        "hiring/roster.html",
        task=task,
        days=typed.days,
        roster=found,
        new=new,
        new_json=msgspec.json.encode(ConfirmedList(new)).decode(),
        already_invited=already_invited,
        max_rows=MAX_PREVIEW_ROWS,
    )


def _invite(
    request: AppRequest, typed: InvitationForm, read_people: Callable[[int], list[lifecycle.InviteeDetails]]
) -> Page:
    """Invites the people that `read_people` returns. It receives the task's minutes, to work out extra time."""
    try:
        with request.db.read() as connection:
            task = newest_version(connection, typed.task or "")
        new = lifecycle.NewInvitations(task.id, read_people(task.terms.minutes), typed.days)
        return _links(request, lifecycle.invite(request.db, request.user, new, server_url(request)))
    except WorkprintError as error:
        return _invitations(request, typed, error.status, str(error))


def _links(request: AppRequest, links: list[lifecycle.InvitationLink]) -> Page:
    # The links are not stored, so the CSV download is embedded in the page. Its byte-order mark is for Excel.
    file = "data:text/csv;base64," + base64.b64encode(roster.links_csv(links).encode("utf-8-sig")).decode()
    local = is_loopback(server_url(request))
    return page(request, "hiring/links.html", made=len(links), shown=links[:PAGE], file=file, local=local)


def _invitations(request: AppRequest, typed: InvitationForm, status: int = 200, problem: str | None = None) -> Page:
    asked = read_fields(dict(request.query_params), ListQuery)
    with request.db.read() as connection:
        tasks = {each.id: each.terms.name for each in list_tasks(connection) if not each.archived}
        found = lifecycle.list_invitations(connection, search=asked.search, limit=PAGE + 1, offset=asked.offset)
    older = asked.offset + PAGE if len(found) > PAGE else None
    shown = {"tasks": tasks, "invitations": found[:PAGE], "older": older, "asked": asked, "typed": typed}
    return page(request, "hiring/invitations.html", status=status, problem=problem, **shown)


ROUTES = [invitations, invite_one, preview_list, invite_list, renew_link, withdraw_invitation]
