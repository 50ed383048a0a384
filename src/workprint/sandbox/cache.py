"""The folder of built environments. An entry appears whole or not at all, and never changes afterwards."""

import errno
import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import platformdirs
from filelock import FileLock, Timeout

from workprint.contract.errors import ServerFault
from workprint.contract.settings import Settings
from workprint.sandbox.bubblewrap import NOBODY_UID

Progress = Callable[[str], None]

# Part of every key. Raise it when an entry's layout changes, so that older entries are rebuilt.
LAYOUT_VERSION = 2
# A build that ends with less than this free has failed for lack of space, whatever its programs printed.
MIN_FREE_BYTES = 16 * 2**20


def cache_folder(settings: Settings) -> Path:
    """Not in the data folder, which the user that root starts sandboxes as may not enter."""
    usual = platformdirs.site_cache_path if os.geteuid() == 0 else platformdirs.user_cache_path
    return settings.environments or usual("workprint") / "environments"


def entry_path(settings: Settings, kind: str, inputs: object) -> Path:
    key = hashlib.sha256(msgspec.json.encode([LAYOUT_VERSION, inputs], order="sorted")).hexdigest()[:32]
    return cache_folder(settings) / f"{kind}-{key}"


def cached_entry(
    settings: Settings, kind: str, inputs: object, build: Callable[[Path], None], progress: Progress
) -> Path:
    """The entry for these inputs. If there is none, `build` fills an empty folder, which then becomes it."""
    entry = entry_path(settings, kind, inputs)
    cache = entry.parent
    if entry.is_dir():
        return entry
    try:
        _create_cache(cache)
        with _locked(cache / "locks" / entry.name, progress):
            if not entry.is_dir():
                _build_entry(entry, build)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise _disk_full(cache) from None
        raise ServerFault(
            f"The environment could not be written to {cache} ({error.strerror}). "
            "Set WORKPRINT_ENVIRONMENTS to a folder that the server may write to."
        ) from error
    return entry


def make_sandbox_folder(folder: Path) -> Path:
    """Creates a folder that a program in the sandbox may write to."""
    folder.mkdir(exist_ok=True)
    if os.geteuid() == 0:
        os.chown(folder, NOBODY_UID, NOBODY_UID, follow_symlinks=False)
    return folder


def remove_folder(folder: Path) -> None:
    """Also removes read-only folders, of which Go's module cache is made."""
    if folder.is_symlink() or not folder.is_dir():
        folder.unlink(missing_ok=True)
        return
    for parent, names, _ in os.walk(folder):
        for child in (Path(parent, name) for name in names):
            if not child.is_symlink():
                child.chmod(0o700)
    shutil.rmtree(folder)


def _create_cache(cache: Path) -> None:
    for parent in reversed(cache.parents):
        with suppress(FileExistsError):
            parent.mkdir()
            parent.chmod(0o755)
    with suppress(FileExistsError):
        cache.mkdir(mode=0o700)
    if os.geteuid() == 0:
        if closed := [parent for parent in cache.resolve().parents if not parent.stat().st_mode & 0o001]:
            raise ServerFault(
                f"A server that runs as root starts its sandboxes as user {NOBODY_UID}, who may not enter {closed[0]}. "
                "Set WORKPRINT_ENVIRONMENTS to a folder outside it."
            )
        if not cache.stat().st_mode & 0o001:
            os.chown(cache, -1, NOBODY_UID)
            cache.chmod(cache.stat().st_mode | 0o010)
    (cache / "locks").mkdir(exist_ok=True)


@contextmanager
def _locked(path: Path, progress: Progress) -> Iterator[None]:
    """The kernel releases this lock when its holder dies, however that happens."""
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress("Waiting for another build of the same environment")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _build_entry(entry: Path, build: Callable[[Path], None]) -> None:
    cache = entry.parent
    _remove_abandoned(entry)
    unfinished = Path(tempfile.mkdtemp(prefix=f"{entry.name}.", suffix=".unfinished", dir=cache))
    try:
        unfinished.chmod(0o755)
        build(unfinished)
        # A program may have ignored a write that failed.
        if shutil.disk_usage(cache).free < MIN_FREE_BYTES:
            raise _disk_full(cache)
        _flush(unfinished)
        unfinished.rename(entry)
    except Exception:
        if shutil.disk_usage(cache).free < MIN_FREE_BYTES:
            raise _disk_full(cache) from None
        raise
    finally:
        remove_folder(unfinished)


def _remove_abandoned(locked_entry: Path) -> None:
    """Removes what builds that were killed left behind. A build that is still going holds its entry's lock."""
    for unfinished in locked_entry.parent.glob("*.unfinished"):
        name = unfinished.name.partition(".")[0]
        with suppress(Timeout, OSError):
            if name == locked_entry.name:
                remove_folder(unfinished)
            else:
                with FileLock(locked_entry.parent / "locks" / name, blocking=False):
                    remove_folder(unfinished)


def _flush(folder: Path) -> None:
    """Without this, a power cut could leave an entry that has its name and only part of its content."""
    subprocess.run(["sync", "--file-system", folder], check=True)


def _disk_full(cache: Path) -> ServerFault:
    return ServerFault(
        f"The disk that holds {cache} is full, so the environment was not built. "
        "Free some space there, or set WORKPRINT_ENVIRONMENTS to a folder on another disk."
    )
