"""A task's `packages`: solved once, installed once, and shared by every task with the same ones."""

import errno
import importlib.util
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import msgspec
from msgspec import Struct

from workprint.contract.environments import LockedPackage
from workprint.contract.errors import BadInput, ServerFault
from workprint.contract.settings import Settings
from workprint.sandbox.cache import Progress, cache_folder, cached_entry
from workprint.sandbox.registries import conda_settings, without_credentials

LOCK_FILE = "lock.json"
EXIT_UNSOLVABLE = 3
MAX_ERROR_CHARS = 2000

# A name, then perhaps a version and a build. No channel, address or path.
_PLAIN_SPEC = re.compile(r"[A-Za-z0-9_][\w.+-]*[\w .*+!<>=~,|-]*")


class CondaRequest(Struct):
    """Either `specs` to solve or `packages` to install."""

    folder: str
    downloads: str
    mirrors: list[str]
    specs: list[str] = []
    packages: list[LockedPackage] = []


def solve_packages(settings: Settings, specs: list[str], progress: Progress) -> list[LockedPackage]:
    """The same specs give the same versions for as long as the cache is kept."""
    if refused := [spec for spec in specs if not _PLAIN_SPEC.fullmatch(spec)]:
        raise BadInput(
            f'`packages` takes names and versions from conda-forge, such as "python=3.12", not {refused[0]!r}.'
        )

    def solve(folder: Path) -> None:
        progress("Choosing versions of the packages")
        _run_conda(settings, folder, progress, specs=specs, packages=[])

    entry = cached_entry(settings, "solve", [platform.machine(), sorted(set(specs))], solve, progress)
    return msgspec.json.decode((entry / LOCK_FILE).read_bytes(), type=list[LockedPackage])


def install_packages(settings: Settings, packages: list[LockedPackage], folder: Path, progress: Progress) -> None:
    progress(f"Installing packages: 0 of {len(packages)}")
    _run_conda(settings, folder, progress, specs=[], packages=packages)


def _run_conda(
    settings: Settings, folder: Path, progress: Progress, specs: list[str], packages: list[LockedPackage]
) -> None:
    if not importlib.util.find_spec("rattler"):
        raise ServerFault('A task with `packages` needs py-rattler: run pip install ".[environments]" in the checkout.')
    mirrors, variables = conda_settings()
    request = CondaRequest(str(folder), str(cache_folder(settings) / "downloads"), mirrors, specs, packages)
    with os.fdopen(os.memfd_create("errors"), "w+b") as errors:
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "workprint.sandbox.conda"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=dict(os.environ) | variables,
            umask=0o022,
        ) as process:
            assert process.stdin and process.stdout
            try:
                # Its input stays open, since that is how it can tell that this process is still alive.
                process.stdin.write(msgspec.json.encode(request) + b"\n")
                process.stdin.flush()
                for line in process.stdout:
                    progress(line.decode().strip())
                status = process.wait()
            finally:
                process.kill()
        errors.seek(0)
        cause = without_credentials(errors.read().decode(errors="replace")).strip()[:MAX_ERROR_CHARS]
    if status and os.strerror(errno.ENOSPC) in cause:
        raise OSError(errno.ENOSPC, cause)
    if status == EXIT_UNSOLVABLE:
        raise BadInput(f"conda-forge has no set of packages that fits `packages` in task.toml.\n{cause}")
    if status < 0:
        raise ServerFault("The package installer was killed, perhaps for lack of memory. Try again.")
    if status:
        raise ServerFault(f"The packages could not be fetched from conda-forge and installed.\n{cause}")
