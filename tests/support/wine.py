"""A real Windows Python under Wine, which runs this checkout with its dependencies built for Windows."""

import hashlib
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.install import from_conda_forge
from tests.support.parts import CACHE, program

CHECKOUT = Path(__file__).parents[2]
# One level down, so that `program` does not take the Windows environment's bin folder for ours.
HOME = CACHE / "windows"
PYTHON, PACKAGES, PREFIX = HOME / "python", HOME / "packages", HOME / "prefix"


def windows_path(path):
    return "Z:" + str(Path(path).absolute()).replace("/", "\\")


class WindowsPython:
    def start(self, *arguments, env=None, **options):
        """Starts `python ARGUMENTS`. Windows open on $DISPLAY."""
        # Python under Wine cannot start with a file or terminal inherited as a standard stream.
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [program("wine"), PYTHON / "python.exe", *arguments]
        return subprocess.Popen(command, env=_environment() | (env or {}), encoding="utf-8", **streams | options)

    def run(self, *arguments, env=None, **options):
        """Runs `python ARGUMENTS`, which must succeed, and gives what it printed."""
        with self.start(*arguments, env=env, **options) as process:
            try:
                output, errors = process.communicate(timeout=240)
            finally:
                process.kill()
        assert process.returncode == 0, errors
        return output


@pytest.fixture
def windows_python(_windows_installed):
    """One test at a time, each on a fresh Wine server: a server keeps its desktop on the display that it first met."""
    with FileLock(HOME / "lock"):
        subprocess.run([program("wineserver"), "--wait"], env=_environment(), check=True, timeout=120)
        yield WindowsPython()


@pytest.fixture(scope="session")
def _windows_installed():
    HOME.mkdir(parents=True, exist_ok=True)
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    requirements = project["dependencies"]
    with FileLock(HOME / "lock"):
        _make_once(PYTHON, "3.11", _install_python)
        _make_once(PACKAGES, "\n".join(requirements), lambda: _install_packages(requirements))
        # The checkout is not installed there, but it asks for its own version.
        (PACKAGES / "workprint.dist-info").mkdir(exist_ok=True)
        (PACKAGES / "workprint.dist-info/METADATA").write_text(f"Name: workprint\nVersion: {project['version']}\n")
        _make_once(PREFIX, subprocess.check_output([program("wine"), "--version"], text=True), _make_prefix)


def _make_once(folder, recipe, make):
    done = folder / f"made-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}"
    if not done.exists():
        shutil.rmtree(folder, ignore_errors=True)
        make()
        done.touch()


def _install_python():
    from_conda_forge("python=3.11", PYTHON, "win-64")
    _add_random_source()
    # As a site folder, so that .pth files run: pywin32 finds its libraries through one.
    (PYTHON / "Lib/site-packages/workprint.pth").write_text(
        "import os, site; site.addsitedir(os.environ['WINE_TEST_PACKAGES'])\n"
    )


def _add_random_source():
    """Packages written in Rust need ProcessPrng, which Wine 8 lacks. This library forwards it to RtlGenRandom."""
    exports = PYTHON / "bcryptprimitives.def"
    exports.write_text("LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    link = [program("ld"), "-m", "i386pep", "--shared", "--entry", "0", exports, "-o", exports.with_suffix(".dll")]
    subprocess.run(link, check=True)


def _install_packages(requirements):
    install = [sys.executable, "-m", "uv", "pip", "install", "-q", "--python", sys.executable, "--target", PACKAGES]
    subprocess.run([*install, "--python-platform", "windows", "--python-version", "3.11", *requirements], check=True)


def _make_prefix():
    headless = {name: value for name, value in _environment().items() if name != "DISPLAY"}
    subprocess.run([program("wine"), "winecfg", "-v", "win10"], env=headless, check=True)


def _environment():
    environment = os.environ | {
        "WINEPREFIX": str(PREFIX),
        "WINEDEBUG": "-all",
        # Wine would otherwise offer to download .NET and a browser engine, and add menu entries.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
        "WINEPATH": windows_path(PYTHON / "Library/bin"),
        "WINE_TEST_PACKAGES": windows_path(PACKAGES),
        "PYTHONPATH": windows_path(CHECKOUT / "src"),
        "PYTHONUTF8": "1",
    }
    if "WORKPRINT_DATA" in environment:
        environment["WORKPRINT_DATA"] = windows_path(environment["WORKPRINT_DATA"])
    return environment
