"""Solves and installs conda-forge packages. Run as a program, so that py-rattler's memory is not the server's.

It reads one request on standard input, prints a line for each step, and writes its result into the request's folder.
"""

import asyncio
import os
import sys
import threading
from pathlib import Path

import msgspec
import rattler
from rattler.install import InstallerReporter
from rattler.networking import AuthenticationMiddleware, MirrorMiddleware, RetryMiddleware

from workprint.contract.environments import LockedPackage
from workprint.sandbox.bubblewrap import PACKAGES_FOLDER
from workprint.sandbox.packages import EXIT_UNSOLVABLE, LOCK_FILE, CondaRequest

CHANNEL = rattler.Channel("conda-forge")


class _Reporter(InstallerReporter):
    def __init__(self, total: int) -> None:
        self._total, self._done = total, 0

    def on_transaction_operation_complete(self, operation: int) -> None:
        self._done += 1
        sys.stdout.write(f"Installing packages: {self._done} of {self._total}\n")
        sys.stdout.flush()


def _client(request: CondaRequest) -> rattler.Client:
    if request.mirrors:
        mirrors = MirrorMiddleware({CHANNEL.base_url: request.mirrors})
        return rattler.Client([RetryMiddleware(), mirrors, AuthenticationMiddleware()])
    return rattler.Client.from_config(rattler.Config.load_from_default_locations("pixi"))


async def _solve(request: CondaRequest) -> None:
    records = await rattler.solve(
        [CHANNEL],
        request.specs,
        gateway=rattler.Gateway(Path(request.downloads, "repodata"), client=_client(request)),
        # Not the processor's model or a graphics card, which the next node to install this lock may lack.
        virtual_packages=[
            package
            for package in rattler.VirtualPackage.detect()
            if package.into_generic().name.normalized in ("__unix", "__linux", "__glibc")
        ],
        add_pip_as_python_dependency=True,
    )
    locked = [
        msgspec.convert(msgspec.json.decode(record.to_json()) | {"file_name": record.file_name}, LockedPackage)
        for record in records
    ]
    Path(request.folder, LOCK_FILE).write_bytes(msgspec.json.encode(sorted(locked, key=lambda each: each.name)))


def locked_record(package: LockedPackage) -> rattler.RepoDataRecord:
    record = rattler.PackageRecord(
        package.name,
        package.version,
        rattler.BuildString(package.build),
        0,
        package.subdir,
        noarch=rattler.NoArchType(package.noarch),  # type: ignore[arg-type]
        depends=package.depends,
        sha256=bytes.fromhex(package.sha256),
        python_site_packages_path=package.python_site_packages_path,
    )
    url = f"{CHANNEL.base_url}{package.subdir}/{package.file_name}"
    return rattler.RepoDataRecord(record, package.file_name, url, CHANNEL.base_url)


async def _install(request: CondaRequest) -> None:
    await rattler.install(
        [locked_record(package) for package in request.packages],
        request.folder,
        cache_dir=Path(request.downloads, "packages"),
        client=_client(request),
        reporter=_Reporter(len(request.packages)),  # type: ignore[abstract]
        alternative_target_prefix=PACKAGES_FOLDER,
        # They would run outside the sandbox.
        execute_link_scripts=False,
    )


def _exit_with_parent() -> None:
    sys.stdin.buffer.read()
    os._exit(1)


def main() -> None:
    request = msgspec.json.decode(sys.stdin.buffer.readline(), type=CondaRequest)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    status = 0
    try:
        asyncio.run(_solve(request) if request.specs else _install(request))
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        status = EXIT_UNSOLVABLE if type(error).__name__ in ("SolverError", "InvalidMatchSpecError") else 1
    # py-rattler's threads can crash an interpreter that is shutting down.
    os._exit(status)


if __name__ == "__main__":
    main()
