"""A task's environment: its packages, and its starter as `setup` left it. Built once, then only read."""

import os
from dataclasses import replace
from pathlib import Path

import msgspec

from workprint.contract.environments import EnvironmentLock, LockedPackage
from workprint.contract.errors import ServerFault
from workprint.contract.settings import Settings
from workprint.contract.tasks import Task
from workprint.filetree import tree_sha256
from workprint.sandbox import toolchains
from workprint.sandbox.bubblewrap import PACKAGES_FOLDER, SYSTEM_ENVIRONMENT, BuildAccess, Environment, run_sandboxed
from workprint.sandbox.cache import Progress, cached_entry, entry_path, make_sandbox_folder
from workprint.sandbox.limits import BUILD_LIMITS, MIB, task_limits
from workprint.sandbox.packages import LOCK_FILE, install_packages, solve_packages
from workprint.sandbox.setup import MAX_SHOWN_CHARS, build_home

# A starter within these is written out afresh for each run, which takes a few milliseconds.
MAX_UNCACHED_FILES = 1000
MAX_UNCACHED_BYTES = 8 * MIB


def needs_environment(task: Task) -> bool:
    if task.terms.packages or task.terms.setup or len(task.starter) > MAX_UNCACHED_FILES:
        return True
    return sum(len(each if isinstance(each, str) else each.data) for each in task.starter.values()) > MAX_UNCACHED_BYTES


def prepare_environment(settings: Settings, task: Task, progress: Progress = lambda step: None) -> Environment:
    """The task's environment, from the cache or else built now. Call `require_sandbox` first.

    Store the result's `lock` in the task. Any node then builds the same versions.
    """
    environment = _prepare(settings, task, progress) if needs_environment(task) else SYSTEM_ENVIRONMENT
    if task.terms.language == "java" or any(package.name == "openjdk" for package in environment.lock.packages):
        java = toolchains.java_variables(task_limits(settings, task.terms))
        return replace(environment, variables={**environment.variables, **java})
    return environment


def _prepare(settings: Settings, task: Task, progress: Progress) -> Environment:
    terms = task.terms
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
        base = Environment(
            lock, entry / "prefix", variables=activated | toolchains.VARIABLES | {"PATH": activated["PATH"]}
        )

    def build(folder: Path) -> None:
        chosen = build_home(settings, terms, task.starter, base, folder / "home", progress)
        (folder / LOCK_FILE).write_bytes(msgspec.json.encode(chosen))

    starter_sha256 = task.starter_sha256 or tree_sha256(task.starter)
    inputs = [starter_sha256, terms.setup, terms.test_command, str(settings.sandbox_runtimes)]
    # On the node that added the task, the entry was built before `setup` had chosen anything.
    entry = entry_path(settings, "starter", [EnvironmentLock(lock.packages), inputs])
    if not entry.is_dir() or (task.lock and _read_lock(entry) != task.lock):
        entry = cached_entry(settings, "starter", [lock, inputs], build, progress)
    variables = {**base.variables, **toolchains.OFFLINE_VARIABLES}
    return Environment(task.lock or _read_lock(entry), base.packages, entry / "home", task.starter, variables)


def _read_lock(entry: Path) -> EnvironmentLock:
    return msgspec.json.decode((entry / LOCK_FILE).read_bytes(), type=EnvironmentLock)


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
        stdout="merge",
        access=BuildAccess(writable={PACKAGES_FOLDER: prefix}),
    )
    if run.exit_code != 0:
        raise ServerFault(f"The packages could not be prepared.\n{run.stderr.strip()[-MAX_SHOWN_CHARS:]}")
    variables = dict(line.split("=", 1) for line in run.answer.split("\0") if line)
    kept = {name: value for name, value in variables.items() if name not in ("PWD", "OLDPWD", "SHLVL", "_")}
    (folder / "variables.json").write_bytes(msgspec.json.encode(kept))
