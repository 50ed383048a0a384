"""Makes a task from two commits: the starter is the first, and the solution and hidden tests come from the second."""

import hashlib
import json
import re
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from msgspec import Struct, structs
from pathspec import GitIgnoreSpec

from workprint.contract.errors import BadInput, Conflict
from workprint.contract.files import File
from workprint.contract.tasks import Task
from workprint.filetree import escaping_links, write_tree
from workprint.languages.registry import language_of
from workprint.tasks.files import MAX_BYTES, MAX_FILES, is_skipped, name_problem, too_large_error
from workprint.tasks.git_repository import TreeEntry, open_repository
from workprint.tasks.reading import read_task, task_languages

DEFAULT_MINUTES = 60
# A real project's suite runs as one program, so it gets the most that a task may ask for.
TEST_SECONDS = 30
MAX_NAMED_PATHS = 10

# Tests and their data, by each language's conventions.
_TESTS = GitIgnoreSpec.from_lines(
    [
        *("test/", "tests/", "spec/", "specs/", "testdata/", "__tests__/", "__snapshots__/", "__fixtures__/"),
        *("test.*", "tests.*", "test_*", "test-*", "*_test.*", "*_tests.*", "*-test.*", "*_unittest.*"),
        *("*.test.*", "*.spec.*", "*Test.java", "*Tests.java", "conftest.py"),
    ]
)


class GitTaskOptions(Struct, kw_only=True):
    project: str
    starter: str
    solution: str
    test_command: str
    packages: list[str] = []
    setup: str = ""
    # Empty asks for a draft.
    statement: str = ""


class GitTask(Struct):
    """`files` are those of a task's folder. `left_out` names what a task cannot hold."""

    files: dict[str, File]
    left_out: list[str]


def project_name(file_name: str) -> str:
    return re.sub(r"\.(bundle|zip|git)$", "", file_name) or "the project"


def task_from_git(source: Path, options: GitTaskOptions) -> GitTask:
    with open_repository(source) as repository:
        commits = repository.resolve(options.starter), repository.resolve(options.solution)
        (before, unusable), (after, _) = (_usable_entries(repository.list_files(commit)) for commit in commits)
        changed = {path: entry for path, entry in after.items() if before.get(path) != entry}
        tests = {path: entry for path, entry in changed.items() if _TESTS.match_file(path)}
        entries = [*before.values(), *changed.values(), *tests.values()]
        if len(entries) > MAX_FILES - 2 or sum(entry.size for entry in entries) > MAX_BYTES:
            raise too_large_error()
        contents = repository.read_objects(entries)

    def read(entries: Mapping[str, TreeEntry]) -> dict[str, File]:
        return {path: File(contents[entry.object_id], entry.mode or "file") for path, entry in entries.items()}

    outside = {*escaping_links(read(before)), *escaping_links(read(after))}
    deleted = sorted(before.keys() - after.keys() - outside)
    if not deleted and not changed.keys() - tests.keys():
        raise BadInput(f"{options.solution!r} changes no code of {options.starter!r}, so there is nothing to solve.")
    # The solution has the changed tests too, as it may not pass the starter's version of them.
    folders = {"starter": read(before), "solution": read(changed), "hidden": read(tests)}
    files = {f"{name}/{path}": file for name in folders for path, file in folders[name].items() if path not in outside}
    language = _main_language(changed) or _main_language(before) or "python"
    files["task.toml"] = File(_task_toml(options, commits, language, deleted).encode())
    statement = options.statement.strip() or _draft_statement(options, tests.keys() & before.keys())
    files["statement.md"] = File(f"{statement}\n".encode())

    return GitTask(files, sorted({*unusable, *outside}))


def read_task_from_git(source: Path, options: GitTaskOptions) -> Task:
    made = task_from_git(source, options)
    task = read_task(made.files)
    return structs.replace(task, left_out=[*task.left_out, *(f"starter/{_printable(path)}" for path in made.left_out)])


def write_task_from_git(source: Path, options: GitTaskOptions, output: Path) -> list[str]:
    """Writes the whole folder or nothing. Gives the notes for its author."""
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise Conflict(f"{output} already exists and is not an empty folder. Choose a new folder.")
    made = task_from_git(source, options)
    task = read_task(made.files)
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent, prefix="workprint-unfinished-") as scratch:
        write_tree(Path(scratch, "task"), made.files)
        output.mkdir(exist_ok=True)
        for part in Path(scratch, "task").iterdir():
            part.rename(output / part.name)
    notes = [] if task.hidden_files else ["The solution changes no test file, so the task has no hidden tests."]
    if made.left_out:
        notes.append(f"Left out, as submodules, links that lead outside, or unusable names: {_listed(made.left_out)}.")
    return notes


def _usable_entries(entries: Mapping[str, TreeEntry]) -> tuple[dict[str, TreeEntry], list[str]]:
    """Those that a task can hold, and the paths of those that it cannot."""
    usable: dict[str, TreeEntry] = {}
    unusable: list[str] = []
    lower_case_paths: set[str] = set()
    for path, entry in entries.items():
        if is_skipped(path):
            continue
        if entry.mode is None or name_problem(f"solution/{path}", lower_case_paths):
            unusable.append(path)
        else:
            usable[path] = entry
            lower_case_paths.add(f"solution/{path}".casefold())
    return usable, unusable


def _main_language(paths: Iterable[str]) -> str | None:
    allowed = task_languages()
    counts = Counter(language.name for path in paths if (language := language_of(path)) and language.name in allowed)
    return max(counts, key=counts.__getitem__, default=None)


def _task_toml(options: GitTaskOptions, commits: tuple[str, str], language: str, deleted: list[str]) -> str:
    # Candidates can see the id, so it holds no commit's id, which would lead them to the fix.
    suffix = hashlib.sha256("".join(commits).encode()).hexdigest()[:6]
    slug = re.sub(r"[^a-z0-9]+", "-", options.project.lower())[:40].strip("-") or "task"
    fields = {
        "id": f"{slug}-{suffix}",
        "name": f"Fix a fault in {options.project[:100]} ({suffix})",
        "language": language,
        "minutes": DEFAULT_MINUTES,
        "packages": options.packages,
        "setup": options.setup,
        "test_command": options.test_command,
        "test_seconds": TEST_SECONDS,
        "exact_files": True,
        "solution_deletes": deleted,
    }
    # TOML writes these strings, numbers and lists as JSON does.
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items() if value]
    return f"# The starter is commit {commits[0]}, and the solution {commits[1]}.\n" + "".join(lines)


def _draft_statement(options: GitTaskOptions, existing_tests: Collection[str]) -> str:
    """Uses nothing of the commit's message, its changes or the new tests, since any of them may describe the fix."""
    area = _listed([f"`{path}`" for path in sorted(existing_tests)])
    where = f" It is in the behaviour that is tested by {area}." if area else ""
    return (
        f"This is the source of {options.project}, and it has a fault.{where}\n\n"
        "Find the cause and fix it, without changing what already works. Add a test that fails without your fix.\n\n"
        f"Run the tests with:\n\n    {options.test_command}"
    )


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - MAX_NAMED_PATHS:,} more" if len(names) > MAX_NAMED_PATHS else ""
    return ", ".join(map(_printable, names[:MAX_NAMED_PATHS])) + more


def _printable(path: str) -> str:
    return path if path.isprintable() else ascii(path)
