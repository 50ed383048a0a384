"""The admin's pages for listing, adding and viewing tasks."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping

import msgspec
from litestar import get, post
from litestar.params import FromPath, FromQuery

from workprint.console.hiring.uploads import saved_upload
from workprint.console.pages import Form, Page, page, redirect
from workprint.contract.errors import NotFound, WorkprintError
from workprint.contract.files import Content, Files
from workprint.contract.tasks import HiddenTest, Task
from workprint.filetree import as_file, text_of
from workprint.hiring.invitations.lifecycle import invite_author, list_trials
from workprint.sandbox.environments import needs_environment
from workprint.sandbox.isolation import sandbox_problem
from workprint.server.requests import MAX_BODY_BYTES, AppRequest
from workprint.tasks import library
from workprint.tasks.additions import list_additions, start_addition
from workprint.tasks.files import MAX_BYTES, read_zip
from workprint.tasks.from_git import GitTaskOptions, project_name, read_task_from_git
from workprint.tasks.git_repository import MAX_REPOSITORY_BYTES
from workprint.tasks.reading import read_task, shipped_names, shipped_task

MAX_LISTED_FILES = 50
MAX_PREVIEW_CHARS = 20_000


@get("/tasks", sync_to_thread=True)
def tasks(request: AppRequest) -> Page:
    return _tasks(request)


@post("/tasks", request_max_body_size=MAX_BYTES + MAX_BODY_BYTES)
async def upload_task(request: AppRequest) -> Page:
    async with saved_upload(request) as (path, _, _):
        return await asyncio.to_thread(_add, request, lambda: read_task(read_zip(path)))


@post("/tasks/from-git", request_max_body_size=MAX_REPOSITORY_BYTES + MAX_BODY_BYTES)
async def add_task_from_git(request: AppRequest) -> Page:
    async with saved_upload(request) as (path, file_name, typed):
        field = defaultdict(str, {name: value.replace("\r\n", "\n").strip() for name, value in typed.items()})
        options = GitTaskOptions(
            project=project_name(file_name),
            starter=field["starter"],
            solution=field["solution"],
            test_command=field["test_command"],
            packages=field["packages"].split(),
            setup=field["setup"],
            statement=field["statement"],
        )
        return await asyncio.to_thread(_add, request, lambda: read_task_from_git(path, options), typed)


@post("/tasks/{task_id:str}/archived", sync_to_thread=True)
def archive_task(request: AppRequest, task_id: FromPath[str], data: Form) -> Page:
    archived = data.get("archived") == "true"
    library.set_archived(request.db, request.user, task_id, archived)
    return redirect(f"/tasks/{task_id}", said="The task is archived." if archived else "The task is in use again.")


@post("/tasks/{task_id:str}/trials", sync_to_thread=True)
def try_task(request: AppRequest, task_id: FromPath[str]) -> Page:
    # The page's security policy lets a form lead only to its own origin, and every port serves invitations.
    return redirect(invite_author(request.db, request.user, task_id, server_url="").link)


@post("/tasks/shipped", sync_to_thread=True)
def add_shipped_task(request: AppRequest, data: Form) -> Page:
    return _add(request, lambda: shipped_task(data.get("name", "")))


@get("/tasks/{task_id:str}", sync_to_thread=True)
def task(
    request: AppRequest, task_id: FromPath[str], version: FromQuery[int | None] = None, search: FromQuery[str] = ""
) -> Page:
    with request.db.read() as connection:
        versions = library.list_versions(connection, task_id)
        if (shown := next((each for each in versions if version in (None, each.version)), None)) is None:
            raise NotFound(f"Task {task_id!r} has no version {version}.")
        found = library.get_task(connection, task_id, shown.version)
        trials = list_trials(connection, task_id)
    folders = {"Starter": found.starter, "Solution": found.solution, "Hidden test files": found.hidden_files}
    return page(
        request,
        "hiring/task.html",
        task=found,
        shown=shown,
        versions=versions,
        trials=trials,
        search=search,
        has_many_files=any(len(files) > MAX_LISTED_FILES for files in folders.values()),
        folders={heading: _preview_files(files, search) for heading, files in folders.items() if files},
        hidden=[(test.name, _in_words(test)) for test in found.hidden],
    )


def _preview_files(files: Files, search: str) -> tuple[list[tuple[str, str]], int]:
    """The first files whose paths hold `search`, each with its text, and how many more there are."""
    paths = [path for path in files if search.casefold() in path.casefold()]
    return [(path, _preview(files[path])) for path in paths[:MAX_LISTED_FILES]], max(len(paths) - MAX_LISTED_FILES, 0)


def _preview(content: Content) -> str:
    if (text := text_of(content)) is not None:
        return text if len(text) <= MAX_PREVIEW_CHARS else f"{text[:MAX_PREVIEW_CHARS]}\n[The rest is not shown]"
    file = as_file(content)
    return f"[A link to {file.data.decode(errors='replace')}]" if file.mode == "link" else "[Not text]"


def _in_words(test: HiddenTest) -> str:
    if test.code:
        return f"{test.code.strip()}\n\nExpected: {test.expect_json or msgspec.json.encode(test.expect).decode()}"
    return f"$ {test.command}\n{test.input}\nExpected:\n{test.output}"


def _add(request: AppRequest, read: Callable[[], Task], typed: Mapping[str, str] | None = None) -> Page:
    try:
        task = read()
        if needs_environment(task) or task.has_hidden_suite:
            return redirect(f"/tasks/additions/{start_addition(request.installation, request.user, task)}")
        added = library.add_task(request.installation, request.user, task)
    except WorkprintError as error:
        return _tasks(request, error.status, str(error), typed)
    # The task's own page names the files that were left out.
    destination = f"/tasks/{added.id}" if task.left_out or typed else "/tasks"
    return redirect(destination, said=f"{added.terms.name} is at version {added.version}.")


def _tasks(
    request: AppRequest, status: int = 200, problem: str | None = None, typed: Mapping[str, str] | None = None
) -> Page:
    with request.db.read() as connection:
        added = library.list_tasks(connection)
        additions = list_additions(connection)
    return page(
        request,
        "hiring/tasks.html",
        status=status,
        problem=problem,
        typed=typed or {},
        tasks=[each for each in added if not each.archived],
        archived=[each for each in added if each.archived],
        additions=additions,
        shipped=[shipped_task(name).terms for name in shipped_names() if name not in {each.id for each in added}],
        sandbox_problem=sandbox_problem(request.installation.settings),
    )


ROUTES = [tasks, upload_task, add_task_from_git, archive_task, try_task, add_shipped_task, task]
