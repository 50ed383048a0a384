"""Gets a language's practice run ready, so that no candidate waits for a download."""

from collections.abc import Callable

from msgspec import structs

from workprint.contract.errors import BadInput, ServerFault
from workprint.contract.settings import Settings
from workprint.contract.tasks import Task
from workprint.sandbox.environments import prepare_environment
from workprint.tasks.reading import practice_task


def prepare_practice(settings: Settings, task: Task, progress: Callable[[str], None]) -> Task:
    """Builds the environment of the practice run in the task's language. If it cannot, the task gains a note.

    The task itself may need no download, so a server that cannot reach the registries must still be able to add it.
    """
    practice = practice_task(task.terms.language)
    try:
        prepare_environment(settings, practice, lambda step: progress(f"For the practice run: {step}"))
    except (BadInput, ServerFault) as error:
        note = f"The practice run could not be built. The server tries again once someone is invited. {error}"
        return structs.replace(task, notes=[*task.notes, note])
    return task
