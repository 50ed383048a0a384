"""The admin's page for adding, testing and removing webhooks, and for seeing whether messages were delivered."""

from litestar import get, post
from litestar.params import FromPath

from workprint.console.once import once
from workprint.console.pages import Form, Page, page, redirect
from workprint.contract.errors import WorkprintError
from workprint.contract.reading import read_fields
from workprint.hiring.webhooks import endpoints, outbox
from workprint.server.requests import AppRequest

HERE = "/admin/webhooks"


@get(HERE, sync_to_thread=True)
def webhooks(request: AppRequest) -> Page:
    return _webhooks(request)


@post(HERE)
@once
def add_webhook(request: AppRequest, data: Form) -> Page:
    try:
        created = endpoints.add_webhook(request.db, request.user, read_fields(data, endpoints.NewWebhook))
    except WorkprintError as error:
        return _webhooks(request, error.status, problem=str(error), url=data.get("url", ""))
    return _webhooks(request, created=created)


@post(HERE + "/{webhook_id:str}/test")
@once
def send_test(request: AppRequest, webhook_id: FromPath[str]) -> Page:
    outbox.send_test(request.db, request.user, webhook_id)
    return redirect(HERE, said="A test is on its way. Reload to see how it fared.")


@post(HERE + "/{webhook_id:str}/resend", sync_to_thread=True)
def resend(request: AppRequest, webhook_id: FromPath[str]) -> Page:
    outbox.resend_failed(request.db, request.user, webhook_id)
    return redirect(HERE, said="They are being sent again.")


@post(HERE + "/{webhook_id:str}/remove", sync_to_thread=True)
def remove_webhook(request: AppRequest, webhook_id: FromPath[str]) -> Page:
    endpoints.remove_webhook(request.db, request.user, webhook_id)
    return redirect(HERE, said="The webhook is removed.")


def _webhooks(request: AppRequest, status: int = 200, **values: object) -> Page:
    with request.db.read() as connection:
        found = [(each, outbox.recent_messages(connection, each.id)) for each in endpoints.list_webhooks(connection)]
    return page(
        request, "hiring/webhooks.html", status=status, webhooks=found, **{"created": None, "url": "", **values}
    )


ROUTES = [webhooks, add_webhook, send_test, resend, remove_webhook]
