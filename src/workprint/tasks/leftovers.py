"""Keeps secrets, backup copies and tools' files in a task's folder from reaching candidates."""

from pathlib import PurePosixPath

import msgspec
from pathspec import GitIgnoreSpec

from workprint.contract.files import Content
from workprint.contract.tasks import Task
from workprint.filetree import text_of, tree_sha256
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
    return _without(task, {path for path in task.starter if is_leftover(path)} | _copies_of_solution(task))


def without_solution_copies(task: Task) -> Task:
    return _without(task, _copies_of_solution(task))


def _without(task: Task, found: set[str]) -> Task:
    if not found:
        return task
    starter = {path: content for path, content in task.starter.items() if path not in found}
    left_out = sorted({*task.left_out, *(f"starter/{path}" for path in found)})
    return msgspec.structs.replace(task, starter=starter, starter_sha256=tree_sha256(starter), left_out=left_out)


def describe_left_out(task: Task) -> str:
    return f"Left out, as secrets, backup copies or tools' files: {', '.join(task.left_out)}."


def _copies_of_solution(task: Task) -> set[str]:
    """Such as `main copy.py` or `main_solved.py`, with the same text as the solution's main.py."""
    copies = set()
    for solved_path in task.solution.keys() & task.starter.keys():
        solved, stem = _stripped(task.solution[solved_path]), PurePosixPath(solved_path).stem
        if solved and solved != _stripped(task.starter[solved_path]):
            named_alike = (path for path in task.starter if stem in path.rpartition("/")[2])
            copies |= {path for path in named_alike if _stripped(task.starter[path]) == solved}
    return copies


def _stripped(content: Content) -> str:
    return (text_of(content) or "").strip()
