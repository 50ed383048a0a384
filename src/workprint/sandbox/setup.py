"""Builds a task's home folder: the starter, what `setup` adds to it, and warm build caches.

It is given the starter alone, so nothing of the solution or the hidden tests can be left in it.
"""

import re
import tempfile
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from workprint.contract.environments import EnvironmentLock
from workprint.contract.errors import BadInput, ServerFault
from workprint.contract.files import Files
from workprint.contract.settings import Settings
from workprint.contract.tasks import Terms
from workprint.filetree import text_of
from workprint.sandbox import toolchains
from workprint.sandbox.bubblewrap import HOME, BuildAccess, Environment, SandboxResult, run_sandboxed
from workprint.sandbox.cache import Progress, make_sandbox_folder
from workprint.sandbox.limits import BUILD_LIMITS, task_limits
from workprint.sandbox.registries import RegistrySettings, setup_settings, without_credentials

MAX_SHOWN_CHARS = 3000

_CONSTRAINTS = "/etc/constraints.txt"
_LOCK_PATTERNS = [f"{folder}{name}" for folder in ("", "*/") for name in toolchains.LOCK_FILES]
# pip writes no lock file, so its choices are read from the names of what it installed.
_PYTHON_PATTERNS = [
    f"{root}/lib/python*/site-packages/*.dist-info/{name}"
    for root in (f"{HOME}/.local", ".venv", "venv")
    for name in ("INSTALLER", "direct_url.json")
]
_DIST_INFO = re.compile(r"/([\w.]+)-([\w.+!]+)\.dist-info/([\w.]+)$")


def build_home(
    settings: Settings, terms: Terms, starter: Files, base: Environment, home: Path, progress: Progress
) -> EnvironmentLock:
    """Gives `base.lock` with what `setup` chose. Choices that the lock already has are kept to."""
    make_sandbox_folder(home)
    progress("Running setup" if terms.setup else "Writing the starter")
    run = _run_setup(settings, terms, {**starter, **base.lock.files}, base, home)
    if run.exit_code != 0:
        raise _setup_failure(run)
    if caches := toolchains.build_caches(starter):
        progress("Compiling the starter, so that candidates' runs are quick")
        _warm_caches(settings, terms, replace(base, home=home, starter=starter), caches)
    texts = {path: data.decode(errors="replace") for path, data in run.outputs.items() if not _DIST_INFO.search(path)}
    written = {path: text for path, text in sorted(texts.items()) if text != text_of(starter.get(path, ""))}
    return structs.replace(base.lock, files=written, python_packages=_python_packages(run.outputs))


def _run_setup(settings: Settings, terms: Terms, files: Files, base: Environment, home: Path) -> SandboxResult:
    with tempfile.TemporaryDirectory(dir=home.parent) as name:
        scratch = Path(name)
        scratch.chmod(0o755)
        registries = setup_settings(scratch, settings.data) if terms.setup else RegistrySettings({}, {}, {})
        for path, text in registries.home_files.items():
            make_sandbox_folder((home / path).parent)
            _write_readable(home / path, text)
        constraints = _write_readable(scratch / "constraints.txt", "\n".join(base.lock.python_packages))
        return run_sandboxed(
            settings,
            # Not `sh`, which drops variables that it could not name, as npm's for a scope's registry are.
            ["bash", "-c", toolchains.RUN_SETUP, "setup", terms.setup or "", terms.language],
            files,
            BUILD_LIMITS,
            environment=base,
            variables=registries.variables | dict.fromkeys(("PIP_CONSTRAINT", "UV_CONSTRAINT"), _CONSTRAINTS),
            outputs=[*_LOCK_PATTERNS, *_PYTHON_PATTERNS] if terms.setup else [],
            stdout="merge",
            access=BuildAccess(bool(terms.setup), {HOME: home}, registries.readable | {_CONSTRAINTS: constraints}),
        )


def _write_readable(path: Path, text: str) -> Path:
    path.write_text(text)
    path.chmod(0o644)
    return path


def _setup_failure(run: SandboxResult) -> Exception:
    if run.exit_code is None and not run.limit:
        return ServerFault(f"`setup` could not be run to its end. {run.stderr.strip()}")
    cause = BUILD_LIMITS.explain(run.limit) if run.limit else f"Its exit status was {run.exit_code}."
    output = without_credentials(run.stderr).strip()[-MAX_SHOWN_CHARS:]
    return BadInput(f"`setup` in task.toml failed. {cause}\n{output}".strip())


def _warm_caches(settings: Settings, terms: Terms, environment: Environment, caches: list[str]) -> None:
    """Runs the starter's tests, whether or not they pass, and keeps only what they wrote in `caches`."""
    assert environment.home
    home = environment.home.resolve()
    # bubblewrap would follow a link that `setup` left here, to any folder on the machine.
    real = [cache for cache in caches if (home / cache).resolve() == home / cache and not (home / cache).is_file()]
    run_sandboxed(
        settings,
        ["sh", "-c", toolchains.WARM_CACHES, "warm", terms.test_command],
        environment.starter,
        replace(BUILD_LIMITS, seconds=task_limits(settings, terms).seconds),
        environment=environment,
        variables=toolchains.OFFLINE_VARIABLES,
        stdout="discard",
        access=BuildAccess(writable={f"{HOME}/{cache}": make_sandbox_folder(home / cache) for cache in real}),
    )


def _python_packages(paths: Collection[str]) -> list[str]:
    """Leaves out a package that came from a folder or an address, or that is installed in two versions."""
    versions: defaultdict[str, set[str | None]] = defaultdict(set)
    for match in filter(None, map(_DIST_INFO.search, paths)):
        name, version, file = match.groups()
        versions[name].add(version if file == "INSTALLER" else None)
    return sorted(f"{name}=={found.pop()}" for name, found in versions.items() if len(found) == 1)
