"""The routes for the review queue, as a page and as a CSV download."""

from functools import partial
from urllib.parse import urlencode

import msgspec
from litestar import Response, get

from workprint.accounts.principals import Access
from workprint.console.pages import Page, names_for, page
from workprint.console.routes.session import MAX_COMPARED
from workprint.contract.reading import read_fields
from workprint.hiring.review.queue import QueueQuery, queue_page
from workprint.hiring.review.spreadsheet import results_csv
from workprint.server.requests import AppRequest


@get("/sessions", access=Access.REVIEWER, sync_to_thread=True)
def queue(request: AppRequest) -> Page:
    query = read_fields(dict(request.query_params), QueueQuery)
    with request.db.read() as connection:
        found = queue_page(connection, request.user, query)
    return page(
        request,
        "queue.html",
        query=query,
        queue=found,
        changed=partial(_changed, query),
        max_compared=MAX_COMPARED,
        mask_remark=names_for(request).remark_mask(request.db),
    )


@get("/sessions.csv", access=Access.REVIEWER)
async def spreadsheet(request: AppRequest) -> Response[bytes]:
    query = read_fields({"view": "all", **request.query_params}, QueueQuery)
    content = await request.node.workers.run(results_csv, request.user, query, names_for(request))
    headers = {"Content-Disposition": 'attachment; filename="workprint-results.csv"'}
    return Response(content, media_type="text/csv", headers=headers)


def _changed(query: QueueQuery, **changes: object) -> str:
    """The query string for the current filters with `changes` applied, starting again from the first page."""
    return "?" + urlencode(msgspec.to_builtins(msgspec.structs.replace(query, page=1)) | changes)


ROUTES = [queue, spreadsheet]
