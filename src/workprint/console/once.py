"""Makes a form act once, however often a double click, a reload or a retry sends it.

Put `{{ form_key() }}` in the form and `@once` on its handler. The key is new each time that the form is drawn, so the
same key with the same fields is a repeat, and gets the first answer.
"""

import asyncio
import functools
import hashlib
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import msgspec
from litestar import MediaType, Response, get
from litestar.datastructures import Cookie, UploadFile
from litestar.params import FromPath
from litestar.utils import ensure_async_callable
from msgspec import Struct

from workprint.accounts.principals import Access
from workprint.accounts.sent_forms import SentForm
from workprint.console.pages import Page, is_navigation, names_for, redirect
from workprint.console.rendering import FORM_KEY
from workprint.contract.errors import Conflict, NotFound, WorkprintError
from workprint.server.requests import COOKIE, AppRequest, sent_token

ANSWERS_PATH = "/sent/"
# How long a repeat waits for the first request's answer, and how often it looks.
MAX_WAIT_SECONDS = 60
POLL_SECONDS = 0.1


class SavedAnswer(Struct):
    status: int
    headers: dict[str, str]
    cookies: list[Cookie]
    html: str
    names_hidden: bool

    def as_page(self) -> Page:
        return Response(
            self.html, status_code=self.status, headers=self.headers, cookies=self.cookies, media_type=MediaType.HTML
        )


def once(handler: Callable[..., Page | Awaitable[Page]]) -> Callable[..., Awaitable[Page]]:
    """Decorates a form's handler. Put it under `@post`, without `sync_to_thread`: it runs sync handlers on a thread."""
    handle: Callable[..., Awaitable[Any]] = ensure_async_callable(handler)

    @functools.wraps(handler)
    async def handle_once(request: AppRequest, **arguments: Any) -> Page:
        act: Callable[[], Awaitable[Page]] = functools.partial(handle, request, **arguments)
        # A request without a form key comes from a program, which does not reload or double-click.
        if FORM_KEY not in await request.form():
            return await act()
        form = SentForm.with_content(request.db, _credential(request), await _content(request))
        give_up = time.monotonic() + MAX_WAIT_SECONDS
        while time.monotonic() < give_up:
            if await asyncio.to_thread(form.claim):
                return _deliver(request, form, await _handle_first(request, form, act))
            # NotFound means that the first request was refused and gave up its claim, so try to claim the form again.
            with suppress(NotFound):
                if saved := await asyncio.to_thread(_read_answer, form):
                    return _deliver(request, form, saved.as_page())
            await asyncio.sleep(POLL_SECONDS)
        raise Conflict("This form was already sent, and has no answer yet. Go back and see whether it took effect.")

    return handle_once


@get(ANSWERS_PATH + "{form_id:str}", access=Access.REVIEWER, sync_to_thread=True)
def saved_answer(request: AppRequest, form_id: FromPath[str]) -> Page:
    saved = _read_answer(SentForm(request.db, _credential(request), form_id))
    if saved is None:
        raise Conflict("This form has no answer yet. Reload in a moment.")
    if names_for(request).hidden and not saved.names_hidden:
        raise Conflict("This page was made while names were shown. Switch off Hide names to see it again.")
    return saved.as_page()


async def _handle_first(request: AppRequest, form: SentForm, act: Callable[[], Awaitable[Page]]) -> Page:
    """Runs the handler and saves its answer. A refusal releases the claim, so that the form can be sent again.

    After an unexpected error the claim is kept, since the handler may already have created something.
    """
    try:
        answer = await act()
    except WorkprintError:
        await asyncio.to_thread(form.release)
        raise
    status = answer.status_code or 200
    if status >= 400:
        await asyncio.to_thread(form.release)
    else:
        saved = SavedAnswer(status, answer.headers, answer.cookies, answer.content, names_for(request).hidden)
        await asyncio.to_thread(form.save_answer, msgspec.json.encode(saved))
    return answer


def _deliver(request: AppRequest, form: SentForm, answer: Page) -> Page:
    """Redirects a browser to the saved answer's own URL, so that reloading the page does not send the form again."""
    return redirect(ANSWERS_PATH + form.id) if answer.status_code == 200 and is_navigation(request) else answer


def _read_answer(form: SentForm) -> SavedAnswer | None:
    answer = form.read_answer()
    return None if answer is None else msgspec.json.decode(answer, type=SavedAnswer)


def _credential(request: AppRequest) -> str:
    return sent_token(request.headers) or request.cookies[COOKIE]


async def _content(request: AppRequest) -> bytes:
    """The form's content, for recognising a repeat. The raw body will not do: each upload has a random boundary."""
    fields = []
    for name, value in (await request.form()).multi_items():
        if isinstance(value, UploadFile):
            fields.append((name, hashlib.sha256(await value.read()).hexdigest()))
            await value.seek(0)
        else:
            fields.append((name, value))
    # Litestar lists the fields in an order that differs between processes.
    return msgspec.json.encode([request.url.path, sorted(fields)])


ROUTES = [saved_answer]
