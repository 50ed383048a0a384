"""Inviting one person or a list, and looking after their links."""

import asyncio
import base64
from typing import Annotated

from litestar import get, post
from litestar.params import FromPath
from msgspec import Meta, Struct

from workprint.console.hiring.uploads import read_upload
from workprint.console.once import once
from workprint.console.pages import Form, Page, page, redirect
from workprint.contract.addresses import is_loopback
from workprint.contract.errors import WorkprintError
from workprint.contract.manifests import Identifier
from workprint.contract.reading import read_fields
from workprint.hiring.invitations import ledger, roster
from workprint.hiring.routes import server_url
from workprint.sessions.web import MAX_BODY_BYTES, Call
from workprint.tasks.library import list_tasks, newest_version

PAGE = 100


class Asked(Struct):
    search: str = ""
    offset: Annotated[int, Meta(ge=0, le=2**31 - 1)] = 0


class Typed(Struct):
    task: Identifier | None = None
    days: ledger.Days = ledger.DEFAULT_DAYS
    name: str = ""
    email: str = ""
    extra: str = ""


@get("/invitations", sync_to_thread=True)
def invitations(request: Call) -> Page:
    return _invitations(request, read_fields(dict(request.query_params), Typed))


@post("/invitations")
@once
def invite_one(request: Call, data: Form) -> Page:
    return _invite(request, read_fields(data, Typed), None)


@post("/invitations/list", request_max_body_size=roster.MAX_ROSTER_BYTES + MAX_BODY_BYTES)
@once
async def invite_list(request: Call) -> Page:
    listed, fields = await read_upload(request)
    return await asyncio.to_thread(_invite, request, read_fields(fields, Typed), listed)


@post("/invitations/{invitation_id:str}/link")
@once
def renew_link(request: Call, invitation_id: FromPath[str]) -> Page:
    link = ledger.renew(request.db, request.user, invitation_id, ledger.DEFAULT_DAYS, server_url(request))
    return _links(request, [link])


@post("/invitations/{invitation_id:str}/withdraw", sync_to_thread=True)
def withdraw_invitation(request: Call, invitation_id: FromPath[str]) -> Page:
    ledger.withdraw(request.db, request.user, invitation_id)
    return redirect("/invitations", said="The invitation is withdrawn.")


def _invite(request: Call, typed: Typed, listed: bytes | None) -> Page:
    try:
        with request.db.read() as connection:
            task = newest_version(connection, typed.task or "")
        if listed is None:
            people = [roster.new_invitee(typed.name, typed.email, typed.extra, task.terms.minutes)]
        else:
            people = roster.read_roster(listed, task.terms.minutes)
        new = ledger.NewInvitations(task.id, people, typed.days)
        return _links(request, ledger.invite(request.db, request.user, new, server_url(request)))
    except WorkprintError as error:
        return _invitations(request, typed, error.status, str(error))


def _links(request: Call, links: list[ledger.InvitationLink]) -> Page:
    # The links cannot be read again, so the file travels in the page. Its byte-order mark is for Excel.
    file = "data:text/csv;base64," + base64.b64encode(roster.links_csv(links).encode("utf-8-sig")).decode()
    local = is_loopback(server_url(request))
    return page(request, "hiring/links.html", made=len(links), shown=links[:PAGE], file=file, local=local)


def _invitations(request: Call, typed: Typed, status: int = 200, problem: str | None = None) -> Page:
    asked = read_fields(dict(request.query_params), Asked)
    with request.db.read() as connection:
        tasks = {each.id: each.terms.name for each in list_tasks(connection)}
        found = ledger.list_invitations(connection, search=asked.search, limit=PAGE + 1, offset=asked.offset)
    older = asked.offset + PAGE if len(found) > PAGE else None
    shown = {"tasks": tasks, "invitations": found[:PAGE], "older": older, "asked": asked, "typed": typed}
    return page(request, "hiring/invitations.html", status=status, problem=problem, **shown)


ROUTES = [invitations, invite_one, invite_list, renew_link, withdraw_invitation]
