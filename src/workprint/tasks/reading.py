"""Turns a task's files into a task, or says which file is wrong."""

import difflib
import functools
import shutil
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from workprint.contract.errors import BadInput, NotFound
from workprint.contract.files import Content, File
from workprint.contract.tasks import HiddenTest, Task, Terms
from workprint.filetree import as_content, escaping_links, overlay, tree_sha256
from workprint.languages.registry import all_languages
from workprint.tasks.comparison import name_non_finite
from workprint.tasks.decoding import decode_file, decode_text
from workprint.tasks.files import read_path
from workprint.tasks.leftovers import is_leftover, without_solution_copies

T = TypeVar("T")
S = TypeVar("S", bound=Struct)

MAX_HIDDEN_TESTS = 200
SHIPPED_FOLDER = Path(__file__).with_name("shipped")
_PRACTICE_PREFIX = "practice-"


class _HiddenFile(Struct, forbid_unknown_fields=True):
    test: Annotated[list[HiddenTest], Meta(min_length=1, max_length=MAX_HIDDEN_TESTS)]


def read_task(files: Mapping[str, File]) -> Task:
    """Raises `BadInput` with every problem found."""
    problems: list[str] = []

    def attempt(read: Callable[[], T]) -> T | None:
        try:
            return read()
        except BadInput as error:
            problems.append(str(error))
            return None

    terms = attempt(lambda: _read_toml(files, "task.toml", Terms))
    statement = attempt(lambda: _read_text(files, "statement.md"))
    hidden = attempt(lambda: _read_toml(files, "hidden.toml", _HiddenFile).test) if "hidden.toml" in files else []
    problems += _hidden_test_problems(hidden or [])
    if terms is None:
        raise BadInput("\n".join(problems))
    left_out = {name for name in files if name.startswith(("starter/", "solution/")) and _is_left_out(name)}
    kept = {name: file for name, file in files.items() if name not in left_out}
    task = Task(
        terms=terms,
        statement=(statement or "").strip() + "\n",
        starter=_read_folder(kept, "starter/", terms),
        solution=_read_folder(kept, "solution/", terms),
        # Through JSON, as when it is stored. TOML's dates become text, so the task equals its stored copy.
        hidden=msgspec.json.decode(msgspec.json.encode(hidden or []), type=list[HiddenTest]),
        hidden_files=_read_folder(kept, "hidden/", terms),
        left_out=sorted(left_out),
    )
    if problems := [*problems, *_folder_problems(task), *_language_problems(task)]:
        raise BadInput("\n".join(problems))
    task = without_solution_copies(task)
    return msgspec.structs.replace(task, starter_sha256=tree_sha256(task.starter))


def solved_files(task: Task) -> dict[str, Content]:
    """The starter with the solution's changes made."""
    return overlay(task.starter, {**dict.fromkeys(task.terms.solution_deletes), **task.solution})


def shipped_names() -> list[str]:
    return sorted(
        path.parent.name for path in SHIPPED_FOLDER.glob("*/task.toml") if _PRACTICE_PREFIX not in path.parent.name
    )


def shipped_task(name: str) -> Task:
    if name not in shipped_names():
        raise NotFound(f"There is no folder, zip or shipped task {name!r}. Shipped: {', '.join(shipped_names())}.")
    return _read_shipped(name)


def copy_shipped(name: str, folder: Path) -> None:
    shipped_task(name)
    shutil.copytree(SHIPPED_FOLDER / name, folder, ignore=shutil.ignore_patterns("__pycache__"))


def task_languages() -> list[str]:
    """The languages that a task may be in: those with a practice task."""
    return [name for name in all_languages() if (SHIPPED_FOLDER / f"{_PRACTICE_PREFIX}{name}").is_dir()]


def practice_task(language: str) -> Task:
    return _read_shipped(_PRACTICE_PREFIX + language)


@functools.cache
def _read_shipped(name: str) -> Task:
    return read_task(read_path(SHIPPED_FOLDER / name))


def _read_text(files: Mapping[str, File], name: str) -> str:
    if not (text := decode_text(files.get(name, File(b"")).data, name)).strip():
        raise BadInput(f"{name} is missing or empty. `workprint tasks new FOLDER` writes an example task.")
    return text


def _is_left_out(name: str) -> bool:
    return is_leftover(name.partition("/")[2])


def _read_folder(files: Mapping[str, File], prefix: str, terms: Terms) -> dict[str, Content]:
    decode = as_content if terms.exact_files else decode_file
    return {name.removeprefix(prefix): decode(files[name]) for name in sorted(files) if name.startswith(prefix)}


def _folder_problems(task: Task) -> Iterator[str]:
    if not task.starter:
        yield "The task has no files in starter/. `workprint tasks new FOLDER` writes an example task."
    if unknown := [path for path in task.terms.solution_deletes if path not in task.starter and not is_leftover(path)]:
        yield f"task.toml is not valid: `solution_deletes` names {unknown[0]!r}, which is not in starter/."
    solved = solved_files(task)
    trees = {"starter": task.starter, "solution": solved, "hidden": overlay(solved, task.hidden_files)}
    for folder, files in trees.items():
        if links := escaping_links(files):
            yield f"{folder}/{links[0]} is a link that loops, or leads out of {folder}/. Put a copy there."
            return


def _language_problems(task: Task) -> Iterator[str]:
    if (language := task.terms.language) not in task_languages():
        yield f"task.toml is not valid: `language` is {language!r}. Use {' or '.join(task_languages())}."
    elif not all_languages()[language].caller and any(test.code for test in task.hidden):
        yield f"hidden.toml: a test in {language} cannot use `code`. Give it a `command` and an `output`."


def _hidden_test_problems(tests: list[HiddenTest]) -> Iterator[str]:
    for name, uses in Counter(test.name for test in tests).items():
        if uses > 1:
            yield f"hidden.toml has {uses} tests named {name!r}. Give each its own name."
    for test in tests:
        try:
            msgspec.json.decode(test.expect_json or "null")
        except msgspec.DecodeError as error:
            yield f"hidden.toml: `expect_json` of {test.name!r} is not valid: {error}."


def _read_toml(files: Mapping[str, File], name: str, shape: type[S]) -> S:
    try:
        fields: Any = name_non_finite(tomllib.loads(_read_text(files, name)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{name} is not valid: {error}.") from None
    if isinstance(language := fields.get("language"), str):
        fields["language"] = language.lower()
    if problems := list(_key_problems(fields, shape)):
        raise BadInput("\n".join(f"{name} is not valid: {problem}." for problem in problems))
    return msgspec.convert(fields, shape, strict=False)


def _key_problems(fields: Mapping[str, object], shape: type[Struct]) -> Iterator[str]:
    """Each key is tried by itself, since msgspec stops at the first that is wrong."""
    known = {field.name: field for field in msgspec.structs.fields(shape)}
    yield from (f"`{key}` is missing" for key, field in known.items() if field.required and key not in fields)
    for key, value in fields.items():
        if key not in known:
            close = difflib.get_close_matches(key, known, 1)
            yield f"`{key}` is an unknown key" + (f", and may be meant as `{close[0]}`" if close else "")
            continue
        try:
            msgspec.convert(value, known[key].type, strict=False)
        except (msgspec.ValidationError, RecursionError) as error:
            reason, _, inner_path = str(error).partition(" - at `$")
            yield f"{reason} - at `{key}{inner_path or '`'}"
