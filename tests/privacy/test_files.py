import json
import subprocess

from tests.support.parts import program
from workprint.privacy.files import is_secret_file, is_unrecorded
from workprint.recorder.editor import EXTENSION

REASONS = {
    ".env": "secret",
    "app/.ENV.local": "secret",
    "deploy/Server.PEM": "secret",
    ".ssh/config": "secret",
    "node_modules/left-pad/index.js": "generated",
    "web/node_modules/x.js": "generated",
    "solution.py.orig": "generated",
    "dist/app.js": "generated",
    "src/dist/app.js": None,
    "node_modules": None,
    "environment.py": None,
    "keys.py": None,
    "...": None,
}


def test_python_and_javascript_leave_out_the_same_files_for_the_same_reason():
    script = "for (const path of process.argv.slice(2)) console.log(JSON.stringify(it.fileExclusion(path, () => null)))"
    command = [program("node"), "-e", f"const it = require(process.argv[1]); {script}", EXTENSION / "vendor/privacy"]
    printed = subprocess.check_output([*command, *REASONS], text=True)

    in_python = ["secret" if is_secret_file(path) else "generated" if is_unrecorded(path) else None for path in REASONS]
    assert [json.loads(line) for line in printed.splitlines()] == in_python == list(REASONS.values())
