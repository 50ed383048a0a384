"""Installs the real programs that the tests drive, on Debian or Ubuntu. Given a command, runs it with them on PATH."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.parts import CACHE, search_path

CHECKOUT = Path(__file__).parents[2]

# Each program, and the Debian packages that bring it.
DEBIAN = {
    # The sandbox sees only the system's own runtimes.
    "/usr/bin/node": "nodejs",
    "/usr/bin/python3": "python3",
    "bwrap": "bubblewrap",
    "chromium": "chromium fonts-dejavu-core",
    "chromium-headless-shell": "chromium-headless-shell",
    "initdb": "postgresql",
    "ld": "binutils",
    "nginx": "nginx",
    "openbox": "openbox",
    "pgbouncer": "pgbouncer",
    "tesseract": "tesseract-ocr",
    "wine": "wine wine64",
    "xdotool": "xdotool",
    "xprop": "x11-utils",
    "Xvfb": "xvfb xauth",
}
# The gateway's knowledge of what these add to a prompt is checked against these very versions.
AGENTS = {"@anthropic-ai/claude-code": "2.1.358", "@openai/codex": "0.177.4"}


def from_conda_forge(spec, prefix, platform=None):
    import rattler

    async def install():
        target = rattler.Subdir(platform) if platform else rattler.Subdir.current()
        features = [] if platform else rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], [spec], platforms=[target, "noarch"], virtual_packages=features)
        await rattler.install(records, prefix, platform=target, show_progress=False)

    # On its own thread, because Playwright may have an event loop running on this one.
    with ThreadPoolExecutor() as thread:
        thread.submit(asyncio.run, install()).result()


def run(*command):
    subprocess.run(command, check=True, cwd=CHECKOUT, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"})


def install_everything():
    packages = " ".join(names for program, names in DEBIAN.items() if not shutil.which(program)).split()
    if packages and not shutil.which("apt-get"):
        sys.exit(f"The tests need Linux with these packages, by their Debian names: {' '.join(packages)}")
    if packages:
        as_root = ["sudo"] if os.geteuid() else []
        run(*as_root, "apt-get", "update", "--quiet")
        run(*as_root, "apt-get", "install", "--yes", "--quiet", "--no-install-recommends", *packages)
    if not shutil.which("code-server"):
        # It brings Node.js and npm with it.
        from_conda_forge("code-server", CACHE / "code-server")
    installed = CHECKOUT / "node_modules/.package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < (CHECKOUT / "package-lock.json").stat().st_mtime:
        run("npm", "ci", "--silent")
    for name, version in AGENTS.items():
        package = CACHE / "agents/node_modules" / name / "package.json"
        if not package.exists() or json.loads(package.read_bytes())["version"] != version:
            run("npm", "install", "--silent", "--save-exact", "--prefix", CACHE / "agents", f"{name}@{version}")


if __name__ == "__main__":
    (CACHE / "code-server/bin").mkdir(parents=True, exist_ok=True)
    os.environ["PATH"] = search_path()
    if sys.argv[1:]:
        os.execvp(sys.argv[1], sys.argv[1:])
    install_everything()
