"""The package as users get it: built, installed into a fresh environment, and run away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.parts import free_port, search_path

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "PATH": search_path()}, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """What git would hand out if the work tree were committed now."""
    folder = tmp_path_factory.mktemp("clone")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for step in (["init"], ["add", "."], ["commit", "--message", "Copy"]):
        run(*git, *step)
    return folder


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def shows_the_demo(*command, cwd):
    demo = [*command, "demo", "--no-open", "--port", str(port := free_port())]
    with (
        subprocess.Popen(demo, stdout=subprocess.PIPE, text=True, cwd=cwd) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, follow_redirects=True, timeout=60) as http,
    ):
        try:
            http.get(re.search(r"http\S+", process.stdout.readline())[0]).raise_for_status()
            sessions = http.get("/api/sessions").json()
            page = http.get(f"/sessions/{sessions[0]['id']}").raise_for_status().text
            for asset in re.findall(r'"(/static/[^"#]+)', page):
                http.get(asset).raise_for_status()
            return len(sessions) == 7 and http.get("/static/vendor/workspace.js").is_success
        finally:
            process.terminate()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_runs_doctor_and_demo(clone, tmp_path, source):
    package = f"git+{clone.as_uri()}"
    if source == "wheel":
        run(*UV, "build", "--python", sys.executable, "--out-dir", tmp_path, clone)
        (package,) = tmp_path.glob("*.whl")
    run(*UV, "venv", "--python", sys.executable, environment := tmp_path / "environment")
    run(*UV, "pip", "install", "--python", environment, "--constraints", clone / "requirements.lock", package)

    [installed] = environment.glob("lib/*/site-packages/workprint/tasks/shipped")
    assert files_in(installed) == files_in(clone / "src/workprint/tasks/shipped")
    assert "scored the session: clean" in run(environment / "bin/workprint", "doctor", cwd=tmp_path)
    assert shows_the_demo(environment / "bin/workprint", cwd=tmp_path)


def test_the_readmes_first_command_is_the_whole_set_up(clone):
    assert "python3 run.py demo" in (clone / "README.md").read_text()
    assert shows_the_demo(sys.executable, "run.py", cwd=clone)
    # On macOS, a copy of uv's Python aborts.
    assert (clone / ".venv/bin/python").is_symlink()


def test_no_lock_file_names_a_download_address():
    for name in ("requirements.lock", "requirements-test.lock"):
        assert "://" not in (CHECKOUT / name).read_text()
    for lock in (CHECKOUT / "package-lock.json", *CHECKOUT.glob("src/workprint/tasks/shipped/*/*/package-lock.json")):
        assert '"resolved"' not in lock.read_text()


@pytest.mark.parametrize(
    ("machine", "python"),
    [
        ("x86_64-apple-darwin", "3.11"),
        ("aarch64-apple-darwin", "3.11"),
        ("x86_64-pc-windows-msvc", "3.11"),
        # PyYAML, which Litestar needs, has no wheel for 3.11 there.
        ("aarch64-pc-windows-msvc", "3.12"),
        ("aarch64-manylinux_2_28", "3.11"),
    ],
)
def test_the_lock_installs_without_a_compiler(machine, python, tmp_path):
    install = [*UV, "pip", "install", "--dry-run", "--only-binary=:all:", "--python", sys.executable]
    for version in (python, "3.14"):
        target = ["--target", tmp_path, "--python-platform", machine, "--python-version", version]
        run(*install, *target, "--requirements", CHECKOUT / "requirements.lock")
