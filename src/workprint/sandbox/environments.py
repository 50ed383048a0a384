"""A task's environment: its packages, and its starter as `setup` left it. Built once, then only read."""

import os
from dataclasses import replace
from pathlib import Path

import msgspec

from workprint.contract.environments import EnvironmentLock, LockedPackage
from workprint.contract.errors import BadInput, ServerFault
from workprint.contract.settings import Settings
from workprint.contract.tasks import Task
from workprint.filetree import tree_sha256
from workprint.sandbox import toolchains
from workprint.sandbox.bubblewrap import (
    HOME,
    PACKAGES_FOLDER,
    SYSTEM_ENVIRONMENT,
    BuildAccess,
    Environment,
    run_sandboxed,
)
from workprint.sandbox.cache import Progress, cached_entry, make_sandbox_folder
from workprint.sandbox.limits import MIB, SandboxLimits
from workprint.sandbox.packages import install_packages, solve_packages

BUILD_LIMITS = SandboxLimits(
    seconds=1800, memory_bytes=8192 * MIB, processes=2048, disk_bytes=16_384 * MIB, files=10**6, open_files=16_384
)


def prepare_environment(
    settings: Settings,
    task: Task,
    progress: Progress = lambda step: None,
) -> Environment:
    """The task's environment, from the cache or else built now. Call `require_sandbox` first."""
    terms, files = task.terms, task.starter
    if not (terms.packages or terms.setup):
        return SYSTEM_ENVIRONMENT
    lock = task.lock or EnvironmentLock(solve_packages(settings, terms.packages, progress) if terms.packages else [])
    base = Environment(lock, variables=toolchains.VARIABLES)
    if lock.packages:
        entry = cached_entry(
            settings,
            "packages",
            lock.packages,
            lambda to: _build_packages(settings, lock.packages, to, progress),
            progress,
        )
        activated = msgspec.json.decode((entry / "variables.json").read_bytes(), type=dict[str, str])
        base = replace(base, packages=entry / "prefix", variables=activated | toolchains.VARIABLES)

    def build(folder: Path) -> None:
        progress("Running setup")
        readable = {path: Path(path) for path in ("/etc/resolv.conf", "/etc/ssl/certs")}
        access = BuildAccess(True, {HOME: make_sandbox_folder(folder / "home")}, readable)
        command = ["sh", "-ec", terms.setup or ""]
        variables = dict.fromkeys(
            ("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "PIP_CERT"), "/etc/ssl/certs/ca-certificates.crt"
        )
        run = run_sandboxed(
            settings, command, files, BUILD_LIMITS, environment=base, variables=variables, stdout="merge", access=access
        )
        if run.exit_code != 0:
            raise BadInput(f"`setup` failed:\n{run.stderr.strip()[-2000:]}")

    entry = cached_entry(settings, "starter", [lock.packages, terms.setup, tree_sha256(files)], build, progress)
    variables = {**base.variables, **toolchains.OFFLINE_VARIABLES}
    return replace(base, home=entry / "home", starter=files, variables=variables)


def _build_packages(settings: Settings, packages: list[LockedPackage], folder: Path, progress: Progress) -> None:
    prefix = folder / "prefix"
    install_packages(settings, packages, prefix, progress)
    progress("Preparing the packages")
    # Only the folders: the files are links to the download cache, which must stay as it is.
    for parent, _, _ in os.walk(prefix):
        make_sandbox_folder(Path(parent))
    run = run_sandboxed(
        settings,
        ["bash", "-c", toolchains.PREPARE_PACKAGES],
        {},
        BUILD_LIMITS,
        environment=Environment(variables=toolchains.VARIABLES),
        access=BuildAccess(writable={PACKAGES_FOLDER: prefix}),
    )
    if run.exit_code != 0:
        raise ServerFault(f"The packages could not be prepared.\n{run.stderr.strip()[-2000:]}")
    variables = dict(line.split("=", 1) for line in run.answer.split("\0") if line)
    kept = {name: value for name, value in variables.items() if name not in ("PWD", "OLDPWD", "SHLVL", "_")}
    (folder / "variables.json").write_bytes(msgspec.json.encode(kept))
