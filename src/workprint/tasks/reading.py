"""Turns a task's files into a task, or says which file is wrong."""

import functools
import shutil
import tomllib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from workprint.contract.errors import BadInput, NotFound
from workprint.contract.tasks import HiddenTest, Task, Terms
from workprint.languages.registry import all_languages
from workprint.tasks.comparison import name_non_finite
from workprint.tasks.decoding import decode_text
from workprint.tasks.files import read_path
from workprint.tasks.leftovers import is_leftover, without_leftovers

T = TypeVar("T")

MAX_HIDDEN_TESTS = 200
SHIPPED_FOLDER = Path(__file__).with_name("shipped")
_PRACTICE_PREFIX = "practice-"


class _HiddenFile(Struct, forbid_unknown_fields=True):
    test: Annotated[list[HiddenTest], Meta(min_length=1, max_length=MAX_HIDDEN_TESTS)]


def read_task(files: Mapping[str, bytes]) -> Task:
    task = Task(
        terms=_read_toml(files, "task.toml", Terms),
        statement=_read_text(files, "statement.md").strip() + "\n",
        starter=_read_folder(files, "starter/"),
        solution=_read_folder(files, "solution/"),
        hidden=_read_toml(files, "hidden.toml", _HiddenFile).test,
        left_out=[name for name in files if name.startswith(("starter/", "solution/")) and _is_left_out(name)],
    )
    if (language := task.terms.language) not in task_languages():
        raise BadInput(f"task.toml is not valid: `language` is {language!r}. Use {' or '.join(task_languages())}.")
    if not all_languages()[language].caller and any(test.code for test in task.hidden):
        raise BadInput(f"hidden.toml: a test in {language} cannot use `code`. Give it a `command` and an `output`.")
    [(name, uses)] = Counter(test.name for test in task.hidden).most_common(1)
    if uses > 1:
        raise BadInput(f"hidden.toml has {uses} tests named {name!r}. Give each its own name.")
    for test in task.hidden:
        try:
            msgspec.json.decode(test.expect_json or "null")
        except msgspec.DecodeError as error:
            raise BadInput(f"hidden.toml: `expect_json` of {test.name!r} is not valid: {error}.") from None
    # Through JSON, as when it is stored. TOML's dates become text, so the task equals its stored copy.
    return msgspec.json.decode(msgspec.json.encode(without_leftovers(task)), type=Task)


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


def _read_text(files: Mapping[str, bytes], name: str) -> str:
    if not (text := decode_text(files.get(name, b""), name)).strip():
        raise BadInput(f"{name} is missing or empty. `workprint tasks new FOLDER` writes an example task.")
    return text


def _is_left_out(name: str) -> bool:
    return is_leftover(name.partition("/")[2])


def _read_folder(files: Mapping[str, bytes], prefix: str) -> dict[str, str]:
    names = sorted(name for name in files if name.startswith(prefix) and not _is_left_out(name))
    if not names:
        raise BadInput(f"The task has no files in {prefix}. `workprint tasks new FOLDER` writes an example task.")
    return {name.removeprefix(prefix): decode_text(files[name], name) for name in names}


def _read_toml(files: Mapping[str, bytes], name: str, shape: type[T]) -> T:
    try:
        fields = tomllib.loads(_read_text(files, name))
        if isinstance(language := fields.get("language"), str):
            fields["language"] = language.lower()
        return msgspec.convert(name_non_finite(fields), shape, strict=False)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise BadInput(f"{name} is not valid: {str(error).replace('`$.', '`')}.") from None
