"""Keeps secrets, backup copies and tools' files in a task's folder from reaching candidates."""

from pathlib import PurePosixPath

import msgspec
from pathspec import GitIgnoreSpec

from workprint.contract.tasks import Task
from workprint.privacy.files import is_secret_file, is_unrecorded

# Edits to these are not recorded, but a task may need them, such as a log to parse or a lock file to install from.
_TASK_MATERIAL = GitIgnoreSpec.from_lines(
    ["*.log", "*.lock", "package-lock.json", "pnpm-lock.yaml", "go.sum", "*.min.js", "*.ipynb"]
)


def is_leftover(path: str) -> bool:
    """Goes by the rules for what no workplace records. `path` is relative to starter/ or solution/."""
    folder, _, name = path.rpartition("/")
    if is_secret_file(path) or (folder and is_unrecorded(f"{folder}/")):
        return True
    return is_unrecorded(path) and not _TASK_MATERIAL.match_file(name.lower())


def without_leftovers(task: Task) -> Task:
    """Moves them from the starter to `left_out`. Stored tasks pass through here too, as they may predate a rule."""
    found = {path for path in task.starter if is_leftover(path) or _is_copy_of_solution(path, task)}
    return msgspec.structs.replace(
        task,
        starter={path: text for path, text in task.starter.items() if path not in found},
        left_out=sorted({*task.left_out, *(f"starter/{path}" for path in found)}),
    )


def describe_left_out(task: Task) -> str:
    return f"Left out, as secrets, backup copies or tools' files: {', '.join(task.left_out)}."


def _is_copy_of_solution(path: str, task: Task) -> bool:
    """Such as `main copy.py` or `main_solved.py`, with the same text as the solution's main.py."""
    name, text = PurePosixPath(path).name, task.starter[path].strip()
    return bool(text) and any(
        text == solved_text.strip() != task.starter.get(solved_path, text).strip()
        and PurePosixPath(solved_path).stem in name
        for solved_path, solved_text in task.solution.items()
    )
