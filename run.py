"""Runs Workprint from a checkout, installing what it lacks into .venv first. Needs only Python 3.11 or newer.

python3 run.py demo     any workprint command
python3 run.py test     every check; with --quick, no slow test; other arguments go to pytest alone
python3 run.py lock     rewrites the lock files from pyproject.toml
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / "python"
LOCK, TEST_LOCK = "requirements.lock", "requirements-test.lock"


def run(*command: object) -> None:
    # Progress goes to stderr, so that `run.py token` prints a token and nothing else.
    if status := subprocess.run([str(word) for word in command], cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit(status)


def install(lock: str) -> None:
    patterns = ("bundles/**/*.*", "src/workprint/privacy/*.*", "src/workprint/ai_panel/*.*")
    bundled = sorted(path for pattern in patterns for path in ROOT.glob(pattern))
    bundled.append(ROOT / "src/workprint/languages/programs.json")
    inputs = [ROOT / lock, ROOT / "pyproject.toml", ROOT / "package-lock.json", *bundled]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()
    stamp = VENV / f"{lock}.installed"
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing into {VENV}", file=sys.stderr)
    if not shutil.which("uv", path=BIN):
        # Linked, as by `python -m venv`: on macOS a copy of uv's Python cannot find its own library, and aborts.
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "uv")
    # Compiled now, because where Python may not cache bytecode each command would take seconds to start.
    uv_install = [PYTHON, "-m", "uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", VENV]
    run(*uv_install, "--requirements", lock, "--editable", ".")
    run(PYTHON, "-m", "compileall", "-q", "src")
    stamp.write_text(digest)


def write_locks() -> None:
    compile_ = [PYTHON, "-m", "uv", "pip", "compile", "pyproject.toml", "--quiet", "--universal", "--no-header"]
    compile_ += ["--no-annotate", "--python-version", "3.11"]
    run(*compile_, "--all-extras", "--group", "dev", "--output-file", TEST_LOCK)
    run(*compile_, "--extra", "environments", "--constraints", TEST_LOCK, "--output-file", LOCK)


def test(arguments: list[str]) -> None:
    install(TEST_LOCK)
    run(PYTHON, "-m", "tests.support.install")
    is_whole_run = arguments in ([], ["--quick"])
    if is_whole_run:
        run(BIN / "ruff", "check")
        run(BIN / "ruff", "format", "--check", "--quiet")
        run(BIN / "mypy")
        run(BIN / "lint-imports")
        run(PYTHON, "-m", "tests.support.install", "npm", "run", "--silent", "lint")
    os.chdir(ROOT)
    # The tests start hundreds of Pythons, some in fresh environments, and each would compile its libraries again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    in_parallel = ["--numprocesses", "3", "--dist", "loadfile", "--quiet"] if is_whole_run else []
    hand_over("pytest", *in_parallel, *arguments)


def hand_over(module: str, *arguments: str) -> None:
    command = [str(PYTHON), "-m", module, *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Workprint needs Python 3.11 or newer.")
    if sys.argv[1:2] == ["test"]:
        test(sys.argv[2:])
    install(LOCK)
    if sys.argv[1:] == ["lock"]:
        write_locks()
    else:
        hand_over("workprint", *sys.argv[1:])
