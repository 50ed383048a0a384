"""The page that follows a task while it is being added."""

from litestar import get
from litestar.params import FromPath

from workprint.console.pages import Page, page
from workprint.server.requests import AppRequest
from workprint.store.schema import now
from workprint.tasks.additions import get_addition


@get("/tasks/additions/{addition_id:str}", sync_to_thread=True)
def task_addition(request: AppRequest, addition_id: FromPath[str]) -> Page:
    with request.db.read() as connection:
        addition = get_addition(connection, addition_id)
    minutes, seconds = divmod(int((now() - addition.started_at).total_seconds()), 60)
    return page(request, "hiring/task_addition.html", addition=addition, minutes=minutes, seconds=seconds)


ROUTES = [task_addition]
