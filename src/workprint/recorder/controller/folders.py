"""Choosing the folder that a session records."""

from datetime import datetime
from itertools import count
from pathlib import Path

from msgspec import Struct

from workprint.contract.errors import BadInput
from workprint.contract.files import Files
from workprint.filetree import escaping_links, is_unsafe_path, write_tree

# More than anyone scrolls through; a path can still be typed.
MAX_LISTED = 500


class Listing(Struct):
    path: str
    parent: str | None
    folders: dict[str, str]


def suggested_folder() -> Path:
    """A folder that does not exist yet, so that none of the person's own files is recorded unless they choose so."""
    day = datetime.now().strftime("%Y-%m-%d")
    return next(folder for number in count(1) if not (folder := _home() / f"{day}-{number}").exists())


def chosen_folder(typed: str, data: Path) -> Path:
    """Validates the folder that the person typed. It is created if it is directly inside ~/Workprint."""
    folder = _parse(typed)
    if data.resolve().is_relative_to(folder) or Path.home().resolve().is_relative_to(folder):
        raise BadInput(f"{folder} holds far more than one project. Choose the project’s own folder.")
    if folder.parent == _home().resolve():
        folder.mkdir(parents=True, exist_ok=True)
    if not folder.is_dir():
        raise BadInput(f"There is no folder {folder}. Check the path, or make the folder first.")
    return folder


def list_folders(typed: str) -> Listing:
    """The folders inside this one, or inside the nearest above it that exists."""
    asked = _parse(typed) if typed.strip() else Path.home()
    folder = next((one for one in [asked, *asked.parents] if one.is_dir()), Path.home())
    shown = (one for one in folder.iterdir() if one.name.isprintable() and not one.name.startswith("."))
    inside = sorted(filter(Path.is_dir, shown), key=lambda one: one.name.casefold())[:MAX_LISTED]
    parent = None if folder.parent == folder else str(folder.parent)
    return Listing(str(folder), parent, {one.name: str(one) for one in inside})


def is_empty(folder: Path) -> bool:
    """Whether the folder is empty, apart from the files that Finder and Explorer leave in folders they have shown."""
    return all(one.name in (".DS_Store", "desktop.ini") for one in folder.iterdir())


def write_files(folder: Path, files: Files) -> None:
    if outside := [*filter(is_unsafe_path, files), *escaping_links(files)]:
        raise BadInput(f"The task has a file outside its folder ({outside[0]!r}). Tell whoever sent it.")
    write_tree(folder, files)
    for path, content in files.items():
        # A zip made on Windows has no execute bits, and neither has a task that an earlier release stored.
        if isinstance(content, str) and (content.startswith("#!") or path.endswith(".sh")):
            (folder / path).chmod(0o755)


def _home() -> Path:
    return Path.home() / "Workprint"


def _parse(typed: str) -> Path:
    # Windows' "Copy as path" adds quotes.
    text = typed.strip().strip('"')
    if not text or "\0" in text:
        raise BadInput("Choose a folder to work in.")
    try:
        return Path(text).expanduser().resolve()
    except RuntimeError as error:
        raise BadInput(f"{text} is not a usable path: {error}") from None
