"""Puts a task's own tests and runner configuration back over the work, before its tests are run."""

import functools
import json
import re
from collections.abc import Iterable

from pathspec import GitIgnoreSpec

from workprint.contract.files import Content, Files
from workprint.contract.tasks import Task
from workprint.filetree import overlay, text_of
from workprint.languages.reports import RUNNERS
from workprint.tasks.reading import solved_files

_TEST_FILES = GitIgnoreSpec.from_lines(pattern for runner in RUNNERS for pattern in runner.test_files)
_CONFIG_FILES = GitIgnoreSpec.from_lines(pattern for runner in RUNNERS for pattern in runner.config_files)
_BUILD_FILES = GitIgnoreSpec.from_lines(pattern for runner in RUNNERS for pattern in runner.build_files)
_TEST_FOLDERS = GitIgnoreSpec.from_lines(["test/", "tests/", "__tests__/", "/spec/", "testdata/"])
_PATH = re.compile(r"[\w./-]+")
# A script that a command starts, as in `sh run.sh` or `python3 -u check.py`, and not a file that it is only given.
_STARTED_SCRIPT = re.compile(r"(?:\b(?:sh|bash|python3?|node|tsx)(?: +-\S+)* +|(?<![\w./])\./)([\w./-]+)")
_PRELOADED_FILE = re.compile(r"(?:setupFiles\w*|globalSetup)\W*[:=]\s*(\[[^\]]*\]|\S+)")


def with_task_tests(task: Task, work: Files, command: str, *, hidden: bool) -> dict[str, Content]:
    """The work with the task's tests and configuration in place of its own. `hidden` adds those in hidden/."""
    solved = solved_files(task)
    scripts = _named_scripts(solved, command)
    changed_by_solution = {path for path, content in task.solution.items() if content != task.starter.get(path)}

    def belongs_to_task(path: str) -> bool:
        if _is_test_or_config(path):
            return True
        # What the solution had to change, a candidate must be free to change too.
        return path not in changed_by_solution and (path in scripts or _is_test_support(path))

    source = solved if hidden else task.starter
    differing = (path for path in work.keys() | source.keys() if work.get(path) != source.get(path))
    restored = overlay(work, {path: source.get(path) for path in differing if belongs_to_task(path)})
    return overlay(restored, task.hidden_files) if hidden else restored


def as_candidate_solves(task: Task) -> dict[str, Content]:
    """The solution without its own changes to tests, which no candidate would have."""
    tests = (path for path in task.solution if path in task.hidden_files or _TEST_FILES.match_file(path))
    return overlay(solved_files(task), {path: task.starter.get(path) for path in tests})


def replaced_configuration(work: Files, restored: Files, task: Task) -> list[str]:
    """The configuration files that the candidate wrote or changed, and that the hidden run did not use."""
    changed = (path for path, content in work.items() if content not in (restored.get(path), task.starter.get(path)))
    return sorted(path for path in changed if _CONFIG_FILES.match_file(path) or _BUILD_FILES.match_file(path))


def configuration_from_solution(task: Task) -> list[str]:
    """Files in solution/ that count as tests or configuration, and so take the place of every candidate's."""
    changed = (path for path, content in task.solution.items() if content != task.starter.get(path))
    return [path for path in changed if _is_test_or_config(path) and path not in task.hidden_files]


def editable_rust_sources(task: Task) -> list[str]:
    """The Rust source files that are not restored, so that a test inside one is the candidate's to change."""
    return [
        text_of(content) or ""
        for path, content in solved_files(task).items()
        if path.endswith(".rs") and path not in task.hidden_files
        if not (_is_test_or_config(path) or _is_test_support(path))
    ]


@functools.lru_cache(maxsize=4096)
def _is_test_or_config(path: str) -> bool:
    return _TEST_FILES.match_file(path) or _CONFIG_FILES.match_file(path)


@functools.lru_cache(maxsize=4096)
def _is_test_support(path: str) -> bool:
    return _TEST_FOLDERS.match_file(path) or _BUILD_FILES.match_file(path)


def _named_scripts(files: Files, command: str) -> set[str]:
    """The scripts that the command starts, directly or through others, and the runner's set-up files."""
    callers = [command]
    if re.search(r"\bmake\b", command):
        callers.append(text_of(files.get("Makefile", "")) or "")
    if re.search(r"\b(?:npm|yarn|pnpm)\b", command):
        callers += _npm_test_scripts(text_of(files.get("package.json", "")) or "")
    found: set[str] = set()
    while callers:
        for path in _existing(_STARTED_SCRIPT.findall(callers.pop()), files) - found:
            text = text_of(files[path]) or ""
            # `node main.js` in a test script starts the work itself.
            if re.search("test|check|verify|grade|run", path, re.IGNORECASE):
                found.add(path)
                callers.append(text)
    for path in files:
        if path.startswith(("package.json", "jest.config", "vite")):
            for listed in _PRELOADED_FILE.findall(text_of(files[path]) or ""):
                found |= _existing((name.removeprefix("/") for name in _PATH.findall(listed)), files)
    return found


def _npm_test_scripts(package_json: str) -> list[str]:
    try:
        return [str(script) for name, script in json.loads(package_json)["scripts"].items() if "test" in name]
    except (ValueError, LookupError, TypeError, AttributeError):
        return []


def _existing(names: Iterable[str], files: Files) -> set[str]:
    return {path for name in names if (path := name.removeprefix("./")) in files}
