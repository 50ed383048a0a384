"""A task with files of every kind, and git repositories to make tasks from."""

import os
import stat
import subprocess
import zipfile

from tests.support.hiring import SECRET_SUM, SOLUTION, STARTER, TASK
from workprint.contract.files import File
from workprint.filetree import write_tree
from workprint.hiring.handouts import MAX_SENT_FILES

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def with_mode(name, mode):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = mode << 16
    return entry


def link(name):
    return with_mode(name, stat.S_IFLNK | 0o777)


def mixed_task(task_id="mixed", modules=3):
    """Its visible tests pass only if the binary file, the execute bit and the link all arrive."""
    terms = TASK["task.toml"].replace('"adder"', f'"{task_id}"').replace("python3 -m unittest", "./check")
    return TASK | {
        "task.toml": terms + "exact_files = true\n",
        with_mode("starter/check", 0o100755): "test -L docs/logo && grep -q IHDR docs/logo && python3 -m unittest\n",
        "starter/logo.png": PNG,
        link("starter/docs/logo"): "../logo.png",
        **{f"starter/lib/part_{number}.py": f"NUMBER = {number}\n" for number in range(modules)},
    }


def large_task():
    """Too many files to be sent at the start."""
    return mixed_task("large", MAX_SENT_FILES) | {"starter/windows.txt": "one\r\ntwo\r\n"}


def git(folder, *arguments):
    identity = ["-c", "user.name=Author", "-c", "user.email=author@example.com", "-c", "init.defaultBranch=main"]
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, env=environment, text=True)


FIX_MESSAGE = "Return the sum and not zero"


def fixed_repository(folder):
    """Two commits on main. The second fixes `add`, adds a test of it, and deletes a file."""
    tests = "import unittest\nfrom adder import add\n\nclass AddTest(unittest.TestCase):\n"
    tests += "    def test_zero(self):\n        self.assertEqual(add(0, 0), 0)\n"
    files = {"adder.py": STARTER, "test_adder.py": tests, "old.py": "", "aux.py": "", "windows.txt": "one\r\n"}
    files |= {"logo.png": File(PNG), "run": File(b"true\n", "executable")}
    write_tree(folder, files | {"latest": File(b"logo.png", "link"), "outside": File(b"../elsewhere", "link")})
    for command in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "-m", "Start"]):
        git(folder, *command)
    tests += f"    def test_large(self):\n        self.assertEqual(add(7000000, 654321), {SECRET_SUM})\n"
    write_tree(folder, {"adder.py": SOLUTION, "test_adder.py": tests})
    (folder / "old.py").unlink()
    git(folder, "commit", "--quiet", "--all", "-m", FIX_MESSAGE)
    return folder
