"""The admin's pages for listing, adding and viewing tasks."""

import asyncio
from collections.abc import Callable

import msgspec
from litestar import get, post
from litestar.params import FromPath, FromQuery

from workprint.console.hiring.uploads import read_upload
from workprint.console.pages import Form, Page, page, redirect
from workprint.contract.errors import NotFound, WorkprintError
from workprint.contract.tasks import HiddenTest, Task
from workprint.sandbox.environments import needs_environment
from workprint.sandbox.isolation import sandbox_problem
from workprint.server.requests import MAX_BODY_BYTES, AppRequest
from workprint.tasks import library
from workprint.tasks.additions import list_additions, start_addition
from workprint.tasks.files import MAX_BYTES, read_zip
from workprint.tasks.reading import read_task, shipped_names, shipped_task


@get("/tasks", sync_to_thread=True)
def tasks(request: AppRequest) -> Page:
    return _tasks(request)


@post("/tasks", request_max_body_size=MAX_BYTES + MAX_BODY_BYTES)
async def upload_task(request: AppRequest) -> Page:
    data, _ = await read_upload(request)
    return await asyncio.to_thread(_add, request, lambda: read_task(read_zip(data)))


@post("/tasks/shipped", sync_to_thread=True)
def add_shipped_task(request: AppRequest, data: Form) -> Page:
    return _add(request, lambda: shipped_task(data.get("name", "")))


@get("/tasks/{task_id:str}", sync_to_thread=True)
def task(request: AppRequest, task_id: FromPath[str], version: FromQuery[int | None] = None) -> Page:
    with request.db.read() as connection:
        versions = library.list_versions(connection, task_id)
        if (shown := next((each for each in versions if version in (None, each.version)), None)) is None:
            raise NotFound(f"Task {task_id!r} has no version {version}.")
        found = library.get_task(connection, task_id, shown.version)
    hidden = [(test.name, _in_words(test)) for test in found.hidden]
    return page(request, "hiring/task.html", task=found, shown=shown, versions=versions, hidden=hidden)


def _in_words(test: HiddenTest) -> str:
    if test.code:
        return f"{test.code.strip()}\n\nExpected: {test.expect_json or msgspec.json.encode(test.expect).decode()}"
    return f"$ {test.command}\n{test.input}\nExpected:\n{test.output}"


def _add(request: AppRequest, read: Callable[[], Task]) -> Page:
    try:
        task = read()
        if needs_environment(task):
            return redirect(f"/tasks/additions/{start_addition(request.installation, request.user, task)}")
        added = library.add_task(request.installation, request.user, task)
    except WorkprintError as error:
        return _tasks(request, error.status, str(error))
    # The task's own page names the files that were left out.
    destination = f"/tasks/{added.id}" if task.left_out else "/tasks"
    return redirect(destination, said=f"{added.terms.name} is at version {added.version}.")


def _tasks(request: AppRequest, status: int = 200, problem: str | None = None) -> Page:
    with request.db.read() as connection:
        added = library.list_tasks(connection)
        additions = list_additions(connection)
    return page(
        request,
        "hiring/tasks.html",
        status=status,
        problem=problem,
        tasks=added,
        additions=additions,
        shipped=[shipped_task(name).terms for name in shipped_names() if name not in {each.id for each in added}],
        sandbox_problem=sandbox_problem(request.installation.settings),
    )


ROUTES = [tasks, upload_task, add_shipped_task, task]
